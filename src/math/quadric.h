#pragma once

#include "math/ray.h"
#include "math/transform.h"

namespace lambent {

// A unit sphere, or a unit disc in the XY plane, under an affine map.
struct Quadric {
  // Its `origin` is the centre in world space, which is subtracted first to keep precision.
  Affine<float> to_local;
  Bounds bounds;
  uint32_t is_disc;
  uint32_t object;
};

// The distance to the nearest crossing ahead of the origin, or kHuge.
template <class F>
LM_INLINE F intersect(const Quadric& quadric, const Vec3<F>& origin, const Vec3<F>& direction) {
  const Affine<F> to_local = as<F>(quadric.to_local);
  const Vec3<F> o = to_local.vector(origin - to_local.origin);
  const Vec3<F> d = to_local.vector(direction);
  if (quadric.is_disc) {
    const F t = -o.z / d.z;
    return select(t > 0.f && square(o.x + t * d.x) + square(o.y + t * d.y) <= 1.f, t, kHuge);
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
