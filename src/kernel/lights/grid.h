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

template <class F>
LM_KERNEL GridPoint<F> sample_grid(const SceneView& scene, const Grid& grid, const Vec2<F>& point) {
  const Vec4f* next_level = scene.grid_splits + grid.first_split;
  const auto [x, y, u] =
      descend_quadtree(grid.levels, point, [&](uint32_t level, Uint<F> column, Uint<F> row) {
        const Vec4f* splits = next_level;
        next_level += max((1u << 2 * level) / 2, 1u);
        return fetch<F>(splits, (row << level) + column);
      });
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
