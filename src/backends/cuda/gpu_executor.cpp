// Drives a GPU through NVIDIA's driver library, which is opened only when a GPU is asked for. So building
// this needs no CUDA toolkit, and the program starts as fast, and runs, with no driver.

#include <dlfcn.h>

#include "backends/cuda/executor.h"
#include "backends/cuda/launcher.h"
#include "base/diagnostics.h"

namespace lambent::cuda {
namespace {

// From cuda.h. All its handles are pointers, apart from a device, which is an int.
constexpr int kOutOfMemory = 2, kNoDevice = 100;
constexpr int kMultiprocessorCount = 16, kMajorVersion = 75, kMinorVersion = 76;

constexpr int kOldestArchitecture = 80;

class Driver {
 public:
  // Why there is no GPU to use, or nothing.
  std::string start() const {
    if (library_ == nullptr) return "NVIDIA's driver (libcuda.so.1) is not installed";
    const int status = attempt("cuInit", 0u);
    if (status == kNoDevice) return "NVIDIA's driver finds no GPU";
    return status == 0 ? "" : "NVIDIA's driver does not start: " + describe(status);
  }

  // The arguments must have the very types that the function takes.
  template <class... Arguments>
  int attempt(const char* function, Arguments... arguments) const noexcept {
    constexpr int kNotFound = 500;
    const auto entry = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, function));
    return entry != nullptr ? entry(arguments...) : kNotFound;
  }

  template <class... Arguments>
  void call(const char* function, Arguments... arguments) const {
    const int status = attempt(function, arguments...);
    if (status == kOutOfMemory) {
      throw Error("the GPU ran out of memory; close other programs that use it, or use the device 'cpu'");
    }
    if (status != 0) {
      throw Error("the GPU failed in {}: {}; update NVIDIA's driver, or use the device 'cpu'", function,
                  describe(status));
    }
  }

  // For a function whose first argument receives its result.
  template <class Result, class... Arguments>
  Result get(const char* function, Arguments... arguments) const {
    Result result{};
    call(function, &result, arguments...);
    return result;
  }

  std::string name(int device) const {
    std::array<char, 256> text{};
    call("cuDeviceGetName", text.data(), static_cast<int>(text.size()), device);
    return text.data();
  }

  int attribute(int which, int device) const { return get<int>("cuDeviceGetAttribute", which, device); }
  int architecture(int device) const {
    return attribute(kMajorVersion, device) * 10 + attribute(kMinorVersion, device);
  }

 private:
  std::string describe(int status) const {
    const char* text = nullptr;
    attempt("cuGetErrorString", status, &text);
    return text != nullptr ? text : fmt::format("error {}", status);
  }

  // It is never closed: the driver's threads outlive its users.
  void* library_ = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
};

class GpuExecutor final : public Executor {
 public:
  explicit GpuExecutor(const std::filesystem::path& kernels) {
    if (const std::string reason = driver_.start(); !reason.empty()) {
      throw Error("cannot use the device 'cuda': {}. Use the device 'cpu'", reason);
    }
    device_ = driver_.get<int>("cuDeviceGet", 0);
    if (driver_.architecture(device_) < kOldestArchitecture) {
      throw Error("the {} is sm_{}, and the device 'cuda' needs sm_{} or later. Use the device 'cpu'",
                  driver_.name(device_), driver_.architecture(device_), kOldestArchitecture);
    }
    if (!std::filesystem::exists(kernels)) {
      throw Error(
          "the GPU's kernels ({}) are not built. Run './run build' with nvcc on the PATH, or use the "
          "device 'cpu'",
          kernels.string());
    }
    context_ = {driver_.get<void*>("cuDevicePrimaryCtxRetain", device_),
                [this](void*) { driver_.attempt("cuDevicePrimaryCtxRelease_v2", device_); }};
    module_ = own(current().get<void*>("cuModuleLoad", kernels.c_str()), "cuModuleUnload");
    processors_ = driver_.attribute(kMultiprocessorCount, device_);
    for (const char* name : kKernelNames) {
      void* function = driver_.get<void*>("cuModuleGetFunction", module_.get(), name);
      const int resident = driver_.get<int>("cuOccupancyMaxActiveBlocksPerMultiprocessor", function,
                                            int{kBlockSize}, size_t{0});
      entries_.push_back({function, static_cast<unsigned>(resident) * processors_});
    }
  }

  std::string name() const override { return driver_.name(device_); }

  size_t free_bytes() const override {
    size_t free = 0, total = 0;
    current().call("cuMemGetInfo_v2", &free, &total);
    return free;
  }

  uint32_t ample_paths() const override { return processors_ << 15; }

  Memory allocate(size_t bytes) override {
    return own(current().get<void*>("cuMemAlloc_v2", bytes), "cuMemFree_v2");
  }

  void clear(void* memory, size_t bytes) override {
    current().call("cuMemsetD8_v2", memory, uint8_t{0}, bytes);
  }

  void upload(void* to, const void* from, size_t bytes) override {
    current().call("cuMemcpyHtoD_v2", to, from, bytes);
  }

  void download(void* to, const void* from, size_t bytes) override {
    current().call("cuMemcpyDtoH_v2", to, from, bytes);
  }

  // Just as many threads as fit at once: each kernel finds on the device how much there is to do.
  void launch(Kernel kernel, const Work& work) override {
    const Entry& entry = entries_[static_cast<size_t>(kernel)];
    const void* arguments[] = {&work};
    void* const none = nullptr;
    current().call("cuLaunchKernel", entry.function, entry.blocks, 1u, 1u, kBlockSize, 1u, 1u, 0u, none,
                   &arguments[0], none);
  }

 private:
  struct Entry {
    void* function;
    unsigned blocks;
  };

  // The driver, with this GPU current on the calling thread.
  const Driver& current() const {
    driver_.call("cuCtxSetCurrent", context_.get());
    return driver_;
  }

  std::shared_ptr<void> own(void* handle, const char* release) const {
    return {handle, [this, release](void* owned) {
              driver_.attempt("cuCtxSetCurrent", context_.get());
              driver_.attempt(release, owned);
            }};
  }

  Driver driver_;
  int device_ = 0;
  uint32_t processors_ = 0;
  std::shared_ptr<void> context_, module_;
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<std::string> list_devices() {
  const Driver driver;
  std::vector<std::string> lines;
  const int count = driver.start().empty() ? driver.get<int>("cuDeviceGetCount") : 0;
  for (int i = 0; i < count; ++i) {
    const int device = driver.get<int>("cuDeviceGet", i);
    lines.push_back(fmt::format("{} (sm_{}, {} GiB)", driver.name(device), driver.architecture(device),
                                driver.get<size_t>("cuDeviceTotalMem_v2", device) >> 30));
  }
  return lines;
}

std::unique_ptr<Executor> make_gpu_executor(const std::filesystem::path& kernels) {
  return std::make_unique<GpuExecutor>(kernels);
}

}  // namespace lambent::cuda
