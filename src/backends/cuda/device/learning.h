#pragma once

// The kernels that learn: see kernel/guide.h and kernel/allocation.h.

#include "backends/cuda/device/intrinsics.h"
#include "backends/cuda/device/work.h"
#include "kernel/guide.h"

namespace lambent::cuda {

// Of a ray that has just been scattered. A sample's later ones are not kept.
LM_INLINE void note_bounce(const Work& work, uint32_t slot, uint32_t bin) {
  for (Bounce& bounce : work.bounces[slot]) {
    if (bounce.bin_plus_one != 0) continue;
    bounce = {bin + 1, -1};
    return;
  }
}

// Once the shadow rays of the last hits have brought their light, what follows is the new ray's.
LM_KERNEL void open_bounces(const Work& work, const Thread& thread) {
  for_each_item(thread, work.counters->paths, [&](uint32_t row, bool exists) {
    if (!exists) return;
    const uint32_t slot = work.next_paths[row].account.slot;
    for (Bounce& bounce : work.bounces[slot]) {
      if (bounce.before < 0) bounce.before = max(luminance(work.film.sums[slot].xyz()), 0.f);
    }
  });
}

LM_KERNEL void credit_bounces(const Work& work, const Thread& thread) {
  for_each_item(thread, work.batch.slots(), [&](uint32_t slot, bool exists) {
    if (!exists) return;
    for (const Bounce& bounce : work.bounces[slot]) {
      if (bounce.bin_plus_one == 0 || bounce.before < 0) continue;
      const kernel::GuideMoments credit =
          kernel::guide_credit(luminance(work.film.sums[slot].xyz()) - bounce.before, work.scene.dark_level);
      if (credit.sum == 0) continue;
      add_atomically(work.moments[bounce.bin_plus_one - 1].sum, credit.sum);
      add_atomically(work.moments[bounce.bin_plus_one - 1].squares, credit.squares);
    }
  });
}

LM_KERNEL void fit_guides(const Work& work, const Thread& thread) {
  for_each_item(thread, work.scene.guide.cell_count + 1, [&](size_t cell, bool exists) {
    if (!exists) return;
    kernel::fit_guide(work.moments + cell * kernel::kGuideBins, work.splits + cell * kernel::kGuideSplits,
                      work.densities + cell * kernel::kGuideBins);
  });
}

template <class Visit>
LM_INLINE void for_each_pixel(const Work& work, const Thread& thread, Visit&& visit) {
  for_each_item(thread, work.scene.window.width * work.scene.window.height, [&](uint32_t pixel, bool exists) {
    if (exists) visit(pixel);
  });
}

LM_KERNEL void measure_errors(const Work& work, const Thread& thread) {
  for_each_pixel(work, thread, [&](uint32_t pixel) {
    kernel::measure_error(work.pixels[pixel], work.scene.dark_level, work.allotments[pixel]);
  });
}

LM_KERNEL void spread_errors(const Work& work, const Thread& thread) {
  const kernel::Window& window = work.scene.window;
  for_each_pixel(work, thread, [&](uint32_t pixel) {
    kernel::take_error_around(window, pixel % window.width, pixel / window.width, work.allotments);
  });
}

LM_KERNEL void total_shares(const Work& work, const Thread& thread) {
  kernel::ShareTotal own;
  for_each_pixel(work, thread, [&](uint32_t pixel) { own.add(work.allotments[pixel]); });
  if (own.pixels == 0) return;
  add_atomically(work.counters->shares.units, own.units);
  add_atomically(work.counters->shares.pixels, own.pixels);
}

LM_KERNEL void even_shares(const Work& work, const Thread& thread) {
  for_each_pixel(work, thread,
                 [&](uint32_t pixel) { kernel::even_out(work.counters->shares, work.allotments[pixel]); });
}

}  // namespace lambent::cuda
