#pragma once

// The rays on which photons leave the lights, and their densities.

#include "kernel/lights/lights.h"
#include "kernel/types/emission.h"

namespace lambent::kernel {

// How likely a ray is to be a photon's first, beside how easily a path from the camera finds its light.
template <class F>
struct LaunchOdds {
  F density;  // That of its light and direction or, for a distant light, of its place across that direction.
  F extent;   // The area that the light shows or, if distant, its solid angle. 0 if no ray can find it.
  F share;    // Stands for the chance that a path aims at this light.
};

template <class F>
struct Launch {
  Vec3<F> origin, direction;
  Rgb<F> power;  // Not yet divided by odds.density.
  LaunchOdds<F> odds;
};

namespace launch_detail {

// Of a sky's photons. Its own sampler may leave out what is dimmer than its mean.
inline constexpr float kEvenShare = 0.2f;

LM_INLINE float share_of_target(const Emission& emission, uint32_t i) {
  return emission.target_shares[i] - (i > 0 ? emission.target_shares[i - 1] : 0);
}

// Finds the densest of the targets that hold a ray.
template <class F>
struct DensestTarget {
  F density = 0.f;
  Uint<F> index = uint32_t{kNone};

  LM_INLINE void offer(uint32_t target, F its_density) {
    index = select(its_density > density, target, index);
    density = max(its_density, density);
  }
  // 0 for a ray that was drawn for another target. `chosen` is kNone for one that was not drawn.
  LM_INLINE F density_for(Uint<F> chosen) const {
    return select(chosen == index || chosen == uint32_t{kNone}, density, 0.f);
  }
};

template <class F>
struct Cone {
  Vec3<F> axis;
  F height;  // As sample_cap takes it; 0 from inside the target.
};

template <class F>
LM_INLINE Cone<F> cone_to(const Vec3<F>& centre, F radius, const Vec3<F>& from) {
  const F inverse = 1.f / max(length_squared(centre - from), kTiny);
  const F sin2 = radius * radius * inverse;
  return {(centre - from) * sqrt(inverse), select(sin2 < 0.99f, sin2 / (1.f + safe_sqrt(1.f - sin2)), 0.f)};
}

// The height of the cap in which a point or a spot shines.
template <class F>
LM_INLINE F beam_height(LightKind kind, const Light<F>& light) {
  if (kind == LightKind::kPoint) return 2.f;
  const Vec3<F>& fade = light.shape.x;
  return max(select(fade.z > 0.f, 1.f - fade.x, 2.f * square(unit_circle(fade.x * (0.25f * kInvPi)).y)),
             1e-9f);
}

template <class F>
LM_INLINE Mask<F> shines_both_ways(const Light<F>& light) {
  return (light.flags & uint32_t{kShinesBothWays}) != 0u;
}

template <class F>
struct Patch {
  Vec3<F> normal;
  F area;  // One over the density of its point.
};

template <class F>
LM_KERNEL Patch<F> patch_at(LightKind kind, const Light<F>& light, const Vec3<F>& position) {
  using namespace local_detail;
  const Affine<F>& shape = light.shape;
  if (kind <= LightKind::kSpot) return {shape.z, 0.f};
  if (kind < LightKind::kSphere) return {shape.z, flat_area(kind, shape)};
  const Vec3<F> element =
      ellipsoid_element(shape, normalize_or(inverse<F>(shape).vector(position - shape.origin), shape.z));
  const F stretch = length(element);
  return {element / select((light.flags & uint32_t{kShinesInwards}) != 0u, -stretch, stretch),
          4 * kPi * stretch};
}

// A ray counts as inside the target `chosen`, which it was drawn for, however it was rounded.
template <class F>
LM_KERNEL LaunchOdds<F> local_odds(const Emission& emission, LightKind kind, const Light<F>& light,
                                   const PhotonSource<F>& source, const Vec3<F>& position,
                                   const Vec3<F>& direction, Uint<F> chosen) {
  const Patch<F> patch = patch_at(kind, light, position);
  const F cosine = abs(dot(direction, patch.normal));
  const F unaimed = kind <= LightKind::kSpot
                        ? (0.5f * kInvPi) / beam_height(kind, light)
                        : cosine * select(shines_both_ways(light), F(0.5f), F(1.f)) * kInvPi;
  DensestTarget<F> densest;
  for (uint32_t i = 0; i < emission.target_count; ++i) {
    const Vec4f& target = emission.targets[i];
    const Cone<F> cone = cone_to<F>(as<F>(target.xyz()), target.w, position);
    const Mask<F> within = length_squared(direction - cone.axis) < 2.f * cone.height || chosen == i;
    densest.offer(i,
                  share_of_target(emission, i) *
                      select(cone.height > 0.f, select(within, (0.5f * kInvPi) / cone.height, 0.f), unaimed));
  }
  return {source.chance * densest.density_for(chosen),
          select((light.flags & uint32_t{kHasNoBody}) != 0u, 0.f, patch.area * cosine), source.share};
}

LM_INLINE DistantLight at_infinity(DistantLight light) {
  light.shell.radius = 0;
  return light;
}

}  // namespace launch_detail

// What a photon sets out from, and towards.
template <class F>
struct Aim {
  Uint<F> light, target;
  Vec2<F> u;  // Places its ray in the target.
};

// The golden lattice of the job's paths, shifted at random, is cut into a strip for each lamp and target.
// However narrow, a strip is such a lattice again, and makes a sunflower's pattern in its target. `u` is the
// path's own random point, which chooses among a lamp's lights and, without a lattice, does all.
template <class F>
LM_INLINE Aim<F> aim_photon(const PhotonJob& job, Uint<F> number, const Vec4<F>& u) {
  const Emission& emission = job.emission;
  const auto light_at = [&](F at) {
    return choose_by_shares(emission.light_shares, {0, emission.light_count}, at).light;
  };
  const auto target_at = [&](F at) {
    return choose_by_shares(emission.target_shares.data(), {0, emission.target_count}, at);
  };
  if (job.lattice_size == 0) return {light_at(u.w), target_at(u.z).light, {u.x, u.y}};

  // In fixed point, which wraps around.
  const uint64_t step = (uint64_t{1} << 48) / job.lattice_size;
  const Uint<F> along =
      number * static_cast<uint32_t>(step >> 16) + hash(job.seed + 1) +
      to_uint(to_float(number) * (to_float(static_cast<uint32_t>(step & 0xffff)) * 0x1p-16f));
  const Uint<F> around = number * 0x9e3779b9u + hash(job.seed + 2);
  const F coarse = to_float(along >> 8) * 0x1p-24f, fine = to_float(along & 255u) * 0x1p-32f;
  const PhotonSource<F> source = fetch<F>(emission.sources, light_at(coarse), true);
  const F in_lamp = min((coarse - source.lamp_start + fine) / source.lamp_chance, kBelowOne);
  const LightChoice<F> target = target_at(in_lamp);
  const F in_target = (gather(emission.target_shares.data(), target.light) - in_lamp) / target.chance;
  return {light_at(source.lamp_start + floor(u.w * source.lamp_chance * 0x1p24f) * 0x1p-24f),
          target.light,
          {clamp(in_target, 0.f, kBelowOne), to_float(around >> 8) * 0x1p-24f}};
}

// A point of a light that is not distant, even over its area and just clear of it on the side of `normal`.
template <class F>
LM_KERNEL local_detail::LightPoint<F> point_on_light(const SceneView& scene, LightKind kind, Uint<F> index,
                                                     const Light<F>& light, const Vec2<F>& u,
                                                     const Mask<F>& active) {
  using namespace local_detail;
  const Vec3<F>& origin = light.shape.origin;
  if (kind <= LightKind::kSpot) return {origin, light.shape.z, u, 0.f};
  if (kind >= LightKind::kSphere) return on_round(LightKind::kEllipsoid, light, origin, u, active);
  const bool has_corners = kind != LightKind::kTriangle && kind != LightKind::kDisc;
  return on_flat(scene, has_corners ? LightKind::kParallelogram : kind, index, light, origin, u, active);
}

// How far from a point of a light a ray must start, to be clear of it and of a surface that it lies on.
template <class F>
LM_INLINE F light_margin(const SceneView& scene, LightKind kind, const Light<F>& light,
                         const Vec3<F>& position) {
  const F reach = max_component(abs(position));
  if (kind <= LightKind::kSpot) return 8 * kMarginScale * reach - scene.ray_offset + kTiny;
  return 4 * kMarginScale * (reach + max_component(abs(light.shape.x) + abs(light.shape.y)));
}

// For the ray from `position` on the light `index`, which counts the distant ones too.
template <class F>
LM_KERNEL LaunchOdds<F> local_launch_odds(const SceneView& scene, const Emission& emission, Uint<F> index,
                                          const Vec3<F>& position, const Vec3<F>& direction,
                                          const Mask<F>& active) {
  index = select(active, index, scene.distant_light_count);
  const Light<F> light = fetch<F>(scene.lights, index - scene.distant_light_count, true);
  const PhotonSource<F> source = fetch<F>(emission.sources, index, true);
  LaunchOdds<F> odds{0.f, 0.f, source.share};
  for_each_distinct(
      local_detail::kind_of(light), active && source.chance > 0.f, [&](uint32_t kind, const Mask<F>& lanes) {
        const LaunchOdds<F> one = launch_detail::local_odds<F>(emission, static_cast<LightKind>(kind), light,
                                                               source, position, direction, uint32_t{kNone});
        odds.density = select(lanes, one.density, odds.density);
        odds.extent = select(lanes, one.extent, odds.extent);
      });
  return odds;
}

// For the ray that comes to `point` from the direction `towards`.
template <class F>
LM_KERNEL LaunchOdds<F> distant_launch_odds(const SceneView& scene, const Emission& emission, uint32_t index,
                                            const Vec3<F>& point, const Vec3<F>& towards,
                                            Uint<F> chosen = uint32_t{kNone}) {
  using namespace launch_detail;
  DensestTarget<F> densest;
  for (uint32_t i = 0; i < emission.target_count; ++i) {
    const Vec4f& target = emission.targets[i];
    const Mask<F> within = length_squared(cross(as<F>(target.xyz()) - point, towards)) < square(target.w);
    densest.offer(
        i, select(within || chosen == i, F(share_of_target(emission, i) * kInvPi / square(target.w)), 0.f));
  }
  const DistantLight& light = scene.distant_lights[index];
  F extent = 2 * kPi * light.cap_height;
  if (light.texture != kNone) {
    const F aimed = look_at_distant_light(scene, at_infinity(light), point, towards).density;
    extent = 1.f / mix(aimed, F(0.25f * kInvPi), kEvenShare);
  }
  return {densest.density_for(chosen) * emission.sources[index].chance, extent, 1.f};
}

// From the light `index` at the target `chosen`. `u_aim` places the ray in the target, and `u` on the light.
template <class F>
LM_KERNEL Launch<F> launch_from_local(const SceneView& scene, const Emission& emission, LightKind kind,
                                      Uint<F> index, const Light<F>& light, const PhotonSource<F>& source,
                                      Uint<F> chosen, const Vec4<F>& target, const Vec2<F>& u_aim,
                                      const Vec4<F>& u, const Mask<F>& active) {
  using namespace launch_detail;
  const auto point = point_on_light<F>(scene, kind, index, light, {u.x, u.y}, active);
  const Cone<F> cone = cone_to(target.xyz(), target.w, point.position);
  const Mask<F> aims = cone.height > 0.f;
  const bool is_point = kind <= LightKind::kSpot;
  const Vec3<F> side = is_point ? (kind == LightKind::kSpot ? point.normal : Vec3<F>{0.f, 0.f, 1.f})
                                : select(shines_both_ways(light) && u.z < 0.5f, -point.normal, point.normal);
  const Vec3<F> local = is_point ? sample_cap(u_aim, select(aims, cone.height, beam_height(kind, light)))
                                 : select(aims, sample_cap(u_aim, cone.height), sample_cosine(u_aim));
  const Vec3<F> direction = normalize(frame_around(select(aims, cone.axis, side)).to_world(local));

  const LaunchOdds<F> odds = local_odds(emission, kind, light, source, point.position, direction, chosen);
  const F margin = light_margin(scene, kind, light, point.position);
  if (is_point) {
    return {point.position + direction * margin, direction,
            lamp_intensity(scene, kind, light, direction, active), odds};
  }
  const F cosine = dot(direction, point.normal);
  const Rgb<F> radiance = emitted(scene, index, light, cosine > 0.f, active,
                                  [&](uint32_t texture) { return texture_color(scene, texture, point.uv); });
  return {point.position + point.normal * copysign(margin, cosine), direction,
          radiance * (abs(cosine) * patch_at(kind, light, point.position).area), odds};
}

// The same from a distant light. The ray starts where it enters the scene's box.
template <class F>
LM_KERNEL Launch<F> launch_from_distant(const SceneView& scene, const Emission& emission, uint32_t index,
                                        Uint<F> chosen, const Vec4<F>& target, const Vec2<F>& u_aim,
                                        const Vec4<F>& u) {
  using namespace launch_detail;
  const DistantLight& light = scene.distant_lights[index];
  LightSample<F> sample = sample_distant_light<F>(scene, at_infinity(light), target.xyz(), {u.x, u.y});
  if (light.extracted.count > 0) {
    const LightChoice<F> choice = choose_by_shares(scene.extracted_shares, light.extracted, u.z);
    const ExtractedLight<F> source = fetch<F>(scene.extracted_lights, choice.light);
    sample.direction = source.direction;
    sample.weight = source.irradiance * ratio_or_zero(1.f, choice.chance);
  } else if (light.texture != kNone) {
    sample.direction = select(u.z < kEvenShare, sample_cap<F>({u.x, u.y}, 2.f), sample.direction);
  }
  const Vec3<F> towards = normalize(sample.direction);
  const Vec2<F> across = sample_disc(u_aim) * target.w;
  const Vec3<F> point = target.xyz() + frame_around(towards).to_world({across.x, across.y, 0.f});
  const LaunchOdds<F> odds = distant_launch_odds(scene, emission, index, point, towards, chosen);
  if (light.texture != kNone && light.extracted.count == 0)
    sample.weight = look_at_distant_light(scene, light, point, towards).value * odds.extent;

  F exit = kHuge;
  for (int axis = 0; axis < 3; ++axis) {
    const F gap = select(towards[axis] > 0.f, emission.world.upper[axis] - point[axis],
                         point[axis] - emission.world.lower[axis]);
    exit = min(gap / max(abs(towards[axis]), 1e-12f), exit);
  }
  return {point + towards * max(exit, target.w), -towards, sample.weight, odds};
}

}  // namespace lambent::kernel
