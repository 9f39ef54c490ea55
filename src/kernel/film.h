#pragma once

#include "kernel/controls.h"

namespace lambent::kernel {

// The sums of the samples in flight. One path at a time writes to each, so the order of additions
// never depends on scheduling.
struct SampleSums {
  Vec4f* sums;  // Per slot: the light in x, y and z, and in w how much of the backdrop it sees.
  // A row per run of `slots_per_row` slots: the red of each pass, then the green, then the blue. A CPU thread
  // has a row per pixel, to stay in its cache; a GPU has one per sample.
  float* pass_sums = nullptr;
  uint32_t pass_columns = 0;  // The number of passes, rounded up to whole vectors.
  uint32_t slots_per_row = 1;
  const uint32_t* rows = nullptr;  // If set, the row of each run, so that a pixel's runs can share one.

  LM_INLINE float* pass_row(uint32_t row) const { return pass_sums + size_t{row} * pass_columns * 3; }
  LM_INLINE float* passes_of(uint32_t slot) const {
    const uint32_t run = slot / slots_per_row;
    return pass_row(rows != nullptr ? rows[run] : run);
  }
};

// A share of some light that has another history than the rest: direct light is split exactly between
// the diffuse lobes and the glossy ones.
template <class F>
struct Branch {
  Rgb<F> share;
  AutomatonStates<F> states;
};

namespace film_detail {

template <class F>
LM_INLINE Vec4f lane_color(const Rgb<F>& color, uint32_t i) {
  return {lane(color.x, i), lane(color.y, i), lane(color.z, i), 0};
}

// Adds each channel of `value` to the passes, from `first_pass` on, whose bits it has in `takers`. A whole
// vector of passes goes at once: a loop over single ones would mispredict its end in nearly every lane.
template <class F>
LM_INLINE void add_to_takers(const SampleSums& film, const Uint<F>& slot, uint32_t first_pass,
                             const AutomatonStates<F>& takers, const Rgb<F>& value, const Mask<F>& active) {
  constexpr uint32_t kWidth = Lanes<F>::kWidth;
  const size_t columns = film.pass_columns;
  for_each_lane(active && !takers.dead(), [&](uint32_t i) {
    float* row = film.passes_of(lane(slot, i)) + first_pass;
    const uint32_t r = lane(takers.red, i), g = lane(takers.green, i), b = lane(takers.blue, i);
    for (uint32_t left = r | g | b; left != 0;) {
      const uint32_t first = lowest_bit(left) / kWidth * kWidth;
      Lanes<F>::add_where(row + first, r >> first, lane(value.x, i));
      Lanes<F>::add_where(row + first + columns, g >> first, lane(value.y, i));
      Lanes<F>::add_where(row + first + 2 * columns, b >> first, lane(value.z, i));
      left &= ~(((1u << kWidth) - 1) << first);
    }
  });
}

}  // namespace film_detail

template <class F>
LM_KERNEL void add_to_catcher(const SceneView& scene, const SampleSums& film, const Uint<F>& slot,
                              const Uint<F>& which, const Rgb<F>& value, const Mask<F>& active) {
  for_each_lane(active, [&](uint32_t i) {
    float* sum = film.passes_of(lane(slot, i)) + scene.pass_count - kCatcherSumCount + lane(which, i);
    for (int c = 0; c < 3; ++c) sum[size_t{film.pass_columns} * c] += lane(value[c], i);
  });
}

// Adds `value` to those of an automaton's passes that take a path with these states and this ending.
template <class F>
LM_INLINE void add_to_passes_of(const SceneView& scene, const SampleSums& film, const Automaton& automaton,
                                const uint32_t* rows, const Uint<F>& slot, const AutomatonStates<F>& states,
                                Uint<F> terminal_class, const Rgb<F>& value, const Mask<F>& active) {
  const bool alike = all(!active || (states.red == states.green && states.red == states.blue));
  for (uint32_t block = 0; block < automaton.block_count; ++block) {
    const uint32_t* accepts = rows + automaton.first_accept + size_t{block} * automaton.block_size;
    const auto takers = [&](Uint<F> word) -> Uint<F> {
      const Uint<F> state = (word >> automaton.shift) & automaton.mask;
      return gather(accepts, select(active, state * automaton.terminal_classes + terminal_class, 0u));
    };
    const Uint<F> red = takers(states.red);
    film_detail::add_to_takers<F>(
        film, slot, automaton.first_pass + block * kPassesPerBlock,
        {red, alike ? red : takers(states.green), alike ? red : takers(states.blue)},
        value * scene.sweep.sign, active);
  }
}

// The same, for all the sweep's automata.
template <class F>
LM_KERNEL void add_to_passes(const SceneView& scene, const SampleSums& film, const Uint<F>& slot,
                             const AutomatonStates<F>& states, Uint<F> terminal_class, const Rgb<F>& value,
                             Mask<F> active) {
  active = active && max_component(value) > 0.f;
  if (!any(active)) return;
  for (uint32_t a = 0; a < scene.sweep.automaton_count; ++a) {
    add_to_passes_of(scene, film, scene.automata[scene.sweep.first_automaton + a], scene.automaton_rows, slot,
                     states, terminal_class, value, active);
  }
}

template <class F>
LM_INLINE void add_to_beauty(const SceneView& scene, const SampleSums& film, const Uint<F>& slot,
                             const Rgb<F>& light, const Mask<F>& active) {
  if (!scene.sweep.is_beauty) return;
  for_each_lane(active, [&](uint32_t i) {
    Vec4f& sum = film.sums[lane(slot, i)];
    sum = sum + film_detail::lane_color(light, i);
  });
}

// The one place that adds light to the film.
template <class F>
LM_KERNEL void add_light(const SceneView& scene, const SampleSums& film, const Account<F>& account,
                         const Emitter<F>& emitter, Rgb<F> light, Mask<F> active,
                         const Branch<F>* branch = nullptr) {
  const Sweep& sweep = scene.sweep;
  const F total = light.x + light.y + light.z;
  active = active && total > 0.f && total < kHuge && !account.has(kLeavesCachePoint);
  if (!any(active)) return;
  if (sweep.clamp < kHuge) {
    light *= select(account.has(kSeenByCamera), 1.f, min(sweep.clamp / max_component(light), 1.f));
  }
  Branch<F> filtered;
  if (sweep.has_controls) {
    Rgb<F> gain = control_gain(scene, account.states, emitter);
    if (branch != nullptr) {
      const Rgb<F> part = branch->share * control_gain(scene, branch->states, emitter);
      gain = gain * (all_three(F(1.f)) - branch->share) + part;
      filtered = {
          {ratio_or_zero(part.x, gain.x), ratio_or_zero(part.y, gain.y), ratio_or_zero(part.z, gain.z)},
          branch->states};
      branch = &filtered;
    }
    light *= gain;
  }
  if (scene.has_holes) {
    const Mask<F> caught = active && account.has(kOnCatcher);
    const Mask<F> added = account.has(kMetOrdinary) || (emitter.flags & uint32_t{kIsOrdinaryObject}) != 0u;
    if (sweep.is_bare)
      add_to_catcher<F>(scene, film, account.slot, uint32_t{kBareLight}, light, caught && !added);
    if (sweep.is_beauty) {
      const Uint<F> which = select(added, uint32_t{kAddedLight}, uint32_t{kKeptLight});
      add_to_catcher<F>(scene, film, account.slot, which, light, caught);
    }
    active = active && !account.has(kOnCatcher | kOnHoldout);
  }
  add_to_beauty(scene, film, account.slot, light, active);
  if (sweep.automaton_count == 0) return;
  if (branch != nullptr) {
    const Rgb<F> part = light * branch->share;
    add_to_passes(scene, film, account.slot, branch->states, emitter.terminal_class, part, active);
    light = light * (all_three(F(1.f)) - branch->share);
  }
  add_to_passes(scene, film, account.slot, account.states, emitter.terminal_class, light, active);
}

template <class F>
LM_INLINE void add_transparency(const SceneView& scene, const SampleSums& film, const Uint<F>& slot,
                                const F& amount, const Mask<F>& active) {
  if (!scene.sweep.is_beauty) return;
  for_each_lane(active, [&](uint32_t i) { film.sums[lane(slot, i)].w += lane(amount, i); });
}

}  // namespace lambent::kernel
