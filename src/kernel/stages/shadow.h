#pragma once

// A shadow ray returns a transmittance. The back end first drops those that an object with
// `blocker_visibility` stops, takes the rest past any sheer objects, and delivers what is left.

#include "kernel/film.h"
#include "kernel/lights/cache.h"
#include "kernel/material.h"
#include "kernel/media/flight.h"
#include "kernel/path.h"

namespace lambent::kernel {

LM_INLINE uint32_t blocker_visibility(const SceneView& scene) {
  return kBlocksShadows << (scene.sweep.is_bare ? kWhenBareShift : 0);
}

LM_INLINE uint32_t sheer_visibility(const SceneView& scene) {
  return kDimsShadows << (scene.sweep.is_bare ? kWhenBareShift : 0);
}

namespace shadow_detail {

// Going straight through is an event of the light's path.
template <class F>
LM_KERNEL void record_crossing(const SceneView& scene, const MaterialForm& form, const Hit<F>& hit,
                               const LobeParts<F>& parts, const Mask<F>& active, ShadowRay<F>& shadow) {
  const Uint<F> first_class = select(active, fetch<F>(scene.rules, hit.object).first_class, 0u);
  const F u = to_float(hash(bits_of(hit.distance)) >> 8) * 0x1p-24f;
  const auto among = [](const LobeForm& lobe) { return lobe.kind == LobeKind::kStraight; };
  Rgb<F> total;
  const AutomatonStates<F> classes = assign_to_lobes(scene, form, first_class, parts, u, among, total);
  const auto step = [&](AutomatonStates<F>& states) {
    const AutomatonStates<F> next = advance(scene, states, classes);
    states = {select(active, next.red, states.red), select(active, next.green, states.green),
              select(active, next.blue, states.blue)};
  };
  step(shadow.account.states);
  step(shadow.branch.states);
}

// Takes the ray through the surface that it hit. Returns the lanes that still carry light.
template <class F>
LM_KERNEL Mask<F> dim_shadow(const SceneView& scene, Hit<F> hit, const Mask<F>& active,
                             ShadowRay<F>& shadow) {
  hit.object = select(active, hit.object, 0u);
  const Ray<F> ray = shadow.ray;
  const Surface<F> surface = surface_at(scene, ray, hit, true, active);
  if (scene.has_media) shadow.light *= medium_transmittance(scene, shadow.media, ray, hit.distance, active);
  for_each_bsdf(scene, hit, surface, -ray.direction, active,
                [&](const Material<float>& material, const Bsdf<F>& bsdf, const Mask<F>& lanes) {
                  LobeParts<F> parts;
                  shadow.light = select(lanes, shadow.light * bsdf.transmittance(&parts), shadow.light);
                  if (scene.has_media) shadow.media.cross(material.media, bsdf.front, lanes);
                  if (scene.sweep.automaton_count > 0)
                    record_crossing(scene, *bsdf.form, hit, parts, lanes, shadow);
                });

  // Aim again at the same end, which lies only just clear of the light.
  const Vec3<F> origin = leave(scene, surface, dot(ray.direction, surface.normal) > 0.f, ray.direction);
  const Mask<F> bounded = active && ray.reach < kHuge;
  const Vec3<F> rest = ray.origin - origin + ray.direction * ray.reach;
  shadow.ray.origin = select(active, origin, ray.origin);
  shadow.ray.direction = select(bounded, normalize_or(rest, ray.direction), ray.direction);
  shadow.ray.reach = select(bounded, select(dot(rest, ray.direction) > 0.f, length(rest), 0.f), ray.reach);
  return active && max_component(shadow.light) > 0.f;
}

}  // namespace shadow_detail

// next_hit(ray, visibility, lanes) finds the nearest hits. Returns the lanes that still carry light.
template <class F, class NextHit>
LM_KERNEL Mask<F> pass_sheer_objects(const SceneView& scene, ShadowRay<F>& shadow, Mask<F> active,
                                     NextHit&& next_hit) {
  const uint32_t visibility = sheer_visibility(scene);
  Mask<F> arrived = false;
  for (uint32_t crossing = 0; crossing <= kMaxCrossings && any(active); ++crossing) {
    const Hit<F> hit = next_hit(shadow.ray, visibility, active);
    const Mask<F> met = active && hit.object != uint32_t{kNone};
    arrived = arrived || (active && !met);
    active = any(met) ? shadow_detail::dim_shadow(scene, hit, met, shadow) : met;
  }
  return arrived;
}

template <class F>
LM_INLINE void deliver(const SceneView& scene, const SampleSums& film, const ShadowRay<F>& shadow,
                       const Mask<F>& active) {
  if (!any(active)) return;
  Rgb<F> light = shadow.light;
  if (scene.has_media)
    light *= medium_transmittance(scene, shadow.media, shadow.ray, shadow.ray.reach, active);
  if (scene.light_cache != nullptr)
    tally_light(*scene.light_cache, shadow.bin, average(light) * shadow.bin_scale,
                active && shadow.bin != uint32_t{kNone});
  add_light(scene, film, shadow.account, emitter_of<F>(scene, shadow.light_index), light, active,
            &shadow.branch);
}

}  // namespace lambent::kernel
