#pragma once

#include "kernel/film.h"
#include "kernel/lights/lights.h"
#include "kernel/path.h"

namespace lambent::kernel {

// Ends paths that have left the scene, with the light of the environment.
template <class F>
LM_KERNEL void escape(const SceneView& scene, const SampleSums& film, const Path<F>& path, Mask<F> active) {
  Rgb<F> throughput = path.throughput;
  if (scene.has_media) throughput *= medium_transmittance(scene, path.media, F(kHuge));
  if (scene.sweep.unit_backdrop) {
    add_light<F>(scene, film, path.account, {scene.sweep.backdrop_class, 0u, 0u, 0u}, throughput, active);
  }
  if (scene.transparent) {
    const Mask<F> unscattered = active && path.depth == 0u;
    add_transparency(scene, film, path.account.slot, average(throughput), unscattered);
    active = active && !unscattered;
  }
  for (uint32_t i = 0; i < scene.distant_light_count && any(active); ++i) {
    const DistantLight& light = scene.distant_lights[i];
    const Emitter<F> emitter = emitter_of<F>(scene, i);
    Mask<F> seen = active && is_seen(scene, emitter, path.account);
    if (scene.sweep.unit_backdrop) seen = seen && emitter.terminal_class != scene.sweep.backdrop_class;
    const Response<F> sky = look_at_distant_light(scene, light, path.ray.direction);
    const F rival = sky.density * (chance_of(scene, light) * distant_chance(scene, path.receiver));
    add_light(scene, film, path.account, emitter, throughput * sky.value * finding_weight(scene, path, rival),
              seen);
  }
}

}  // namespace lambent::kernel
