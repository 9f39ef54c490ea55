#pragma once

#include "kernel/film.h"
#include "kernel/lights/distant.h"

namespace lambent::kernel {

// Ends paths that have left the scene, with the light of the environment.
template <class F>
LM_KERNEL void escape(const SceneView& scene, const SampleSums& film, const Path<F>& path, Mask<F> active) {
  if (scene.transparent) {
    const Mask<F> unscattered = active && path.depth == 0u;
    add_transparency(film, path.slot, average(path.throughput), unscattered);
    active = active && !unscattered;
  }
  Rgb<F> throughput = path.throughput;
  if (scene.has_media) throughput *= medium_transmittance(scene, path.media, F(kHuge));
  for (uint32_t i = 0; i < scene.distant_light_count && any(active); ++i) {
    const DistantLight& light = scene.distant_lights[i];
    const Response<F> seen = look_at_distant_light(scene, light, path.ray.direction);
    const F weight = mis_weight(path.density, seen.density * (light.chance * scene.distant_chance));
    add_light(film, path.slot, path.states, throughput * seen.value * weight, active);
  }
}

}  // namespace lambent::kernel
