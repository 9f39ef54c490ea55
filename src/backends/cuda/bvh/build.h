#pragma once

#include "backends/cuda/bvh/bvh.h"
#include "kernel/types/scene.h"

namespace lambent::cuda {

// Builds on the calling thread's TBB arena. Throws Error.
Bvh build_bvh(const kernel::FlatScene& scene);

}  // namespace lambent::cuda
