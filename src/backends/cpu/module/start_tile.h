#pragma once

#include "backends/cpu/stage_table.h"
#include "kernel/stages/start.h"

namespace lambent::cpu {

// Starts the tile's samples from `first_slot` on, one in each lane, and sets `active` to those that exist.
template <class F>
kernel::Path<F> start_samples(const kernel::SceneView& scene, const Tile& tile,
                              const kernel::SampleSums& film, uint32_t first_slot, Mask<F>& active) {
  const Uint<F> slot = Lanes<F>::lane_numbers() + first_slot;
  active = slot < tile.pixel_count * tile.sample_count;
  if (tile.paths != nullptr) return fetch<F>(tile.paths, select(active, slot, first_slot));
  // Exact, since a tile has far fewer than 2^23 samples.
  const Uint<F> pixel = select(active, to_uint((to_float(slot) + 0.5f) / to_float(tile.sample_count)), 0u);
  const kernel::PixelJob<F> job = fetch<F>(tile.pixels, pixel);
  const Uint<F> sample = job.first_sample + slot - pixel * tile.sample_count;
  return kernel::start_path<F>(scene, film, job.x, job.y, sample, slot, active);
}

template <class F>
void note_distances(const Tile& tile, uint32_t first_slot, const Hit<F>& hit, const Mask<F>& active) {
  const F distance = select(hit.object == kNone, kHuge, hit.distance);
  for_each_lane(active, [&](uint32_t i) { tile.distances[first_slot + i] = lane(distance, i); });
}

}  // namespace lambent::cpu
