#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "backends/cuda/device/work.h"

namespace lambent::cuda {

// Memory on an executor, which must outlive it. Only kernels may follow the pointer.
using Memory = std::shared_ptr<void>;

// Somewhere to keep memory and run kernels. Its operations take effect in order, and throw Error.
class Executor {
 public:
  virtual ~Executor() = default;

  virtual std::string name() const = 0;
  virtual size_t free_bytes() const = 0;
  // How many paths in flight keep it busy.
  virtual uint32_t ample_paths() const = 0;

  virtual Memory allocate(size_t bytes) = 0;
  virtual void clear(void* memory, size_t bytes) = 0;
  virtual void upload(void* to, const void* from, size_t bytes) = 0;
  // Waits for all that went before.
  virtual void download(void* to, const void* from, size_t bytes) = 0;
  virtual void launch(Kernel kernel, const Work& work) = 0;
};

// The first GPU, with the kernels of a file that nvcc made from kernels.cu.
std::unique_ptr<Executor> make_gpu_executor(const std::filesystem::path& kernels);

// Where the build puts that file, relative to the running program.
std::filesystem::path installed_kernels();

// The calling thread's TBB arena, posing as a device with this much memory and room for this many paths.
std::unique_ptr<Executor> make_host_executor(size_t bytes = size_t{1} << 32, uint32_t paths = 1 << 14);

}  // namespace lambent::cuda
