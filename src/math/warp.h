#pragma once

// Maps from the unit square, all continuous so that they keep a sampler's stratification.

#include "math/special.h"

namespace lambent {

// Shirley and Chiu's concentric map. Density 1 / pi.
template <class F>
LM_INLINE Vec2<F> sample_disc(const Vec2<F>& u) {
  const F x = u.x * 2.f - 1.f;
  const F y = u.y * 2.f - 1.f;
  const auto wide = abs(x) > abs(y);
  const F radius = select(wide, x, y);
  const Vec2<F> p = unit_circle(select(radius != 0.f, select(wide, y, x) / radius, 0.f) * 0.125f) * radius;
  return {select(wide, p.x, p.y), select(wide, p.y, p.x)};
}

// The inverse of sample_disc, within 1e-5.
template <class F>
LM_INLINE Vec2<F> square_from_disc(const Vec2<F>& p) {
  const F radius = sqrt(p.x * p.x + p.y * p.y);
  const auto wide = abs(p.x) > abs(p.y);
  const F t = ratio_or_zero(min(abs(p.x), abs(p.y)), max(abs(p.x), abs(p.y)));
  const F angle =
      t * polynomial(t * t, 0.99997726f, -0.33262347f, 0.19354346f, -0.11643287f, 0.05265332f, -0.01172120f);
  const F lesser = radius * angle * (4 * kInvPi);
  return {copysign(select(wide, radius, lesser), p.x) * 0.5f + 0.5f,
          copysign(select(wide, lesser, radius), p.y) * 0.5f + 0.5f};
}

// Around +z, with density z / pi.
template <class F>
LM_INLINE Vec3<F> sample_cosine(const Vec2<F>& u) {
  const Vec2<F> p = sample_disc(u);
  return {p.x, p.y, sqrt(max(1.f - p.x * p.x - p.y * p.y, 1e-12f))};
}

// Uniform in the cap around +z whose height is 1 - cos(angle): 2 gives the whole sphere. The height,
// unlike the cosine, keeps its precision for a small cap. Density 1 / (2 pi height).
template <class F>
LM_INLINE Vec3<F> sample_cap(const Vec2<F>& u, Same<F> height) {
  const F drop = u.x * height;
  const Vec2<F> p = unit_circle(u.y) * safe_sqrt(drop * (2.f - drop));
  return {p.x, p.y, 1.f - drop};
}

// Uniform weights of a triangle's second and third vertices. Heitz 2019, "A low-distortion map
// between triangle and square".
template <class F>
LM_INLINE Vec2<F> sample_triangle(const Vec2<F>& u) {
  const F shift = min(u.x, u.y) * 0.5f;
  return {u.x - shift, u.y - shift};
}

// Chooses the first of two with probability `p`, and stretches `u` back over [0, 1) for another use.
template <class F>
LM_INLINE Mask<F> choose_first(F p, F& u) {
  const Mask<F> first = u < p;
  u = min(select(first, u, u - p) / select(first, p, 1.f - p), kBelowOne);
  return first;
}

template <class F>
struct QuadtreePoint {
  Uint<F> x, y;  // The cell.
  Vec2<F> within;
};

// Halves a cell each way, `levels` times, stretching `u` as it goes, which keeps samples stratified (Clarberg
// et al. 2005, "Wavelet importance sampling"). split_at(level, x, y) gives the chance of the left half, then
// those of the upper quarter within the left half and within the right.
template <class F, class SplitAt>
LM_INLINE QuadtreePoint<F> descend_quadtree(uint32_t levels, Vec2<F> u, SplitAt&& split_at) {
  Uint<F> x = 0u, y = 0u;
  for (uint32_t level = 0; level < levels; ++level) {
    const Vec4<F> split = split_at(level, x, y);
    const Mask<F> left = choose_first(split.x, u.x);
    const Mask<F> upper = choose_first(select(left, split.y, split.z), u.y);
    x = select(left, x + x, x + x + 1u);
    y = select(upper, y + y, y + y + 1u);
  }
  return {x, y, u};
}

// Latitude-longitude coordinates: (0.5, 0.5) is -Z, u = 0.75 is +X, and v = 0, the top row, is +Y.
template <class F>
LM_INLINE Vec3<F> direction_from_latlong(const Vec2<F>& uv) {
  const Vec2<F> around = unit_circle(uv.x);
  const Vec2<F> down = unit_circle(uv.y * 0.5f);
  return {-around.y * down.y, down.x, around.x * down.y};
}
template <class F>
LM_INLINE Vec2<F> latlong_from_direction(const Vec3<F>& d) {
  const F across = sqrt(d.x * d.x + d.z * d.z);
  const F longitude = select(across > 0.f, atan2(d.x, -d.z), 0.f);
  return {0.5f + longitude * (0.5f * kInvPi), atan2(across, d.y) * kInvPi};
}

}  // namespace lambent
