#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "backends/cuda/bvh/build.h"
#include "backends/cuda/device/kernels.h"
#include "backends/cuda/launcher.h"
#include "backends/cuda/wavefront.h"

namespace lambent::cuda {
namespace {

class HostExecutor final : public Executor {
 public:
  HostExecutor(size_t bytes, uint32_t paths) : free_bytes_(bytes), paths_(paths) {}

  std::string name() const override { return "host"; }
  size_t free_bytes() const override { return free_bytes_; }
  uint32_t ample_paths() const override { return paths_; }

  Memory allocate(size_t bytes) override {
    if (bytes > free_bytes_) throw std::bad_alloc();
    free_bytes_ -= bytes;
    // A device's new memory holds anything at all. These bytes make a NaN and an index out of range.
    return {std::memset(operator new(bytes), 0xff, bytes), [this, bytes](void* memory) {
              operator delete(memory);
              free_bytes_ += bytes;
            }};
  }

  void clear(void* memory, size_t bytes) override {
    std::fill_n(static_cast<std::byte*>(memory), bytes, std::byte{});
  }
  void upload(void* to, const void* from, size_t bytes) override {
    std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to));
  }
  void download(void* to, const void* from, size_t bytes) override { upload(to, from, bytes); }

  void launch(Kernel kernel, const Work& work) override {
#define LM_FUNCTION(Name, function, blocks) function,
    constexpr std::array kFunctions{LM_KERNELS(LM_FUNCTION)};
#undef LM_FUNCTION
    const auto threads = static_cast<uint32_t>(tbb::this_task_arena::max_concurrency());
    tbb::parallel_for(0u, threads,
                      [&](uint32_t i) { kFunctions[static_cast<size_t>(kernel)](work, {i, threads}); });
  }

 private:
  size_t free_bytes_;
  uint32_t paths_;
};

}  // namespace

std::unique_ptr<Executor> make_host_executor(size_t bytes, uint32_t paths) {
  return std::make_unique<HostExecutor>(bytes, paths);
}

std::unique_ptr<transport::Launcher> make_host_launcher(const kernel::FlatScene& scene) {
  return make_wavefront(make_host_executor(), scene, build_bvh(scene));
}

}  // namespace lambent::cuda
