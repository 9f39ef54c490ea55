#pragma once

// Where a path's light is to go, and how its events change that.

#include "kernel/lobes/bsdf.h"
#include "kernel/types/scene.h"

namespace lambent::kernel {

// Where a path's events have led the automata. Each colour channel has a history of its own.
template <class F>
struct AutomatonStates {
  Uint<F> red, green, blue;

  LM_INLINE Mask<F> dead() const { return (red | green | blue) == 0u; }
};

// Account::flags: the ray's visibility bit, these, and the link column of the last scattering object.
inline constexpr uint32_t kVisibilityBits = 0xffff;
// A bit that no object has: the path has left a cache point, and not scattered yet. What it finds is direct
// light, which the cache leaves out.
inline constexpr uint32_t kLeavesCachePoint = 64;
inline constexpr uint32_t kOnHoldout = 1 << 16;  // What the camera's ray met.
inline constexpr uint32_t kOnCatcher = 1 << 17;
inline constexpr uint32_t kMetOrdinary = 1 << 18;  // Since then.
inline constexpr int kLinkColumnShift = 19;
inline constexpr uint32_t kMostLinkColumns = 1 << (32 - kLinkColumnShift);

template <class F>
struct Account {
  Uint<F> slot;  // Of its sample's sum.
  Uint<F> flags;
  AutomatonStates<F> states;

  LM_INLINE Uint<F> visibility() const { return flags & uint32_t{kVisibilityBits}; }
  LM_INLINE Mask<F> has(uint32_t flag) const { return (flags & flag) != 0u; }
};

// The visibility bit of the rays that a lobe scatters.
LM_INLINE uint32_t visibility_of(const LobeForm& lobe) {
  if (lobe.event.mode == EventMode::kDiffuse) return kSeenByDiffuse;
  // A walk must find the way out, whatever its object is hidden from.
  if (lobe.kind == LobeKind::kSubsurface) return kSeenByPaths & ~kSeenByCamera;
  return lobe.transmits() ? kSeenByTransmission : kSeenBySpecular;
}

// The states after one event per channel, given by its scatter class.
template <class F>
LM_KERNEL AutomatonStates<F> advance(const SceneView& scene, const AutomatonStates<F>& states,
                                     const AutomatonStates<F>& classes) {
  AutomatonStates<F> next{0u, 0u, 0u};
  const bool alike = all(states.red == states.green && states.red == states.blue &&
                         classes.red == classes.green && classes.red == classes.blue);
  for (uint32_t i = 0; i < scene.sweep.automaton_count; ++i) {
    const Automaton& automaton = scene.automata[scene.sweep.first_automaton + i];
    const auto step = [&](Uint<F> word, Uint<F> event) -> Uint<F> {
      const Uint<F> state = (word >> automaton.shift) & automaton.mask;
      return gather(scene.automaton_rows + automaton.first_next, state * automaton.scatter_classes + event)
             << automaton.shift;
    };
    next.red |= step(states.red, classes.red);
    if (alike) continue;
    next.green |= step(states.green, classes.green);
    next.blue |= step(states.blue, classes.blue);
  }
  return alike ? AutomatonStates<F>{next.red, next.red, next.red} : next;
}

// Passes must not change the beauty, so a path samples the whole mixture as ever, and each channel is
// then put down to one of the lobes that `among` takes, in proportion to what they gave. Returns name(lobe)
// of each, and sets `total` to what they gave together.
template <class F, class Among, class Name>
LM_INLINE AutomatonStates<F> choose_lobes(const MaterialForm& form, const LobeParts<F>& parts, F u,
                                          Among&& among, Name&& name, Rgb<F>& total) {
  total = {0.f, 0.f, 0.f};
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (among(form.lobes[i])) total += parts[i].value;
  }
  Rgb<F> left = total * u;
  AutomatonStates<F> classes{0u, 0u, 0u};
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (!among(form.lobes[i])) continue;
    const Uint<F> event = name(i);
    const Rgb<F>& part = parts[i].value;
    classes = {select(left.x >= 0.f && part.x > 0.f, event, classes.red),
               select(left.y >= 0.f && part.y > 0.f, event, classes.green),
               select(left.z >= 0.f && part.z > 0.f, event, classes.blue)};
    left = left - part;
  }
  return classes;
}

// The same, and returns their scatter classes.
template <class F, class Among>
LM_KERNEL AutomatonStates<F> assign_to_lobes(const SceneView& scene, const MaterialForm& form,
                                             Uint<F> first_class, const LobeParts<F>& parts, F u,
                                             Among&& among, Rgb<F>& total) {
  const auto class_of = [&](uint32_t i) { return gather_coherent(scene.event_classes + 1 + i, first_class); };
  return choose_lobes(form, parts, u, among, class_of, total);
}

// `light` counts the distant lights first.
template <class F>
LM_INLINE Emitter<F> emitter_of(const SceneView& scene, Uint<F> light) {
  if (!scene.has_rules) return {0u, ~0u, 0u, 0u};
  return fetch<F>(scene.emitters, gather(scene.light_emitters, light), true);
}

// Whether an emitter shines on the object in the link column of `account`.
template <class F>
LM_INLINE Mask<F> is_linked(const SceneView& scene, const Emitter<F>& emitter, const Account<F>& account) {
  if (!scene.has_links) return true;
  return gather(scene.links, emitter.link_row + (account.flags >> kLinkColumnShift)) != 0u;
}

// Whether a path that finds an emitter gets its light.
template <class F>
LM_INLINE Mask<F> is_seen(const SceneView& scene, const Emitter<F>& emitter, const Account<F>& account) {
  return (emitter.visibility & account.visibility()) != 0u && is_linked(scene, emitter, account);
}

}  // namespace lambent::kernel
