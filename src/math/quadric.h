#pragma once

#include "math/ray.h"
#include "math/transform.h"

namespace lambent {

// A unit sphere, or a disc in the XY plane, under an affine map.
struct Quadric {
  // Its `origin` is the centre in world space, which is subtracted first to keep precision.
  Affine<float> to_local;
  Bounds bounds;
  Vec3f motion;
  float disc_radius2;  // 0 for a sphere, 1 for a disc, kHuge for a whole plane.
  uint32_t object;
};

// The distance to the nearest crossing ahead of the origin, or kHuge.
template <class F>
LM_INLINE F intersect(const Quadric& quadric, const Vec3<F>& origin, const Vec3<F>& direction, F time) {
  const Affine<F> to_local = as<F>(quadric.to_local);
  const Vec3<F> o = to_local.vector(origin - to_local.origin - as<F>(quadric.motion) * time);
  const Vec3<F> d = to_local.vector(direction);
  if (quadric.disc_radius2 > 0) {
    const F t = -o.z / d.z;
    return select(t > 0.f && square(o.x + t * d.x) + square(o.y + t * d.y) <= quadric.disc_radius2, t, kHuge);
  }
  // Through the point of the line nearest the centre, which stays exact from far away: Haines et
  // al., "Precision improvements for ray/sphere intersection", Ray Tracing Gems, chapter 7.
  const F scale = 1.f / length_squared(d);
  const F middle = -dot(o, d) * scale;
  const F discriminant = 1.f - length_squared(o + d * middle);
  const F far = middle + copysign(safe_sqrt(discriminant * scale), middle);
  const F near = (length_squared(o) - 1.f) * scale / far;
  const F t = select(near > 0.f, near, far);
  return select(discriminant > 0.f && t > 0.f, t, kHuge);
}

}  // namespace lambent
