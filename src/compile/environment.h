#pragma once

#include "kernel/types/scene.h"

namespace lambent::compiler {

// Appends the tables by which an environment's map is sampled, and points `light` at them. Returns
// roughly the irradiance that sampling it stands to gain: 0 if the map is so even that sampling the
// BSDF alone does better.
float build_map_sampler(kernel::DistantLight& light, kernel::FlatScene& flat);

}  // namespace lambent::compiler
