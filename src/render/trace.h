#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scene/scene.h"

namespace lambent {

// What one light gives at a hit. All light is as it reaches the pixel, so the shares of a tree add up to it.
struct TracedLight {
  std::string name;
  Vec3f direction{};  // Towards it; zero for ambient light.
  Color unblocked{};  // What it would add with nothing in the way.
  Color share{};
  std::optional<std::string> blocker;  // The nearest object in the way.
};

struct TracedHit {
  std::string object, material;
  std::optional<uint32_t> triangle;  // Of its mesh, from 0.
  float distance = 0;
  Vec3f position{}, normal{};
  Vec3f shading_normal{};  // With bumps, as the lights see it.
  Vec2f uv{};
  bool front = true;
  std::vector<TracedLight> lights;
};

struct TracedRay {
  enum class Kind { kCamera, kReflected, kRefracted, kStraight };

  Kind kind = Kind::kCamera;
  std::optional<uint32_t> parent;  // An index into RayTree::rays.
  uint32_t level = 0;              // How many rays lie above it.
  Vec3f origin{}, direction{};
  float time = 0;
  Color fresnel{1, 1, 1};  // The share that the parent's surface gives it: F, or 1 - F; 1 for a plain mirror.
  Color weight{1, 1, 1};   // What the light along it is multiplied by on its way to the pixel.
  Color emitted{};         // The share of the emitter or the background that it finds.
  std::optional<TracedHit> hit;
};

struct RayTree {
  std::vector<TracedRay> rays;  // Depth first: each ray is followed by all that are below it.
  Color value{};                // Of this sample.
};

// One sample of a pixel, counted from the top left of the whole image, as the `whitted` integrator takes it
// whatever the scene's own is. Throws Error.
RayTree trace_pixel(const Scene& scene, uint32_t x, uint32_t y, uint32_t sample, Warnings& warnings);

}  // namespace lambent
