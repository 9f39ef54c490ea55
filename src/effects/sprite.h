#pragma once

#include <array>

#include "math/vector.h"

namespace lambent::effects {

// How a particle looks at one moment, in world space. See Emitter for the values of the same names.
struct Sprite {
  Vec3f position;
  float radius;
  Vec3f stretch{};  // Half the path over which it is drawn out.
  float opacity = 0;
  Color color{};  // The albedo until it is lit, and then the radiance that it scatters to the camera.
  Color glow{};
  Vec3f towards_light{};  // As long as the share of its light that comes from that side.
  float billow = 0;
  std::array<float, 3> phases{};
  float distortion = 0, blur = 0, reach = 0;
  uint32_t seed = 0;
  bool solid = false;

  bool is_seen() const { return opacity > 0 || max_component(glow) > 0; }
  bool bends() const { return distortion > 0 || blur > 0; }
};

}  // namespace lambent::effects
