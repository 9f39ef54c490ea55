#pragma once

#include "math/vector.h"

namespace lambent {

// An orthonormal basis whose z is a normal or an axis.
template <class F>
struct Frame {
  Vec3<F> x, y, z;

  LM_INLINE Vec3<F> to_local(const Vec3<F>& v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
  LM_INLINE Vec3<F> to_world(const Vec3<F>& v) const { return x * v.x + y * v.y + z * v.z; }
};

// Duff et al. 2017, "Building an orthonormal basis, revisited".
template <class F>
LM_INLINE Frame<F> frame_around(const Vec3<F>& n) {
  // Their seam is at z = 0, where walls lie. There the sign of a zero would choose the frame, and back
  // ends would scatter the same sample in different directions.
  const F sign = sign_of(n.z + 0.03f);
  const F a = -1.f / (sign + n.z);
  const F b = n.x * n.y * a;
  return {{1.f + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}, n};
}

// With x as near to `tangent` as it can be.
template <class F>
LM_INLINE Frame<F> frame_around(const Vec3<F>& n, const Vec3<F>& tangent) {
  const Vec3<F> y = normalize_or(cross(n, tangent), frame_around(n).y);
  return {cross(y, n), y, n};
}

}  // namespace lambent
