#include "backends/cuda/launcher.h"

#include "backends/cuda/bvh/build.h"
#include "backends/cuda/wavefront.h"

namespace lambent::cuda {

std::unique_ptr<transport::Launcher> make_launcher(const kernel::FlatScene& scene) {
  // First, so that a machine with no GPU is told at once.
  std::unique_ptr<Executor> gpu = make_gpu_executor(installed_kernels());
  return make_wavefront(std::move(gpu), scene, build_bvh(scene));
}

}  // namespace lambent::cuda
