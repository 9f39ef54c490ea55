#pragma once

#include "kernel/lights/distant.h"
#include "kernel/lights/tree.h"

namespace lambent::kernel {

LM_INLINE float chance_of(const SceneView& scene, const DistantLight& light) {
  return scene.sweep.samples_lights_only ? light.sole_chance : light.chance;
}

// One direction towards one of all the lights. `u.x` and `u.y` place it; `u.z` and `u.w` choose the light.
template <class F>
LM_INLINE LightSample<F> sample_lights(const SceneView& scene, const Receiver<F>& receiver, const Vec4<F>& u,
                                       const Mask<F>& active) {
  const Vec3<F> zero{0.f, 0.f, 0.f};
  LightSample<F> sample{{0.f, 0.f, 1.f}, zero, 0.f, zero, false};
  F chance = 0.f;
  F u_choice = u.z;
  const Mask<F> distant = choose_first(F(scene.distant_chance), u_choice);
  if (scene.has_light_tree && any(active && !distant)) {
    const LightChoice<F> choice = choose_light(scene, receiver, u_choice, u.w, active && !distant);
    chance = choice.chance * (1 - scene.distant_chance);
    sample_local_light<F>(scene, choice.light, receiver.position, {u.x, u.y}, chance > 0.f, sample);
    sample.index = choice.light + scene.distant_light_count;
  }
  Mask<F> waiting = active && distant;
  for (uint32_t i = 0; i < scene.distant_light_count && any(waiting); ++i) {
    const DistantLight& light = scene.distant_lights[i];
    const float share = chance_of(scene, light);
    const Mask<F> chosen = waiting && (u_choice < share || Mask<F>(i + 1 == scene.distant_light_count));
    u_choice -= share;
    waiting = waiting && !chosen;
    if (!any(chosen)) continue;
    assign(chosen, sample_distant_light<F>(scene, light, {u.x, u.y}), sample);
    chance = select(chosen, share * scene.distant_chance, chance);
    sample.index = select(chosen, i, sample.index);
  }
  sample.weight *= ratio_or_zero(1.f, chance);
  sample.density = select(sample.density == kHuge, kHuge, sample.density * chance);
  return sample;
}

// One direction towards one lamp, whose lights are chosen by `u.z` in proportion to their area.
template <class F>
LM_KERNEL LightSample<F> sample_lamp(const SceneView& scene, const LightRange& lamp, const Vec3<F>& from,
                                     const Vec4<F>& u, const Mask<F>& active) {
  Uint<F> index = lamp.first;
  F chance = 1.f;
  if (lamp.count > 1) {
    for (uint32_t left = lamp.count; left > 1; left -= left / 2) {
      const Uint<F> middle = index + left / 2;
      index = select(gather(scene.lamp_shares, middle - 1u) <= u.z, middle, index);
    }
    const F before = gather(scene.lamp_shares, max(index, lamp.first + 1u) - 1u);
    chance = gather(scene.lamp_shares, index) - select(index == lamp.first, 0.f, before);
  }
  const Vec3<F> zero{0.f, 0.f, 0.f};
  LightSample<F> sample{{0.f, 0.f, 1.f}, zero, 0.f, zero, false, index + scene.distant_light_count};
  sample_local_light<F>(scene, index, from, {u.x, u.y}, active, sample);
  sample.weight *= ratio_or_zero(1.f, chance);
  return sample;
}

}  // namespace lambent::kernel
