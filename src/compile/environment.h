#pragma once

#include "base/memo.h"
#include "kernel/types/scene.h"

namespace lambent::compiler {

struct MapSummary {
  float irradiance;  // Its mean over all normals.
  bool is_even;
};

// What a map's samples follow.
enum class MapWeights { kSolidAngle, kBrightness, kExcessBrightness };

// Appends the tables by which an environment's map is sampled.
MapSummary build_map_sampler(const kernel::DistantLight& light, MapWeights weights, kernel::FlatScene& flat,
                             Memo& memo);

}  // namespace lambent::compiler
