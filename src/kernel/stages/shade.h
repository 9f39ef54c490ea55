#pragma once

// The path tracer's work at a surface: collect its emission, aim a shadow ray at a light, scatter.

#include "kernel/stages/arrive.h"
#include "kernel/stages/scatter.h"

namespace lambent::kernel {

template <class F>
struct Shaded {
  Mask<F> goes_on;  // `path` has a new ray.
  Mask<F> lit;      // `shadow` is set.
};

// Every lane, active or not, must hold a hit from a queue of the form `form`.
template <class F>
LM_KERNEL Shaded<F> shade(const SceneView& scene, const SampleSums& film, const MaterialForm& form,
                          const Hit<F>& hit, Mask<F> active, Path<F>& path, ShadowRay<F>& shadow) {
  const Finish<F> finish = fetch<F>(scene.finishes, hit.object);
  PathVertex<F> vertex;
  const Mask<F> hole = arrive(scene, film, hit, finish, form.needs_tangents, active, path, vertex);
  const Mask<F> scatters = may_scatter(scene, path, vertex);
  if (!form.is_sheer) active = active && scatters;
  if (form.lobe_count == 0 || !any(active)) return {false, false};

  open_material(scene, film, form, finish.material, path, hole, active, vertex);
  for (uint32_t i = 0; i < scene.ambient_lights.count; ++i)
    collect_ambient(scene, film, path, vertex, scene.ambient_lights.first + i, active && scatters);
  active = active && !vertex.bsdf.is_black();

  Mask<F> lit = false;
  if (form.has_spread && !scene.skips_next_event && (scene.has_light_tree || scene.distant_irradiance > 0)) {
    lit = active && scatters && !vertex.already_lit;
    const LightSample<F> light = sample_lights(scene, vertex.receiver, random(path, Dimension::kLight), lit);
    lit = aim_at_light(scene, path, vertex, light, lit, shadow);
  }
  return {scatter(scene, vertex, hit.distance, active, path), lit};
}

}  // namespace lambent::kernel
