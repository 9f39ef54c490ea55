#pragma once

#include <numbers>

#include "math/vector.h"

namespace lambent {

// An affine map, by columns: the images of the three axes and of the origin.
template <class F>
struct alignas(kRecordAlignment<F>) Affine {
  Vec3<F> x, y, z, origin;

  LM_INLINE Vec3<F> vector(const Vec3<F>& v) const { return x * v.x + y * v.y + z * v.z; }
  LM_INLINE Vec3<F> point(const Vec3<F>& p) const { return vector(p) + origin; }
  // By the transpose. Called on the inverse of a map, this is how that map carries normals.
  LM_INLINE Vec3<F> transposed(const Vec3<F>& v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
  LM_INLINE F determinant() const { return dot(x, cross(y, z)); }

  // `b` acts first.
  friend LM_INLINE Affine operator*(const Affine& a, const Affine& b) {
    return {a.vector(b.x), a.vector(b.y), a.vector(b.z), a.point(b.origin)};
  }
  friend LM_INLINE auto operator==(const Affine& a, const Affine& b) {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.origin == b.origin;
  }
};

template <class F, class T>
LM_INLINE Affine<F> as(const Affine<T>& m) {
  return {as<F>(m.x), as<F>(m.y), as<F>(m.z), as<F>(m.origin)};
}

// Scenes compose their transforms in double precision, and round once when they are compiled.
using Transform = Affine<double>;

inline constexpr Transform kIdentity{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};

constexpr double radians(double degrees) { return degrees * std::numbers::pi / 180; }
constexpr double degrees(double radians) { return radians * 180 / std::numbers::pi; }

inline Transform translation(const Vec3d& by) { return {kIdentity.x, kIdentity.y, kIdentity.z, by}; }

inline Transform scaling(const Vec3d& by) { return {{by.x, 0, 0}, {0, by.y, 0}, {0, 0, by.z}, {0, 0, 0}}; }

// Anticlockwise when the axis points at the viewer.
inline Transform rotation(const Vec3d& axis, double angle_degrees) {
  const Vec3d a = normalize(axis);
  const double c = std::cos(radians(angle_degrees));
  const double s = std::sin(radians(angle_degrees));
  const auto turn = [&](const Vec3d& v) { return v * c + cross(a, v) * s + a * (dot(a, v) * (1 - c)); };
  return {turn(kIdentity.x), turn(kIdentity.y), turn(kIdentity.z), {0, 0, 0}};
}

// Stands at `eye` with -Z towards `target`. Not finite if the view is zero or along `up`.
inline Transform look_at(const Vec3d& eye, const Vec3d& target, const Vec3d& up) {
  const Vec3d back = normalize(eye - target);
  const Vec3d right = normalize(cross(up, back));
  return {right, cross(back, right), back, eye};
}

// Not finite if `m` is singular.
template <class F = double>
LM_INLINE Affine<F> inverse(const Affine<F>& m) {
  const F d = m.determinant();
  const Vec3<F> a = cross(m.y, m.z) / d, b = cross(m.z, m.x) / d, c = cross(m.x, m.y) / d;
  return {{a.x, b.x, c.x},
          {a.y, b.y, c.y},
          {a.z, b.z, c.z},
          {-dot(a, m.origin), -dot(b, m.origin), -dot(c, m.origin)}};
}

// Entry by entry, so that every point goes along a straight line.
template <class F>
LM_INLINE Affine<F> blend(const Affine<F>& a, const Affine<F>& b, Same<F> share) {
  return {mix(a.x, b.x, share), mix(a.y, b.y, share), mix(a.z, b.z, share), mix(a.origin, b.origin, share)};
}

// The box around `box` after `m` or, if it is `round`, around the ellipsoid inside it.
inline Bounds transformed(const Bounds& box, const Transform& m, bool round = false) {
  if (box.empty()) return box;
  const Vec3d lower = as<double>(box.lower);
  const Vec3d half = (as<double>(box.upper) - lower) * 0.5;
  const Vec3d centre = m.point(lower + half);
  Vec3d reach{};
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3d row = abs(Vec3d{m.x[axis], m.y[axis], m.z[axis]});
    reach[axis] = round ? length(row * half) : dot(row, half);
  }
  return {as<float>(centre - reach), as<float>(centre + reach)};
}

template <class T>
bool is_finite(const Vec3<T>& v) {
  return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}
template <class T>
bool is_finite(const Affine<T>& m) {
  return is_finite(m.x) && is_finite(m.y) && is_finite(m.z) && is_finite(m.origin);
}

}  // namespace lambent
