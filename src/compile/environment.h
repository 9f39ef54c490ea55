#pragma once

#include "kernel/types/scene.h"

namespace lambent::compiler {

struct MapSummary {
  float irradiance;  // Its mean over all normals.
  bool is_even;
};

// Appends the tables by which an environment's map is sampled, and points `light` at them.
MapSummary build_map_sampler(kernel::DistantLight& light, kernel::FlatScene& flat);

}  // namespace lambent::compiler
