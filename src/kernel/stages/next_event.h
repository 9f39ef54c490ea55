#pragma once

// The path tracer's one light sample at a vertex.

#include "kernel/stages/direct.h"

namespace lambent::kernel {

namespace next_event_detail {

inline constexpr uint32_t kCandidates = 3;

// With a diffuse lobe, resampling costs more than it gains, even among ten thousand lights.
LM_INLINE bool resamples(const SceneView& scene, const MaterialForm& form) {
  return scene.resamples_lights && form.is_glossy && !form.follows_guide;
}

// Draws a vertex's light samples, and tallies them in the lanes of `teaches`.
template <class F>
struct LightDrawer {
  const SceneView& scene;
  const Receiver<F>& receiver;
  Uint<F> row;
  Mask<F> active, teaches;

  LM_KERNEL LightSample<F> operator()(const Vec4<F>& u) const {
    LightSample<F> light = sample_lights<F>(scene, receiver, row, u, active);
    if (!any(teaches)) return light;
    light.bin += row * scene.light_cache->layout.bins();
    tally_try(*scene.light_cache, light.bin, light.boost, teaches);
    return light;
  }
};

// The light tree knows nothing of a glossy lobe's direction. So this draws a few lights, spread over its
// choices, and keeps one by what each would bring (Talbot et al. 2005, "Importance resampling for global
// illumination"). Any weights that sum to one serve multiple importance sampling, and the sample's density is
// taken to be that of all the candidates together. `tally_scale` makes its square stand for those of all.
template <class F>
LM_KERNEL LightSample<F> resample_lights(const LightDrawer<F>& draw, const Bsdf<F>& bsdf, Vec4<F> u,
                                         F& tally_scale) {
  constexpr float kCount = kCandidates;
  LightSample<F> kept{};
  F total = 0.f, kept_worth = 0.f, u_keep = u.w;
  for (uint32_t i = 0; i < kCandidates; ++i) {
    const F u_choice = min((u.z + to_float(i)) * (1 / kCount), kBelowOne);
    LightSample<F> light = draw({u.x, u.y, u_choice, to_float(hash(bits_of(u.w) + i) >> 8) * 0x1p-24f});
    light.density = min(light.density * kCount, kHuge);
    const Response<F> response = bsdf.evaluate(light.direction);
    const F worth =
        max(average(response.value * light.weight) * mis_weight(light.density, response.density), 0.f);
    total += worth;
    const Mask<F> takes = choose_first(ratio_or_zero(worth, total), u_keep);
    assign(takes, light, kept);
    kept.index = select(takes, light.index, kept.index);
    kept.bin = select(takes, light.bin, kept.bin);
    kept_worth = select(takes, worth, kept_worth);
  }
  kept.weight *= ratio_or_zero(total * (1 / kCount), kept_worth);
  tally_scale = kCount * sqrt(ratio_or_zero(kept_worth, total));
  return kept;
}

}  // namespace next_event_detail

// A scattered ray's density, as it is weighed against that of a single light sample.
template <class F>
LM_INLINE F per_light_sample(const SceneView& scene, const MaterialForm& form, F density) {
  using namespace next_event_detail;
  return resamples(scene, form) ? select(density == kHuge, kHuge, density * (1.f / kCandidates)) : density;
}

// Chooses a light, and makes the shadow ray to it. Returns the lanes in which that carries light.
template <class F>
LM_INLINE Mask<F> aim_at_any_light(const SceneView& scene, const Path<F>& path, const PathVertex<F>& vertex,
                                   const Mask<F>& active, ShadowRay<F>& shadow) {
  using namespace next_event_detail;
  const MaterialForm& form = *vertex.bsdf.form;
  const LightCacheView* cache = scene.light_cache;
  const Vec4<F> u = random(path, Dimension::kLight);
  const LightCell<F> cell = light_cell(scene, vertex.receiver, active);
  const F throughput = average(path.throughput);
  LightDrawer<F> draw{scene, vertex.receiver, cell.row, active, false};
  // One highlight would take a whole cell's samples from the others.
  const bool misleads = resamples(scene, form) && !form.is_fibre;
  if (cache != nullptr && cache->tallies != nullptr && scene.sweep.is_beauty && !misleads) {
    // Faint paths teach less often, in place of with less weight.
    constexpr float kFaint = 1.f / 16;
    const Uint<F> luck = hash(bits_of(u.x) ^ path.seed);
    const F chance = cache->tuition * min(throughput * (1 / kFaint), 1.f);
    draw.teaches = active && to_float(luck >> 8) * 0x1p-24f < chance;
    claim_row(*cache, cell, draw.teaches && (luck & 3u) == 0u);
  }
  F tally_scale = 1.f, rival = 0.f;
  const LightSample<F> light =
      resamples(scene, form) ? resample_lights(draw, vertex.bsdf, u, tally_scale) : draw(u);
  const Mask<F> lit = aim_at_light(scene, path, vertex, light, active, shadow, &rival);
  if (!any(lit)) return lit;
  if (scene.caustics != nullptr) shadow.light *= share_of_aimed_light(scene, path, vertex, light, lit);
  if (any(draw.teaches)) {
    // Under the power heuristic, a bin that is seldom tried would seem not worth trying. So this is the
    // balance heuristic's light.
    const F odds = min(ratio_or_zero(rival, light.density), 1e6f);
    shadow.bin = select(draw.teaches, light.bin, uint32_t{kNone});
    shadow.bin_scale = tally_scale * (1.f + square(odds)) / ((1.f + odds) * throughput * scene.dark_level);
  }
  return lit;
}

}  // namespace lambent::kernel
