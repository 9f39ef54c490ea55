#pragma once

// A shadow ray returns a transmittance. The back end first drops those that an object with
// kBlocksShadows stops, takes the rest past any sheer objects, and delivers what is left.

#include "kernel/film.h"
#include "kernel/material.h"

namespace lambent::kernel {

// Takes the ray through the surface that it hit. Returns the lanes that still carry light.
template <class F>
LM_KERNEL Mask<F> dim_shadow(const SceneView& scene, Hit<F> hit, const Mask<F>& active,
                             ShadowRay<F>& shadow) {
  hit.object = select(active, hit.object, 0u);
  const Finish<F> finish = fetch<F>(scene.finishes, hit.object);
  const Ray<F> ray = shadow.ray;
  const Surface<F> surface = surface_at(scene, ray, hit, true, active);
  if (scene.has_media) {
    shadow.light =
        select(active, shadow.light * medium_transmittance(scene, shadow.media, hit.distance), shadow.light);
  }
  for_each_distinct(finish.material, active, [&](uint32_t id, const Mask<F>& lanes) {
    const Material<float>& material = scene.materials[id];
    Bsdf<F> bsdf;
    make_bsdf<F>(scene, scene.forms[material.form], id, material.first_lobe, surface, -ray.direction, lanes,
                 bsdf);
    shadow.light = select(lanes, shadow.light * bsdf.transmittance(), shadow.light);
    if (scene.has_media) shadow.media.cross(material.medium, bsdf.front, lanes);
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

// next_hit(ray, lanes) finds the nearest object with kDimsShadows. Returns the lanes that still carry light.
template <class F, class NextHit>
LM_KERNEL Mask<F> pass_sheer_objects(const SceneView& scene, ShadowRay<F>& shadow, Mask<F> active,
                                     NextHit&& next_hit) {
  Mask<F> arrived = false;
  for (uint32_t crossing = 0; crossing <= kMaxCrossings && any(active); ++crossing) {
    const Hit<F> hit = next_hit(shadow.ray, active);
    const Mask<F> met = active && hit.object != uint32_t{kNone};
    arrived = arrived || (active && !met);
    active = any(met) ? dim_shadow(scene, hit, met, shadow) : met;
  }
  return arrived;
}

template <class F>
LM_INLINE void deliver(const SceneView& scene, const SampleSums& film, const ShadowRay<F>& shadow,
                       const Mask<F>& active) {
  Rgb<F> light = shadow.light;
  if (scene.has_media) light *= medium_transmittance(scene, shadow.media, shadow.ray.reach);
  add_light(film, shadow.slot, shadow.states, light, active);
}

}  // namespace lambent::kernel
