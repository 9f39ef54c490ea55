#pragma once

// Each cell of space learns which lights, and which parts of the sky, reach it. What it learns are factors on
// the odds with which they are chosen anyway, so the light tree still knows the very point, and a map its
// very texels. See transport/light_tutor.h for how the factors are found.

#include "kernel/guide.h"
#include "kernel/lights/tree.h"
#include "kernel/types/light_cache.h"

namespace lambent::kernel {

// Where a receiver's light samples are learned.
template <class F>
struct LightCell {
  Uint<F> row = 0u;                 // Of the finest cell that has one. Row 0 is for all of space.
  Uint<F> finer = uint32_t{kNone};  // The hash of the cell at the next level.
};

template <class F>
LM_KERNEL LightCell<F> light_cell(const SceneView& scene, const Receiver<F>& receiver, Mask<F> active) {
  LightCell<F> cell;
  if (scene.light_cache == nullptr) return cell;
  const LightCacheView& cache = *scene.light_cache;
  GuideView cells = cache.cells;
  for (uint32_t level = 0; level < cache.level_count && any(active); ++level) {
    const Uint<F> key = guide_cell(cells, receiver.position, receiver.normal);
    const Uint<F> entry = gather(cache.slots, key & (kLightSlots - 1));
    const Mask<F> found = active && (entry ^ key) < uint32_t{kLightSlots};
    cell.row = select(found, entry & (kLightSlots - 1), cell.row);
    active = active && !found;
    cell.finer = select(active, key, cell.finer);
    cells.least_size *= 2;
    cells.size_per_distance *= 2;
  }
  return cell;
}

LM_INLINE uint32_t source_of_distant(uint32_t light) { return min(light + 1, kLightSources - 1); }

template <class F>
LM_INLINE Uint<F> first_leaning(const LightCacheView& cache, Uint<F> row) {
  return row * (cache.layout.bins() / 2);
}

template <class F>
LM_INLINE Steering<F> tree_steering(const SceneView& scene, Uint<F> row) {
  if (scene.light_cache == nullptr) return {};
  const LightCacheView& cache = *scene.light_cache;
  return {cache.leanings, first_leaning<F>(cache, row) + cache.layout.first_tree_bin() / 2,
          cache.layout.tree_turns};
}

// Of the distant light `light`.
template <class F>
LM_INLINE Steering<F> map_steering(const SceneView& scene, uint32_t light, Uint<F> row) {
  if (scene.light_cache == nullptr || scene.light_cache->layout.map != light) return {};
  const LightCacheView& cache = *scene.light_cache;
  return {cache.leanings, first_leaning<F>(cache, row) + kLightSources / 2, cache.layout.map_turns};
}

namespace cache_detail {

template <class Word>
LM_INLINE void add_to(Word& sum, Word amount) {
#ifdef __CUDA_ARCH__
  using Native = std::conditional_t<sizeof(Word) == 8, unsigned long long, unsigned>;
  atomicAdd(reinterpret_cast<Native*>(&sum), amount);
#else
  __atomic_fetch_add(&sum, amount, __ATOMIC_RELAXED);
#endif
}

LM_INLINE void raise_to(uint32_t& greatest, uint32_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(&greatest, value);
#else
  for (uint32_t old = __atomic_load_n(&greatest, __ATOMIC_RELAXED); old < value;)
    __atomic_compare_exchange_n(&greatest, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#endif
}

}  // namespace cache_detail

// Counts a sample of the bin `bin`, whose chance learning has multiplied by `boost`.
template <class F>
LM_KERNEL void tally_try(const LightCacheView& cache, Uint<F> bin, F boost, const Mask<F>& active) {
#ifndef __CUDA_ARCH__
  for_each_lane(active, [&](uint32_t i) { __builtin_prefetch(cache.tallies + lane(bin, i), 1); });
#endif
  const Uint<F> mass = to_uint(clamp(LightTally::kMassUnit / boost + 0.5f, 1.f, 0x1p28f));
  for_each_lane(active, [&](uint32_t i) {
    cache_detail::add_to(cache.tallies[lane(bin, i)].tries_and_mass,
                         (uint64_t{1} << LightTally::kTriesShift) + lane(mass, i));
  });
}

// Notes that a sample of the bin brought `amount`, over the dark level. However little, it counts as
// something.
template <class F>
LM_KERNEL void tally_light(const LightCacheView& cache, Uint<F> bin, F amount, const Mask<F>& active) {
  const F squares = clamp(square(amount) * LightTally::kSquaresUnit, 1.f, 0x1p42f);
  for_each_lane(active, [&](uint32_t i) {
    cache_detail::add_to(cache.tallies[lane(bin, i)].squares, static_cast<uint64_t>(lane(squares, i)));
  });
}

// Asks for a row for the finer cell.
template <class F>
LM_KERNEL void claim_row(const LightCacheView& cache, const LightCell<F>& cell, const Mask<F>& active) {
  for_each_lane(active && cell.finer != uint32_t{kNone}, [&](uint32_t i) {
    const uint32_t key = lane(cell.finer, i), slot = key % kLightSlots;
    cache_detail::add_to(cache.claims[slot].count, 1u);
    cache_detail::raise_to(cache.claims[slot].entry, key - slot + lane(cell.row, i));
  });
}

}  // namespace lambent::kernel
