#pragma once

// The path tracer's work at a surface: collect its emission, aim a shadow ray at a light, scatter.

#include "kernel/film.h"
#include "kernel/lights/lights.h"
#include "kernel/material.h"

namespace lambent::kernel {

namespace shade_detail {

template <class F>
LM_KERNEL void collect_emission(const SceneView& scene, const SampleSums& film, const Path<F>& path,
                                const Surface<F>& surface, Uint<F> index, const Mask<F>& active) {
  const Light<F> light = fetch<F>(scene.lights, index);
  const Rgb<F> radiance =
      emitted(scene, light, surface.uv, dot(path.ray.direction, surface.normal) < 0.f, active);
  const Mask<F> rivalled = active && path.density != kHuge && max_component(radiance) > 0.f;
  F rival = 0.f;
  if (scene.has_light_tree && any(rivalled)) {
    rival = (1 - scene.distant_chance) * light_chance(scene, path.receiver, index, rivalled) *
            local_light_density(light, path.receiver.position, surface.position, surface.normal, rivalled);
  }
  add_light(film, path.slot, path.states, path.throughput * radiance * mis_weight(path.density, rival),
            active);
}

// Next-event estimation. Returns the lanes whose shadow ray carries light.
template <class F>
LM_INLINE Mask<F> aim_at_light(const SceneView& scene, const Path<F>& path, const Surface<F>& surface,
                               const Receiver<F>& receiver, const Bsdf<F>& bsdf, Uint<F> medium,
                               Mask<F> active, ShadowRay<F>& shadow) {
  const LightSample<F> light = sample_lights(scene, receiver, random(path, Dimension::kLight), active);
  active = active && max_component(light.weight) > 0.f;
  if (!any(active)) return active;

  const Response<F> response = bsdf.evaluate(light.direction);
  const Mask<F> crosses = bsdf.crosses(light.direction);
  const Vec3<F> origin = leave(scene, surface, bsdf.front != crosses, light.direction);
  const Vec3<F> span = light.end - origin;
  const F distance = length(span);
  shadow.ray = {origin, select(light.distant, kHuge, distance * (1 - 16 * kEpsilon)),
                select(light.distant || distance == 0.f, light.direction, span / distance), path.ray.time};
  shadow.light =
      path.throughput * response.value * light.weight * mis_weight(light.density, response.density);
  shadow.slot = path.slot;
  shadow.states = path.states;
  shadow.media = path.media;
  if (scene.has_media) shadow.media.cross(medium, bsdf.front, crosses);
  return active && max_component(shadow.light) > 0.f;
}

// Russian roulette: the chance that a path goes on.
template <class F>
LM_INLINE F survival_chance(const Path<F>& path) {
  // Error per ray is least for thresholds from 1/16 to 1/4, and up to twice as great at 1.
  constexpr float kFullWorth = 0.125f;
  // Refraction scales radiance by a factor that leaving undoes, which says nothing of the path's worth.
  const F worth = max_component(path.throughput) * square(path.index_ratio);
  return min(worth * (1 / kFullWorth), 1.f);
}

template <class F>
LM_INLINE Mask<F> scatter(const SceneView& scene, const Surface<F>& surface, const Receiver<F>& receiver,
                          const Bsdf<F>& bsdf, Uint<F> medium, F travelled, Mask<F> active, Path<F>& path) {
  const Vec4<F> u = random(path, Dimension::kScatter);
  const Scatter<F> next = bsdf.sample({u.x, u.y}, u.z, active);
  const Mask<F> straight = next.straight;
  active = active && ((straight && path.crossings < uint32_t{kMaxCrossings}) ||
                      (!straight && path.depth < scene.max_depth));

  const Vec3<F> direction = select(straight, path.ray.direction, normalize(next.direction));
  path.ray = {leave(scene, surface, bsdf.front != next.crosses, direction),
              select(straight, max(path.ray.reach - travelled, 0.f), kHuge), direction, path.ray.time};
  path.throughput *= next.weight;
  path.index_ratio *= next.eta;
  path.cone_width += path.cone_spread * travelled;
  path.cone_spread = max(path.cone_spread, next.spread);
  if (scene.has_media) path.media.cross(medium, bsdf.front, next.crosses);

  // Shadow rays go straight through too, so the last real scattering event still decides the weights.
  path.density = select(straight, path.density, next.density);
  path.receiver = {select(straight, path.receiver.position, receiver.position),
                   select(straight, path.receiver.normal, receiver.normal)};
  path.crossings = select(straight, path.crossings + 1u, path.crossings);
  path.depth = select(straight, path.depth, path.depth + 1u);

  const F survival = survival_chance(path);
  path.throughput = path.throughput / survival;
  return active && u.w < survival && average(path.throughput) < kHuge;
}

}  // namespace shade_detail

template <class F>
struct Shaded {
  Mask<F> goes_on;  // `path` has a new ray.
  Mask<F> lit;      // `shadow` is set.
};

// Every lane, active or not, must hold a hit from a queue of the form `form`.
template <class F>
LM_KERNEL Shaded<F> shade(const SceneView& scene, const SampleSums& film, const MaterialForm& form,
                          const Hit<F>& hit, Mask<F> active, Path<F>& path, ShadowRay<F>& shadow) {
  using namespace shade_detail;
  const Finish<F> finish = fetch<F>(scene.finishes, hit.object);
  const Surface<F> surface = surface_at(scene, path.ray, hit, form.needs_tangents, active);
  if (scene.has_media) path.throughput *= medium_transmittance(scene, path.media, hit.distance);

  const Mask<F> glows = active && finish.first_light != uint32_t{kNone};
  if (any(glows)) {
    const Uint<F> light = select(glows, finish.first_light + finish.light_stride * hit.triangle, 0u);
    collect_emission(scene, film, path, surface, light, glows);
  }

  const Mask<F> may_scatter = path.depth < scene.max_depth;
  if (!form.is_sheer) active = active && may_scatter;
  if (form.lobe_count == 0 || !any(active)) return {false, false};

  const Material<F> material = fetch<F>(scene.materials, finish.material);
  Bsdf<F> bsdf;
  make_bsdf(scene, form, finish.material, material.first_lobe, surface, -path.ray.direction, active, bsdf);
  active = active && !bsdf.is_black();

  const bool one_hemisphere = !form.transmits && form.frame_count == 1;
  const Receiver<F> receiver{surface.position, only(Mask<F>(one_hemisphere), bsdf.frames[0].z)};
  Mask<F> lit = false;
  if (form.has_spread && (scene.has_light_tree || scene.distant_chance > 0)) {
    lit = aim_at_light(scene, path, surface, receiver, bsdf, material.medium, active && may_scatter, shadow);
  }
  return {scatter(scene, surface, receiver, bsdf, material.medium, hit.distance, active, path), lit};
}

}  // namespace lambent::kernel
