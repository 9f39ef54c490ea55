#pragma once

// The rays of one cache point, and what their findings amount to.

#include <span>

#include "kernel/path.h"
#include "kernel/types/gather.h"

namespace lambent::gathering {

using Site = kernel::Site<float>;
using CachePoint = kernel::CachePoint<float>;
using Path = kernel::Path<float>;

// Rays that skim the surface, to find the walls that a point's light must not pass.
inline constexpr uint32_t kFeelers = 2 * kernel::kFencePosts;

// A path that collects nothing: only the distance to its first hit is of use.
Path feeler(const kernel::SceneView& scene, const Ray<float>& ray, uint32_t visibility, uint32_t slot);

// Starts a path for each point of the pattern, and then the feelers, in the slots from `first_slot` on. The
// point's radius is to be at most `radius`.
void start_rays(const kernel::SceneView& scene, const Site& site, std::span<const Vec2f> pattern,
                uint32_t first_slot, Path* paths, float radius = kHuge);

struct Estimate {
  CachePoint point;
  float radius;
};

// `sums` and `distances` are those of the slots that start_rays filled. The radius is `wards_limit` times
// the harmonic mean of the distances, kept within `radii`.
Estimate estimate(const Site& site, std::span<const Vec2f> pattern, const Vec4f* sums, const float* distances,
                  const Vec2f& radii, float wards_limit);

}  // namespace lambent::gathering
