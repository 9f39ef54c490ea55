#pragma once

// The path tracer's work at a surface: collect its emission, aim a shadow ray at a light, scatter.

#include "kernel/stages/arrive.h"
#include "kernel/stages/cast.h"
#include "kernel/stages/extracted.h"
#include "kernel/stages/gather.h"
#include "kernel/stages/march.h"
#include "kernel/stages/next_event.h"
#include "kernel/stages/scatter.h"

namespace lambent::kernel {

template <class F>
struct Shaded {
  Mask<F> goes_on;                      // `path` has a new ray.
  Mask<F> lit;                          // `shadow` is set.
  Uint<F> guide_bin = uint32_t{kNone};  // Of the new ray, if a guide can learn from it.
};

// In place of a tracer, for a scene with no extracted lights.
struct NoTracer {};

struct NoWitness {
  template <class... Anything>
  LM_INLINE void after_emission(const Anything&... /*unused*/) const {}
  template <class... Anything>
  LM_INLINE void after_scattering(const Anything&... /*unused*/) const {}
};

// Every lane, active or not, must hold a hit from a queue of the form `form`. Extracted lights have many
// shadow rays to a hit, so those are cast here and now, with `tracer`. `witness` may change where light
// is summed.
template <class F, class Tracer, class Witness = NoWitness>
LM_KERNEL Shaded<F> shade(const SceneView& scene, const SampleSums& film, const MaterialForm& form,
                          const Hit<F>& hit, Mask<F> active, Path<F>& path, ShadowRay<F>& shadow,
                          Tracer& tracer, Witness&& witness = {}) {
  if (form.is_walk) return {walk_on(scene, hit, active, path), false};
  const Finish<F> finish = fetch<F>(scene.finishes, hit.object);
  PathVertex<F> vertex;
  vertex.object = hit.object;
  vertex.surface = form.is_volume ? point_in_medium(path.ray, hit.distance)
                                  : surface_at(scene, path.ray, hit, form.needs_tangents, active);
  const Mask<F> hole = arrive(scene, film, hit, finish, active, path, vertex);
  witness.after_emission(vertex, path);
  Mask<F> scatters = may_scatter(scene, path, vertex);
  if (!form.is_sheer) active = active && scatters;
  if (form.lobe_count == 0 || !any(active)) return {false, false};

  open_material(scene, film, form, finish.material, path, hole, active, vertex);
  if (form.has_subsurface) path.media.leave(path.media.inner & 0xffffu, vertex.bsdf.emerges);
  scatters = scatters && !vertex.gives_way;
  for (uint32_t i = 0; i < scene.ambient_lights.count; ++i)
    collect_ambient(scene, film, path, vertex, scene.ambient_lights.first + i, active && scatters);
  active = active && !vertex.bsdf.is_black();
  Gathered<F> gathered;
  if (gathers(scene)) active = gather_at(scene, film, path, hit.distance, active, vertex, gathered);

  // Where the next ray is the last, it only makes up for the light sample, and has nothing to learn: it gets
  // the spare cell, which stays even.
  vertex.has_cell =
      form.follows_guide && scene.guide.cell_count > 0 && any(active && path.depth + 1u < scene.max_depth);
  if (vertex.has_cell) {
    const Vec3<F>& normal = vertex.bsdf.frames[0].z;
    vertex.bsdf.guide = {
        scene.guide.splits, scene.guide.densities,
        select(path.depth + 1u < scene.max_depth, guide_cell(scene.guide, vertex.surface.position, normal),
               scene.guide.cell_count),
        frame_around(normal)};
  }

  if constexpr (!std::is_same_v<Tracer, NoTracer>) {
    if (scene.has_extracted_lights && form.has_spread) {
      gather_extracted_lights(
          scene, path, vertex, active && scatters && !vertex.already_lit,
          [&](const LightSample<F>& /*light*/, const ShadowRay<F>& ray, const Mask<F>& aimed)
              __attribute__((always_inline)) { cast(scene, film, tracer, ray, aimed); });
    }
  }

  Mask<F> lit = false;
  if (form.has_spread && !scene.skips_next_event && (scene.has_light_tree || scene.distant_irradiance > 0)) {
    lit = aim_at_any_light(scene, path, vertex, active && scatters && !vertex.already_lit, shadow);
  }
  if (scene.caustics != nullptr && form.has_spread)
    merge_with_photons(scene, film, path, vertex, active && scatters);
  Shaded<F> shaded{false, lit};
  if (gathers(scene) && !leave_to_cache(scene, gathered, vertex.bsdf, active)) return shaded;
  shaded.goes_on = scatter(scene, vertex, hit.distance, active, path, shaded.guide_bin);
  if (gathers(scene)) shaded.goes_on = limit_bounces(scene, gathered, shaded.goes_on, path);
  witness.after_scattering(scene, vertex, shaded, path, shadow);
  return shaded;
}

}  // namespace lambent::kernel
