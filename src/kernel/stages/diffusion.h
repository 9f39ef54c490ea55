#pragma once

// Subsurface scattering by a profile. In place of a walk, one probe ray looks for the exit (King et al. 2013,
// "BSSRDF importance sampling"). It passes the entry at a distance that the profile draws, along one of the
// six axes there, and may end wherever it leaves the material. So a convex object gives each probe one exit.
//
// Meanwhile Path::receiver holds the entry and its outward normal. A ray with no reach is not yet aimed.

#include "kernel/diffusion_profile.h"
#include "kernel/path.h"
#include "kernel/surface.h"

namespace lambent::kernel {

// Of a probe that heads outwards, and of one along each other axis.
inline constexpr float kOutwardChance = 0.5f, kSideChance = 0.1f;

// For the lanes whose ray has just set out against the normal. The profile's shares add up to 1.
template <class F>
LM_INLINE void begin_diffusion(const Rgb<F>& color, const Mask<F>& lanes, Path<F>& path) {
  path.throughput = select(lanes, path.throughput * color, path.throughput);
  path.receiver.normal = select(lanes, -path.ray.direction, path.receiver.normal);
  path.ray.reach = select(lanes, 0.f, path.ray.reach);
}

// Aims the probes that are new, and takes the others `distance` on.
template <class F>
LM_CALL void advance_probe(const SceneView& scene, Uint<F> first_row, F distance, const Vec4<F>& u,
                           const Mask<F>& lanes, Path<F>& path) {
  const DiffusionProfile<F> profile(scene.albedos, first_row);
  const Frame<F> entry = frame_around(path.receiver.normal);
  const F side = (u.z - kOutwardChance) * (1 / kSideChance);
  const Vec3<F> axis = select(side < 1.f, entry.z, select(side < 3.f, entry.x, entry.y)) *
                       select(side < 0.f || (side >= 1.f && side < 2.f) || side >= 4.f, F(1.f), F(-1.f));
  const F radius = profile.sample(u.x);
  const F half = safe_sqrt(square(profile.farthest) - radius * radius);
  const Vec2<F> aside = unit_circle(u.y) * radius;
  const Vec3<F> start = path.receiver.position + frame_around(axis).to_world({aside.x, aside.y, -half});

  Ray<F>& ray = path.ray;
  const Mask<F> is_new = lanes && ray.reach == 0.f;
  ray.origin = select(is_new, start, select(lanes, ray.origin + ray.direction * distance, ray.origin));
  ray.direction = select(is_new, axis, ray.direction);
  ray.reach = select(lanes, max(select(is_new, 2.f * half, ray.reach - distance), kTiny), ray.reach);
}

// For probes that have hit their own material: decides which come out there, and weighs them all.
template <class F>
LM_CALL Mask<F> probe_emerges(const SceneView& scene, Uint<F> first_row, Hit<F> hit, const Mask<F>& lanes,
                              Path<F>& path) {
  hit.object = select(lanes, hit.object, 0u);
  const Surface<F> exit = surface_at(scene, path.ray, hit, false, lanes);
  const DiffusionProfile<F> profile(scene.albedos, first_row);
  const Frame<F> entry = frame_around(path.receiver.normal);
  const Vec3<F> offset = entry.to_local(exit.position - path.receiver.position);
  const Vec3<F> normal = entry.to_local(exit.normal), squares = offset * offset;
  F density = 0.f;
  for (int axis = 0; axis < 3; ++axis) {
    const F chance = select(Mask<F>(axis == 2) && normal.z > 0.f, F(kOutwardChance), F(kSideChance));
    const F radius = sqrt(squares[(axis + 1) % 3] + squares[(axis + 2) % 3]);
    density += chance * abs(normal[axis]) * average(profile.at(radius));
  }
  const Rgb<F> weight =
      only(dot(path.ray.direction, exit.normal) > 0.f && density > 0.f, profile.at(length(offset)) / density);
  // Some go on even from a good exit, since there may be others.
  const F chance = min(2.f * max_component(weight), 0.875f);
  const Mask<F> emerges = lanes && one_random(path, Dimension::kFlight) < chance;
  path.throughput *= select(emerges, weight / chance, all_three(select(lanes, 1.f / (1.f - chance), 1.f)));
  return emerges;
}

}  // namespace lambent::kernel
