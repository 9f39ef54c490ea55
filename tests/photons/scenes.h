#pragma once

#include "render/harness.h"

namespace lambent::testing {

// A grey floor, of which the camera sees the square from -1 to 1, from just above.
inline const std::string kFloor = R"(
[camera]
type = "orthographic"
position = [0, 0.01, 0]
look_at = [0, 0, 0]
size = 2
[objects.floor]
shape = "rectangle"
size = 4
rotate = [-90, 0, 0]
material = { type = "diffuse", color = 0.5 }
)";

// A perfect mirror that stands on the floor at x = 2, and faces the origin.
inline const std::string kMirror = R"(
[objects.mirror]
shape = "rectangle"
size = [20, 10]
position = [2, 5, 0]
rotate = [0, -90, 0]
material = { type = "conductor", color = 1 }
)";

// A corner of a room with a glass ball and a glossy one. It has no light.
inline const std::string kBalls = R"(
[camera]
position = [0, 2.5, 3.5]
look_at = [0, 0.3, 0]
fov = 45
[objects.floor]
shape = "rectangle"
size = 6
rotate = [-90, 0, 0]
material = { type = "plastic", color = [0.7, 0.6, 0.5], roughness = 0.3 }
[objects.wall]
shape = "rectangle"
size = 6
position = [0, 0, -1.5]
material = { type = "diffuse", color = 0.6 }
[objects.glass]
shape = "sphere"
radius = 0.5
position = [-0.6, 0.7, 0]
material = { type = "dielectric", absorption = [0.1, 0.3, 0.6] }
[objects.brass]
shape = "sphere"
radius = 0.5
position = [0.7, 0.5, 0]
material = { type = "conductor", color = [0.9, 0.7, 0.4], roughness = 0.25 }
)";

inline const std::string kBulb = "[lights.bulb]\ntype = 'point'\nposition = [0, 3, 0.5]\nintensity = 9\n";

inline Scene with_caustics(Scene scene, Caustics caustics) {
  scene.settings.photons.caustics = caustics;
  return scene;
}

// Whether the means of 2x2 blocks agree within `tolerance` of the expected image's mean.
inline ::testing::AssertionResult blocks_agree(const Image& actual, const Image& expected, float tolerance) {
  const uint32_t width = actual.width / 2, height = actual.height / 2;
  const float scale = max_component(mean(expected));
  for (uint32_t block = 0; block < 4; ++block) {
    const uint32_t x = block % 2 * width, y = block / 2 * height;
    const Color ours = mean(actual, x, y, x + width, y + height);
    const Color theirs = mean(expected, x, y, x + width, y + height);
    if (!(max_component(abs(ours - theirs)) <= tolerance * scale)) {
      return ::testing::AssertionFailure()
             << "block " << block << " is " << ours.x << ", " << ours.y << ", " << ours.z << " and not "
             << theirs.x << ", " << theirs.y << ", " << theirs.z;
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace lambent::testing
