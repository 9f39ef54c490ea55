#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/memo.h"
#include "transport/launcher.h"

namespace lambent::cuda {

// A line for each NVIDIA GPU, such as "NVIDIA H100 80GB HBM3 (sm_90, 79 GiB)". Empty with no driver.
std::vector<std::string> list_devices();

// Builds the hierarchy on the calling thread's TBB arena and copies it and `scene` to the first GPU.
// Throws Error if there is no GPU, if it has too little memory, or if the kernels were not built. A `memo`
// keeps the hierarchy for as long as the geometry stays the same.
std::unique_ptr<transport::Launcher> make_launcher(const kernel::FlatScene& scene, Memo* memo = nullptr);

// The same queues, traversal and stages on the CPU, to test them where there is no GPU. It is in the
// target lambent_cuda_host, which spares the program one more compilation of the stages.
std::unique_ptr<transport::Launcher> make_host_launcher(const kernel::FlatScene& scene);

}  // namespace lambent::cuda
