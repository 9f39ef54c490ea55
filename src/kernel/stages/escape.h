#pragma once

#include "kernel/film.h"
#include "kernel/lights/lights.h"
#include "kernel/path.h"

namespace lambent::kernel {

template <class F>
LM_KERNEL void collect_background(const SceneView& scene, const SampleSums& film, const Path<F>& path,
                                  const Rgb<F>& throughput, const Mask<F>& active) {
  // A little inside the pixel, so that rounding cannot reach the texel before.
  constexpr float kInset = 1e-3f;
  const Vec2<F> uv{(path.receiver.position.x + kInset) * scene.pixel_size.x,
                   1.f - (path.receiver.position.y + kInset) * scene.pixel_size.y};
  for (uint32_t i = 0; i < scene.backgrounds.count; ++i) {
    const Uint<F> index = scene.backgrounds.first + i;
    const Emitter<F> emitter = emitter_of<F>(scene, index + scene.distant_light_count);
    Mask<F> seen = active && is_seen(scene, emitter, path.account);
    if (scene.sweep.unit_backdrop) seen = seen && emitter.terminal_class != scene.sweep.backdrop_class;
    const Rgb<F> color = emitted(scene, index, fetch<F>(scene.lights, index), Mask<F>(true), seen,
                                 [&](uint32_t texture) { return texture_color(scene, texture, uv); });
    add_light(scene, film, path.account, emitter, throughput * color, seen);
  }
}

// Ends paths that have left the scene, with the light of the environment.
template <class F>
LM_KERNEL void escape(const SceneView& scene, const SampleSums& film, const Path<F>& path, Mask<F> active) {
  Rgb<F> throughput = path.throughput;
  if (scene.has_media) throughput *= medium_transmittance(scene, path.media, F(kHuge));
  if (scene.sweep.unit_backdrop) {
    add_light<F>(scene, film, path.account, {scene.sweep.backdrop_class, 0u, 0u, 0u}, throughput, active);
  }
  if (scene.transparent) {
    const Mask<F> unscattered = active && path.account.has(kSeenByCamera);
    add_transparency(scene, film, path.account.slot, average(throughput), unscattered);
    active = active && !unscattered;
  }
  if (scene.backgrounds.count > 0)
    collect_background(scene, film, path, throughput, active && path.account.has(kSeenByCamera));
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
