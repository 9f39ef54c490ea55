#pragma once

#include "math/lanes.h"

namespace lambent {

template <class F>
struct Vec2 {
  F x, y;

  friend LM_INLINE Vec2 operator+(const Vec2& a, const Vec2& b) { return {a.x + b.x, a.y + b.y}; }
  friend LM_INLINE Vec2 operator-(const Vec2& a, const Vec2& b) { return {a.x - b.x, a.y - b.y}; }
  friend LM_INLINE Vec2 operator*(const Vec2& a, F s) { return {a.x * s, a.y * s}; }
};

template <class F>
struct Vec3 {
  F x, y, z;

  friend LM_INLINE Vec3 operator-(const Vec3& a) { return {-a.x, -a.y, -a.z}; }
  friend LM_INLINE Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend LM_INLINE Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend LM_INLINE Vec3 operator*(const Vec3& a, const Vec3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend LM_INLINE Vec3 operator/(const Vec3& a, const Vec3& b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
  friend LM_INLINE Vec3 operator*(const Vec3& a, F s) { return {a.x * s, a.y * s, a.z * s}; }
  friend LM_INLINE Vec3 operator/(const Vec3& a, F s) { return a * (F(1.f) / s); }
  friend LM_INLINE Vec3& operator+=(Vec3& a, const Vec3& b) { return a = a + b; }
  friend LM_INLINE Vec3& operator*=(Vec3& a, const Vec3& b) { return a = a * b; }
  friend LM_INLINE Vec3& operator*=(Vec3& a, F s) { return a = a * s; }
  friend LM_INLINE auto operator==(const Vec3& a, const Vec3& b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
  }

  LM_INLINE const F& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  LM_INLINE F& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
};

// The smallest record: a colour and its alpha, or any four numbers that are fetched together.
template <class F>
struct alignas(kRecordAlignment<F>) Vec4 {
  F x, y, z, w;

  LM_INLINE Vec3<F> xyz() const { return {x, y, z}; }
  friend LM_INLINE Vec4 operator+(const Vec4& a, const Vec4& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
  }
  friend LM_INLINE Vec4 operator-(const Vec4& a, const Vec4& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w};
  }
  friend LM_INLINE Vec4 operator*(const Vec4& a, F s) { return {a.x * s, a.y * s, a.z * s, a.w * s}; }
};

// Linear red, green and blue in x, y and z.
template <class F>
using Rgb = Vec3<F>;

using Vec2f = Vec2<float>;
using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;
using Vec4f = Vec4<float>;
using Color = Rgb<float>;

// The same vector in every lane, or in another precision.
template <class F, class T>
LM_INLINE Vec3<F> as(const Vec3<T>& v) {
  return {static_cast<F>(v.x), static_cast<F>(v.y), static_cast<F>(v.z)};
}
template <class F>
LM_INLINE Vec3<F> all_three(F value) {
  return {value, value, value};
}

template <class F>
LM_INLINE Vec2<F> select(const Mask<F>& mask, const Vec2<F>& a, const Vec2<F>& b) {
  return {select(mask, a.x, b.x), select(mask, a.y, b.y)};
}
template <class F>
LM_INLINE Vec3<F> select(const Mask<F>& mask, const Vec3<F>& a, const Vec3<F>& b) {
  return {select(mask, a.x, b.x), select(mask, a.y, b.y), select(mask, a.z, b.z)};
}
// `v` in the lanes of `mask`, zero in the others, even where `v` is NaN.
template <class F>
LM_INLINE Vec3<F> only(const Mask<F>& mask, const Vec3<F>& v) {
  return select(mask, v, all_three(F(0.f)));
}

template <class F>
LM_INLINE F dot(const Vec3<F>& a, const Vec3<F>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
template <class F>
LM_INLINE Vec3<F> cross(const Vec3<F>& a, const Vec3<F>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
template <class F>
LM_INLINE F length_squared(const Vec3<F>& v) {
  return dot(v, v);
}
template <class F>
LM_INLINE F length(const Vec3<F>& v) {
  return sqrt(dot(v, v));
}
template <class F>
LM_INLINE Vec3<F> normalize(const Vec3<F>& v) {
  return v / length(v);
}
// `fallback` where `v` has no direction: zero, NaN or out of range.
template <class F>
LM_INLINE Vec3<F> normalize_or(const Vec3<F>& v, const Vec3<F>& fallback) {
  const F squared = dot(v, v);
  return select(squared > 1e-36f && squared < 1e36f, v / sqrt(squared), fallback);
}
template <class F>
LM_INLINE Vec3<F> abs(const Vec3<F>& v) {
  return {abs(v.x), abs(v.y), abs(v.z)};
}
template <class F>
LM_INLINE Vec3<F> min(const Vec3<F>& a, const Vec3<F>& b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}
template <class F>
LM_INLINE Vec3<F> max(const Vec3<F>& a, const Vec3<F>& b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}
template <class F>
LM_INLINE F max_component(const Vec3<F>& v) {
  return max(max(v.x, v.y), v.z);
}
template <class F>
LM_INLINE F average(const Vec3<F>& v) {
  return (v.x + v.y + v.z) * (1.f / 3);
}
// Of Rec. 709 primaries.
template <class F>
LM_INLINE F luminance(const Rgb<F>& c) {
  return c.x * 0.2126f + c.y * 0.7152f + c.z * 0.0722f;
}

// An axis-aligned box, empty until it is grown.
struct Bounds {
  Vec3f lower{kHuge, kHuge, kHuge};
  Vec3f upper{-kHuge, -kHuge, -kHuge};

  LM_INLINE bool empty() const { return lower.x > upper.x; }
  LM_INLINE Vec3f centre() const { return (lower + upper) * 0.5f; }
  LM_INLINE Vec3f size() const { return upper - lower; }
  LM_INLINE void grow(const Vec3f& point) { grow(Bounds{point, point}); }
  LM_INLINE void grow(const Bounds& other) {
    lower = min(other.lower, lower);
    upper = max(other.upper, upper);
  }
};

}  // namespace lambent
