#pragma once

#include <vector>

#include "kernel/types/scene.h"

namespace lambent::compiler {

// The directions within `angle` of `axis`.
struct Cone {
  Vec3f axis{0, 0, 1};
  float angle = kPi;
};

struct LightBounds {
  Bounds box;
  float radius;  // Of a sphere around the centre of the box that also holds the light.
  Cone normals;
  float emission_angle;  // How far beyond a normal it shines.
  float intensity;
  uint32_t light;
};

// Fills `light_nodes` and `light_trails`.
void build_light_tree(std::vector<LightBounds> leaves, kernel::FlatScene& flat);

}  // namespace lambent::compiler
