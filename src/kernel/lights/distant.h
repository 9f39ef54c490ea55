#pragma once

// Lights at infinity: environment maps, and discs such as the sun.

#include "kernel/lights/local.h"
#include "kernel/lights/projection.h"
#include "kernel/lobes/lobe.h"

namespace lambent::kernel {

namespace distant_detail {

// `local` is the direction in the map's frame, and `at` its place in the map.
template <class F>
LM_INLINE Response<F> map_at(const SceneView& scene, const DistantLight& light, const Vec3<F>& local,
                             const GridPoint<F>& at) {
  const F sine = sqrt(max(local.x * local.x + local.z * local.z, 1e-14f));
  return {read_image(scene, scene.textures[light.texture], at.point) * as<F>(light.emission),
          at.density / (2 * kPi * kPi * sine)};
}

template <class F>
LM_KERNEL LightSample<F> from_map(const SceneView& scene, const DistantLight& light, const Vec3<F>& from,
                                  const Vec2<F>& u, Steering<F>& steering) {
  const GridPoint<F> at = sample_grid(scene, scene.textures[light.texture].grid, u, steering);
  const Vec3<F> local = direction_from_latlong(at.point);
  Response<F> seen = map_at(scene, light, local, at);
  Vec3<F> direction = light.axes<F>().to_world(local);
  if (light.is_projected()) {
    const Parallax<F> moved = parallax(light, from, direction, true);
    direction = moved.from_point;
    seen.density *= moved.stretch;
  }
  return {direction, seen.value * ratio_or_zero(1.f, seen.density),
          light.is_only_aimed_at ? F(kHuge) : seen.density, local, true};
}

}  // namespace distant_detail

template <class F>
LM_INLINE LightSample<F> sample_distant_light(const SceneView& scene, const DistantLight& light,
                                              const Vec3<F>& from, const Vec2<F>& u, Steering<F>& steering) {
  using namespace distant_detail;
  if (light.texture != kNone) return from_map(scene, light, from, u, steering);
  const Vec3<F> direction = light.axes<F>().to_world(sample_cap(u, light.cap_height));
  if (light.cap_height == 0) return {direction, as<F>(light.emission), kHuge, direction, true};
  const float solid_angle = 2 * kPi * light.cap_height;
  return {direction, as<F>(light.emission * solid_angle), 1 / solid_angle, direction, true};
}

template <class F>
LM_INLINE LightSample<F> sample_distant_light(const SceneView& scene, const DistantLight& light,
                                              const Vec3<F>& from, const Vec2<F>& u) {
  Steering<F> none;
  return sample_distant_light(scene, light, from, u, none);
}

LM_INLINE bool is_one_color(const SceneView& scene, const DistantLight& light) {
  return light.texture != kNone &&
         scene.textures[light.texture].width * scene.textures[light.texture].height == 1;
}

// The radiance that comes to `from` from `direction`, and the density with which that direction is sampled.
template <class F>
LM_KERNEL Response<F> look_at_distant_light(const SceneView& scene, const DistantLight& light,
                                            const Vec3<F>& from, const Vec3<F>& direction,
                                            const Steering<F>& steering = {}) {
  using namespace distant_detail;
  if (light.texture == kNone) {
    const Mask<F> inside = length_squared(direction - as<F>(light.frame.z)) < 2 * light.cap_height;
    return {only(inside, as<F>(light.emission)), select(inside, 1.f / F(2 * kPi * light.cap_height), 0.f)};
  }
  Parallax<F> moved{direction, direction, 1.f};
  if (light.is_projected()) moved = parallax(light, from, direction, false);
  const Vec3<F> local = light.axes<F>().to_local(moved.from_probe);
  const Vec2<F> point = latlong_from_direction(local);
  return map_at<F>(
      scene, light, local,
      {point, grid_density(scene, scene.textures[light.texture].grid, point, steering) * moved.stretch});
}

}  // namespace lambent::kernel
