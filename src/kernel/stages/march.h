#pragma once

// What happens to a traced ray on its way through a medium. It comes between tracing and `route`.

#include "kernel/media/flight.h"
#include "kernel/stages/subsurface.h"

namespace lambent::kernel {

// Dims the path and collects the glow of its medium. Where it scatters there, `hit` becomes that event.
// Returns the lanes that still carry light.
template <class F>
LM_CALL Mask<F> march(const SceneView& scene, const SampleSums& film, Path<F>& path, Hit<F>& hit,
                      const Mask<F>& active) {
  const Uint<F> index = select(active, path.media.current(), 0u);
  const Mask<F> inside = index != 0u;
  if (!any(inside)) return active;
  Medium<F> medium = fetch<F>(scene.media, index, true);
  const Mask<F> walks = inside && path.media.is_under_surface();
  if (any(walks)) fit_to_walk(path, walks, medium);

  const Mask<F> may_scatter = inside && !Mask<F>(scene.is_whitted) &&
                              max_component(medium.scattering) > 0.f &&
                              (walks || path.depth < scene.max_depth);
  Vec4<F> u{0.f, 0.f, 0.f, 0.f};
  if (any(may_scatter || medium.volume != uint32_t{kNone})) u = random(path, Dimension::kFlight);
  const Mask<F> met = hit.object != uint32_t{kNone};
  const Flight<F> flight =
      fly<F>(scene, medium, index, path.ray, path.throughput, select(met, hit.distance, path.ray.reach),
             {u.x, u.y}, hash(bits_of(u.z)) + bits_of(u.w), may_scatter, inside);
  if (scene.has_glow) {
    const Emitter<F> emitter = emitter_of<F>(scene, medium.light);
    add_light(scene, film, path.account, emitter, path.throughput * flight.glow, inside);
  }
  path.throughput *= flight.weight;

  hit.u = select(flight.scatters, 0.f, hit.u);
  Mask<F> stays_inside = flight.scatters;
  hit.distance = select(flight.scatters, flight.distance, hit.distance);
  if (any(walks && !flight.scatters))
    stays_inside = stays_inside || stays_under(scene, medium, walks && !flight.scatters, path, hit);
  hit.object = select(stays_inside, medium.object, hit.object);
  return active && max_component(path.throughput) > 0.f;
}

// A point in a medium as a surface that faces the ray.
template <class F>
LM_INLINE Surface<F> point_in_medium(const Ray<F>& ray, F distance) {
  const Vec3<F> zero{0.f, 0.f, 0.f};
  return {ray.origin + ray.direction * distance,
          -ray.direction,
          -ray.direction,
          zero,
          zero,
          {0.f, 0.f},
          0.f,
          zero};
}

}  // namespace lambent::kernel
