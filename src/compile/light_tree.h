#pragma once

#include <vector>

#include "kernel/types/scene.h"

namespace lambent::compiler {

// The directions within `angle` of `axis`.
struct Cone {
  Vec3f axis{0, 0, 1};
  float angle = kPi;
};

// Of a light, or of several; see kernel::LightNode.
struct LightBounds {
  Bounds box;
  Vec3f centre, facing;
  float power;
  float variance, depth_variance;
  Cone beam;  // Of all that spots shine into. For other lights it is everything.
  uint32_t light;
};

// Fills `light_nodes` and `light_trails`.
void build_light_tree(std::vector<LightBounds> leaves, kernel::FlatScene& flat);

}  // namespace lambent::compiler
