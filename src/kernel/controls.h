#pragma once

// The switches and filters on direct and indirect light, as a gain for each state of their automaton.

#include "kernel/account.h"

namespace lambent::kernel {

// A path is closed once it has left a diffuse lobe that receives no indirect light.
enum class ControlState : uint32_t {  // NOLINT(readability-enum-initial-value)
  kDead,
  kUnscattered,
  kDiffuseOnce,
  kDiffuseOnceClosed,
  kSpecularOnce,
  // Indirect light, by its first event.
  kDiffuse = kFirstIndirectState,
  kDiffuseClosed,
  kSpecularOnly,  // No event has been diffuse.
  kSpecular,
  kSpecularClosed,
  // On its way to a cache, which keeps light unfiltered.
  kGathering,
  kGatheringClosed,
};

namespace controls_detail {

template <class F>
LM_INLINE Rgb<F> gains(const SceneView& scene, const AutomatonStates<F>& states, uint32_t table,
                       const Uint<F>& flags) {
  const auto gain = [&](const Uint<F>& word, uint32_t channel) -> F {
    const Uint<F> state = word & (kControlStates - 1);
    const Uint<F> refusal =
        select(state < uint32_t{kFirstIndirectState}, uint32_t{kGivesNoDirect}, uint32_t{kGivesNoIndirect});
    const uint32_t first = scene.sweep.first_gain + (3 * table + channel) * kControlStates;
    return select((flags & refusal) != 0u, 0.f, float_from_bits(gather(scene.automaton_rows + first, state)));
  };
  return {gain(states.red, 0), gain(states.green, 1), gain(states.blue, 2)};
}

}  // namespace controls_detail

// Of light that goes from an emitter to a path with these states.
template <class F>
LM_APART Rgb<F> control_gain(const SceneView& scene, const AutomatonStates<F>& states,
                             const Emitter<F>& emitter) {
  return controls_detail::gains<F>(scene, states, 0, emitter.flags);
}

// Of gathered light, which has scattered on its way.
template <class F>
LM_INLINE Rgb<F> gathered_gain(const SceneView& scene, const AutomatonStates<F>& states) {
  return controls_detail::gains<F>(scene, states, 1, 0u);
}

}  // namespace lambent::kernel
