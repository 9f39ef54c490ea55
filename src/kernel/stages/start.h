#pragma once

#include "kernel/camera.h"
#include "kernel/motion.h"
#include "kernel/stages/escape.h"

namespace lambent::kernel {

// The path of one sample of the pixel (x, y) of the whole image. Lanes that the camera cannot see leave
// `active`.
template <class F>
LM_KERNEL Path<F> camera_path(const SceneView& scene, Uint<F> x, Uint<F> y, Uint<F> sample, Mask<F>& active) {
  Path<F> path{};
  path.seed = hash(hash((x | (y << 16)) ^ hash(scene.seed)) + (sample >> kSobolBits));
  path.index_and_branch = reverse_bits(sample & 0xffffu);

  Vec2<F> point{to_float(x) + 0.5f, to_float(y) + 0.5f};
  Vec4<F> u{0.5f, 0.5f, 0.5f, 0.5f};
  if (!scene.centres_samples || scene.camera.aperture_radius > 0) u = random(path, Dimension::kFilmAndLens);
  if (!scene.centres_samples) {
    point = {to_float(x) + (0.5f + sample_filter(scene.filter_offsets, u.x)),
             to_float(y) + (0.5f + sample_filter(scene.filter_offsets, u.y))};
  }
  const F time = scene.has_motion || scene.camera.pose_spans > 0 ? random(path, Dimension::kTime).x : F(0.f);
  path.ray = camera_ray<F>(scene.camera, point, {u.z, u.w}, time, active);
  if (scene.camera.pose_spans > 0) path.ray = with_camera_motion(scene, path.ray);
  path.receiver.position = {to_float(x), to_float(y), 0.f};

  path.throughput = all_three(F(1.f));
  path.density = kHuge;
  path.worth_scale = 1.f;
  path.media = {scene.camera.inner_media, scene.camera.outer_media};
  const bool parallel = scene.camera.projection == Projection::kOrthographic;
  path.cone_width = parallel ? scene.camera.scale.y : 0.f;
  path.cone_spread = parallel ? 0.f : scene.camera.scale.y;
  return path;
}

// Starts a sample whose sum is in `slot`.
template <class F>
LM_INLINE Path<F> start_path(const SceneView& scene, const SampleSums& film, Uint<F> x, Uint<F> y,
                             Uint<F> sample, Uint<F> slot, Mask<F>& active) {
  const Mask<F> wanted = active;
  Path<F> path = camera_path<F>(scene, x, y, sample, active);
  const uint32_t states = scene.sweep.start_states;
  path.account = {slot, uint32_t{kSeenByCamera}, {states, states, states}};
  if (scene.transparent) add_transparency(scene, film, slot, F(1.f), wanted && !active);
  if (scene.composites && scene.sweep.is_beauty) collect_plate(scene, film, path, active);
  return path;
}

}  // namespace lambent::kernel
