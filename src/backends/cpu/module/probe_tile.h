#pragma once

#include <bit>

#include "backends/cpu/stage_table.h"
#include "kernel/stages/probe.h"
#include "rays/query.h"

namespace lambent::cpu {

template <class F>
uint64_t probe_tile(const kernel::SceneView& scene, const rays::HierarchyView& hierarchy, const Tile& tile,
                    float* const* layers) {
  uint64_t rays = 0;
  for (uint32_t first = 0; first < tile.pixel_count; first += Lanes<F>::kWidth) {
    const Uint<F> own = Lanes<F>::lane_numbers() + first;
    const Mask<F> active = own < tile.pixel_count;
    const Uint<F> pixel = select(active, own, first);
    kernel::probe(
        scene, layers, fetch<F>(tile.pixels, pixel), tile.sample_count, active,
        [&](const Ray<F>& ray, uint32_t visibility, const Mask<F>& lanes) {
          rays += std::popcount(lane_bits(lanes));
          return rays::closest_hit(hierarchy, ray, visibility, lanes, visibility == kSeenByCamera);
        },
        tile.camera_hits, pixel * tile.sample_count);
  }
  return rays;
}

}  // namespace lambent::cpu
