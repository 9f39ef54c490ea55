#pragma once

// Lights at infinity: environment maps, and discs such as the sun.

#include "kernel/lights/local.h"
#include "kernel/lobes/lobe.h"

namespace lambent::kernel {

namespace distant_detail {

template <class F>
LM_INLINE Frame<F> frame_of(const DistantLight& light) {
  return {as<F>(light.frame.x), as<F>(light.frame.y), as<F>(light.frame.z)};
}

// `local` is the direction in the map's frame, and `point` its place in the map.
template <class F>
LM_INLINE Response<F> map_at(const SceneView& scene, const DistantLight& light, const Vec3<F>& local,
                             const Vec2<F>& point, Uint<F> cell) {
  const F sine = sqrt(max(local.x * local.x + local.z * local.z, 1e-14f));
  return {read_image(scene, scene.textures[light.texture], point) * as<F>(light.emission),
          gather(scene.environment_densities + light.first_density, cell) / (2 * kPi * kPi * sine)};
}

// Halves a cell each way until it is one of the finest, stretching `u` as it goes, which keeps the
// samples stratified (Clarberg et al. 2005, "Wavelet importance sampling"). A split holds the chance
// of the left half, then those of the upper quarter within the left half and within the right.
template <class F>
LM_KERNEL LightSample<F> from_map(const SceneView& scene, const DistantLight& light, Vec2<F> u) {
  Uint<F> x = 0u, y = 0u;
  const Vec4f* splits = scene.environment_splits + light.first_split;
  for (uint32_t level = 0; level < light.levels; ++level) {
    const uint32_t columns = 1u << level;
    const Vec4<F> split = fetch<F>(splits, y * columns + x);
    const Mask<F> left = choose_first(split.x, u.x);
    const Mask<F> upper = choose_first(select(left, split.y, split.z), u.y);
    x = select(left, x + x, x + x + 1u);
    y = select(upper, y + y, y + y + 1u);
    splits += max(columns * columns / 2, 1u);
  }
  const uint32_t columns = 1u << light.levels;
  const float cell = 1 / to_float(columns);
  const Vec2<F> point{(to_float(x) + u.x) * cell, (to_float(y) + u.y) * (2 * cell)};
  const Vec3<F> local = direction_from_latlong(point);
  const Response<F> seen = map_at(scene, light, local, point, y * columns + x);
  return {frame_of<F>(light).to_world(local), seen.value * ratio_or_zero(1.f, seen.density), seen.density,
          local, true};
}

}  // namespace distant_detail

template <class F>
LM_INLINE LightSample<F> sample_distant_light(const SceneView& scene, const DistantLight& light,
                                              const Vec2<F>& u) {
  using namespace distant_detail;
  if (light.texture != kNone) return from_map(scene, light, u);
  const Vec3<F> direction = frame_of<F>(light).to_world(sample_cap(u, light.cap_height));
  if (light.cap_height == 0) return {direction, as<F>(light.emission), kHuge, direction, true};
  const float solid_angle = 2 * kPi * light.cap_height;
  return {direction, as<F>(light.emission * solid_angle), 1 / solid_angle, direction, true};
}

// The radiance that comes from `direction`, and the density with which that direction is sampled.
template <class F>
LM_KERNEL Response<F> look_at_distant_light(const SceneView& scene, const DistantLight& light,
                                            const Vec3<F>& direction) {
  using namespace distant_detail;
  if (light.texture == kNone) {
    const Mask<F> inside = length_squared(direction - as<F>(light.frame.z)) < 2 * light.cap_height;
    return {only(inside, as<F>(light.emission)), select(inside, 1.f / F(2 * kPi * light.cap_height), 0.f)};
  }
  const Vec3<F> local = frame_of<F>(light).to_local(direction);
  const Vec2<F> point = latlong_from_direction(local);
  const uint32_t columns = 1u << light.levels;
  const Uint<F> x = to_uint(clamp(point.x, 0.f, kBelowOne) * to_float(columns));
  const Uint<F> y = to_uint(clamp(point.y, 0.f, kBelowOne) * to_float(columns / 2));
  return map_at(scene, light, local, point, y * columns + x);
}

}  // namespace lambent::kernel
