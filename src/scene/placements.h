#pragma once

#include "scene/scene.h"

namespace lambent {

// One visible copy of a shape, in world space.
struct Placement {
  Transform transform;
  uint32_t object;  // Never a group or an instance.
  std::optional<uint32_t> material;
};

// Flattens the groups and instances of a valid scene, in a stable order. Throws Error, before it
// spends the time or memory, if that would pass the limit on copies.
std::vector<Placement> placements(const Scene& scene);

// The box around all placements.
Bounds world_bounds(const Scene& scene);

}  // namespace lambent
