#pragma once

// Points of the unit square in proportion to a picture's brightness.

#include "kernel/types/scene.h"
#include "math/warp.h"

namespace lambent::kernel {

template <class F>
struct GridPoint {
  Vec2<F> point;
  F density;
};

// Halves a cell each way until it is one of the finest, stretching `u` as it goes, which keeps the
// samples stratified (Clarberg et al. 2005, "Wavelet importance sampling"). A split holds the chance
// of the left half, then those of the upper quarter within the left half and within the right.
template <class F>
LM_KERNEL GridPoint<F> sample_grid(const SceneView& scene, const Grid& grid, Vec2<F> u) {
  Uint<F> x = 0u, y = 0u;
  const Vec4f* splits = scene.grid_splits + grid.first_split;
  for (uint32_t level = 0; level < grid.levels; ++level) {
    const uint32_t columns = 1u << level;
    const Vec4<F> split = fetch<F>(splits, y * columns + x);
    const Mask<F> left = choose_first(split.x, u.x);
    const Mask<F> upper = choose_first(select(left, split.y, split.z), u.y);
    x = select(left, x + x, x + x + 1u);
    y = select(upper, y + y, y + y + 1u);
    splits += max(columns * columns / 2, 1u);
  }
  const uint32_t columns = 1u << grid.levels;
  const float cell = 1 / to_float(columns);
  return {{(to_float(x) + u.x) * cell, (to_float(y) + u.y) * (2 * cell)},
          gather(scene.grid_densities + grid.first_density, y * columns + x)};
}

template <class F>
LM_INLINE F grid_density(const SceneView& scene, const Grid& grid, const Vec2<F>& point) {
  const uint32_t columns = 1u << grid.levels;
  const Uint<F> x = to_uint(clamp(point.x, 0.f, kBelowOne) * to_float(columns));
  const Uint<F> y = to_uint(clamp(point.y, 0.f, kBelowOne) * to_float(columns / 2));
  return gather(scene.grid_densities + grid.first_density, y * columns + x);
}

}  // namespace lambent::kernel
