#include <chrono>
#include <numeric>

#include "backends/cuda/launcher.h"
#include "backends/cuda/wavefront.h"
#include "runner.h"

namespace lambent::tools {
namespace {

// Times each kernel by waiting for it, and prints the totals when it is done.
class Profiler final : public cuda::Executor {
 public:
  explicit Profiler(std::unique_ptr<Executor> gpu) : gpu_(std::move(gpu)) {}
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  ~Profiler() override {
    const double total = std::accumulate(seconds_.begin(), seconds_.end(), 0.0);
    for (size_t i = 0; i < seconds_.size(); ++i) {
      std::printf("  %-16s %8.1f ms %5.1f%%\n", cuda::kKernelNames[i], 1e3 * seconds_[i],
                  100 * seconds_[i] / total);
    }
  }

  std::string name() const override { return gpu_->name(); }
  size_t free_bytes() const override { return gpu_->free_bytes(); }
  uint32_t ample_paths() const override { return gpu_->ample_paths(); }
  cuda::Memory allocate(size_t bytes) override { return gpu_->allocate(bytes); }
  void clear(void* memory, size_t bytes) override { gpu_->clear(memory, bytes); }
  void upload(void* to, const void* from, size_t bytes) override { gpu_->upload(to, from, bytes); }
  void download(void* to, const void* from, size_t bytes) override { gpu_->download(to, from, bytes); }

  void launch(cuda::Kernel kernel, const cuda::Work& work) override {
    const auto start = std::chrono::steady_clock::now();
    gpu_->launch(kernel, work);
    cuda::Counters counters{};
    gpu_->download(&counters, work.counters, sizeof counters);
    seconds_[static_cast<size_t>(kernel)] +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  std::unique_ptr<Executor> gpu_;
  std::array<double, cuda::kKernelNames.size()> seconds_{};
};

std::unique_ptr<transport::Launcher> make_launcher(const Pack& pack, const Options& options) {
  const std::filesystem::path kernels = options.at("kernels");
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  auto gpu = cuda::make_gpu_executor(kernels.empty() ? folder / "../lib/lambent_kernels.fatbin" : kernels);
  if (!options.at("profile").empty()) {
    for (const std::string& device : cuda::list_devices()) fmt::println("{}", device);
    gpu = std::make_unique<Profiler>(std::move(gpu));
  }
  return cuda::make_wavefront(std::move(gpu), pack.scene, pack.bvh);
}

}  // namespace
}  // namespace lambent::tools

int main(int count, char** arguments) {
  return lambent::tools::run(count, arguments, lambent::tools::make_launcher);
}
