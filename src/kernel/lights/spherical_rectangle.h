#pragma once

#include "math/transform.h"
#include "math/warp.h"

namespace lambent::kernel {

// A rectangle as a point sees it, for sampling by solid angle: Urena, Fajardo and King 2013, "An
// area-preserving parametrization for spherical rectangles".
//
// With the point at the origin and the rectangle in the plane at `depth`, let s(x) = x / sqrt(x^2 +
// depth^2). The part between the foot of the perpendicular and a corner (x, y) subtends
// asin(s(x) s(y)), and the whole is the alternating sum over the four corners.
template <class F>
class SphericalRectangle {
 public:
  LM_KERNEL SphericalRectangle(const Affine<F>& shape, const Vec3<F>& from)
      : size_{length(shape.x), length(shape.y)} {
    const Vec3<F> corner = shape.origin - from;
    low_ = {dot(corner, shape.x) / size_.x, dot(corner, shape.y) / size_.y};
    depth_ = abs(dot(corner, shape.z));
    sines_ = {sine(low_.y, depth_), sine(low_.y + size_.y, depth_)};
    start_ = strip(low_.x);
    solid_angle_ = strip(low_.x + size_.x) - start_;
  }

  LM_INLINE F solid_angle() const { return solid_angle_; }

  // Coordinates along the two edges, from 0 to 1.
  LM_KERNEL Vec2<F> sample(const Vec2<F>& u) const {
    const Vec2<F> angle = unit_circle((start_ + u.x * solid_angle_) * (0.5f * kInvPi));
    const F s = angle.y / sqrt(square(sines_.y - sines_.x * angle.x) + square(sines_.x * angle.y));
    const F along = clamp((unsine(s, depth_) - low_.x) / size_.x, 0.f, 1.f);
    const F reach = sqrt(square(low_.x + along * size_.x) + square(depth_));
    const F height = mix(sine(low_.y, reach), sine(low_.y + size_.y, reach), u.y);
    return {along, clamp((unsine(height, reach) - low_.y) / size_.y, 0.f, 1.f)};
  }

 private:
  LM_INLINE static F sine(F x, F depth) { return x / sqrt(x * x + depth * depth); }
  LM_INLINE static F unsine(F s, F depth) { return s * depth / sqrt(max(1.f - s * s, 1e-14f)); }

  // The signed solid angle of the rectangle's full height, from the foot to `x`.
  LM_INLINE F strip(F x) const {
    const F s = sine(x, depth_);
    return safe_acos(s * sines_.x) - safe_acos(s * sines_.y);
  }

  Vec2<F> size_, low_, sines_;
  F depth_, start_, solid_angle_;
};

}  // namespace lambent::kernel
