#pragma once

// Points of the unit square in proportion to a picture's brightness. A grid is a quadtree of splits, as
// descend_quadtree takes them, whose root has no lower half.

#include "kernel/lights/steering.h"
#include "kernel/types/scene.h"

namespace lambent::kernel {

template <class F>
struct GridPoint {
  Vec2<F> point;
  F density;
};

template <class F>
LM_KERNEL GridPoint<F> sample_grid(const SceneView& scene, const Grid& grid, Vec2<F> u,
                                   Steering<F>& steering) {
  const Vec4f* splits = scene.grid_splits + grid.first_split;
  Uint<F> x = 0u, y = 0u;
  F density = 1.f;
  const auto halve = [&](F p, F& along, Uint<F>& index) {
    const Mask<F> first = steering.turn(p, true, [&](F bent) { return choose_first(bent, along); });
    index = select(first, index + index, index + index + 1u);
    density *= 2.f * select(first, p, 1.f - p);
    return first;
  };
  for (uint32_t level = 0; level < grid.levels; ++level) {
    const Vec4<F> split = fetch<F>(splits, (y << level) + x);
    splits += max((1u << 2 * level) / 2, 1u);
    const Mask<F> left = halve(split.x, u.x, x);
    if (level > 0) halve(select(left, split.y, split.z), u.y, y);
  }
  const float cell = 1 / to_float(1u << grid.levels);
  return {{(to_float(x) + u.x) * cell, (to_float(y) + u.y) * (2 * cell)}, density};
}

// With which sample_grid gives `point`.
template <class F>
LM_KERNEL F grid_density(const SceneView& scene, const Grid& grid, const Vec2<F>& point,
                         Steering<F> steering) {
  const uint32_t columns = 1u << grid.levels;
  const Uint<F> x = to_uint(clamp(point.x, 0.f, kBelowOne) * to_float(columns));
  const Uint<F> y = to_uint(clamp(point.y, 0.f, kBelowOne) * to_float(columns / 2));
  const F density = gather(scene.grid_densities + grid.first_density, y * columns + x);
  const Vec4f* splits = scene.grid_splits + grid.first_split;
  for (uint32_t level = 0; steering.turns > 0; ++level) {
    const uint32_t below = grid.levels - level;
    const Vec4<F> split = fetch<F>(splits, ((y >> below) << level) + (x >> below));
    splits += max((1u << 2 * level) / 2, 1u);
    const auto halve = [&](F p, Uint<F> index) {
      return steering.turn(p, true, [&](F /*bent*/) { return (index & 1u << (below - 1)) == 0u; });
    };
    const Mask<F> left = halve(split.x, x);
    if (level > 0) halve(select(left, split.y, split.z), y);
  }
  return density * steering.boost;
}

}  // namespace lambent::kernel
