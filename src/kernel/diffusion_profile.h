#pragma once

// How far from where it sank light comes out of a slab. A first row holds the least and greatest distance,
// and the logarithm of the ratio between one ring's and the next. Each ring then has a row: its share of the
// light in each channel, and the mean of the shares of those before it.

#include "math/vector.h"

namespace lambent::kernel {

inline constexpr uint32_t kProfileRings = 128;

template <class F>
struct DiffusionProfile {
  const Vec4f* rows;
  Uint<F> first_ring;
  F nearest, farthest, step;

  LM_INLINE DiffusionProfile(const Vec4f* table, Uint<F> first) : rows(table), first_ring(first + 1u) {
    const Vec4<F> row = fetch<F>(table, first);
    nearest = row.x;
    farthest = row.y;
    step = row.z;
  }

  // Per unit of area.
  LM_INLINE Rgb<F> at(F distance) const {
    const F place = log(max(distance, kTiny) / nearest) / step;
    const Rgb<F> share = fetch<F>(rows, first_ring + to_uint(clamp(place, 0.f, kProfileRings - 1.f))).xyz();
    return only(distance >= nearest && distance < farthest, share / (2 * kPi * step * distance * distance));
  }

  // A distance, with the mean of `at` as its density.
  LM_INLINE F sample(F u) const {
    Uint<F> ring = 0u;
    for (uint32_t half = kProfileRings / 2; half > 0; half /= 2)
      ring = select(fetch<F>(rows, first_ring + ring + half).w <= u, ring + half, ring);
    const Vec4<F> row = fetch<F>(rows, first_ring + ring);
    return nearest * exp((to_float(ring) + min(ratio_or_zero(u - row.w, average(row.xyz())), 1.f)) * step);
  }
};

}  // namespace lambent::kernel
