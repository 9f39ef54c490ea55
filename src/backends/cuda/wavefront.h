#pragma once

#include "backends/cuda/executor.h"
#include "transport/launcher.h"

namespace lambent::cuda {

// Copies a scene and its hierarchy to `executor`, and renders there. Throws Error if they do not fit.
std::unique_ptr<transport::Launcher> make_wavefront(std::unique_ptr<Executor> executor,
                                                    const kernel::FlatScene& scene, const Bvh& bvh);

}  // namespace lambent::cuda
