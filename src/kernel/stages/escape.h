#pragma once

#include "kernel/film.h"
#include "kernel/lights/lights.h"
#include "kernel/path.h"
#include "kernel/photons/caustics.h"

namespace lambent::kernel {

namespace escape_detail {

template <class F, class Take>
LM_KERNEL void see_backgrounds(const SceneView& scene, const Path<F>& path, const Mask<F>& active,
                               Take& take) {
  // A little inside the pixel, so that rounding cannot reach the texel before.
  constexpr float kInset = 1e-3f;
  const Vec2<F> uv{(path.receiver.position.x + kInset) * scene.pixel_size.x,
                   1.f - (path.receiver.position.y + kInset) * scene.pixel_size.y};
  for (uint32_t i = 0; i < scene.backgrounds.count; ++i) {
    const Uint<F> index = scene.backgrounds.first + i;
    const Emitter<F> emitter = emitter_of<F>(scene, index + scene.distant_light_count);
    const Mask<F> seen = active && is_seen(scene, emitter, path.account);
    const Rgb<F> color = emitted(scene, index, fetch<F>(scene.lights, index), Mask<F>(true), seen,
                                 [&](uint32_t texture) { return texture_color(scene, texture, uv); });
    take(emitter, color, seen);
  }
}

// Calls take(emitter, radiance, lanes) for each thing that a ray finds beyond the scene.
template <class F, class Take>
LM_INLINE void see_surroundings(const SceneView& scene, const Path<F>& path, Mask<F> active, Take&& take) {
  const Mask<F> unscattered = path.account.has(kSeenByCamera);
  if (scene.backgrounds.count > 0) see_backgrounds(scene, path, active && unscattered, take);
  if (scene.has_backplate) active = active && !unscattered;
  const Mask<F> sharp = path.density == kHuge;
  const Uint<F> row = light_cell(scene, path.receiver, active && !sharp).row;
  const SourceOdds<F> odds(scene, path.receiver, row);
  for (uint32_t i = 0; i < scene.distant_light_count; ++i) {
    const DistantLight& light = scene.distant_lights[i];
    const Emitter<F> emitter = emitter_of<F>(scene, i);
    Mask<F> seen = active && is_seen(scene, emitter, path.account);
    if (light.is_only_aimed_at) seen = seen && sharp;
    if (!any(seen)) continue;
    const Response<F> sky =
        is_one_color(scene, light) && chance_of(scene, light) == 0
            ? Response<F>{as<F>(read_texel<float>(scene, scene.textures[light.texture], 0u) * light.emission),
                          0.f}
            : look_at_distant_light(scene, light, select(sharp, path.ray.origin, path.receiver.position),
                                    path.ray.direction,
                                    any(seen && !sharp) ? map_steering<F>(scene, i, row) : Steering<F>());
    const F rival = sky.density * odds.of_distant(scene, i);
    F weight = finding_weight(scene, path, rival);
    if (scene.caustics != nullptr)
      weight *=
          share_of_found_light<F>(scene, path, i, path.ray.origin, seen && max_component(sky.value) > 0.f);
    take(emitter, sky.value * weight, seen);
  }
}

}  // namespace escape_detail

// Ends paths that have left the scene, with the light of the environment.
template <class F>
LM_KERNEL void escape(const SceneView& scene, const SampleSums& film, const Path<F>& path, Mask<F> active) {
  const Rgb<F>& throughput = path.throughput;
  if (scene.sweep.unit_backdrop) {
    add_light<F>(scene, film, path.account, {scene.sweep.backdrop_class, 0u, 0u, 0u}, throughput, active);
  }
  if (scene.transparent) {
    const Mask<F> unscattered = active && path.account.has(kSeenByCamera);
    add_transparency(scene, film, path.account.slot, average(throughput), unscattered);
    active = active && !unscattered;
  }
  escape_detail::see_surroundings(
      scene, path, active, [&](const Emitter<F>& emitter, const Rgb<F>& radiance, Mask<F> seen) {
        if (scene.sweep.unit_backdrop) seen = seen && emitter.terminal_class != scene.sweep.backdrop_class;
        add_light(scene, film, path.account, emitter, throughput * radiance, seen);
      });
}

// Notes what a camera's ray would see if nothing were in its way.
template <class F>
LM_APART void collect_plate(const SceneView& scene, const SampleSums& film, const Path<F>& path,
                            const Mask<F>& active) {
  escape_detail::see_surroundings(
      scene, path, active, [&](const Emitter<F>& /*emitter*/, const Rgb<F>& radiance, const Mask<F>& seen) {
        add_to_catcher<F>(scene, film, path.account.slot, uint32_t{kPlateLight}, radiance, seen);
      });
}

}  // namespace lambent::kernel
