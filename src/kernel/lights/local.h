#pragma once

// Lights at a finite distance: a point on one, its density, and the light that leaves it.

#include "kernel/lights/grid.h"
#include "kernel/lights/spherical_rectangle.h"
#include "kernel/lobes/classic.h"
#include "kernel/solid.h"

namespace lambent::kernel {

template <class F>
struct LightSample {
  Vec3<F> direction;  // From the receiver.
  Rgb<F> weight;      // What arrives, over the density; zero where there is no sample.
  F density;          // Per unit of solid angle; kHuge for a light that no ray can find.
  Vec3<F> end;        // Where a shadow ray stops: just clear of the light. Not set for a distant one.
  Mask<F> distant;
  Uint<F> index = 0u;  // Among all lights, the distant ones first.
  // With a light cache: its bin in a row, and the factor that learning has put on its chance.
  Uint<F> bin = 0u;
  F boost = 1.f;
};

namespace local_detail {

template <class F>
LM_INLINE Uint<F> kind_of(const Light<F>& light) {
  return light.flags & uint32_t{kLightKindBits};
}

template <class F>
LM_INLINE Mask<F> is_textured(const Light<F>& light) {
  return (light.flags >> kLightTextureShift) != 0u || (light.flags & uint32_t{kIsCutOut}) != 0u;
}

template <class F, class Visit>
LM_INLINE void for_each_picture(const SceneView& scene, LightKind kind, const Light<F>& light,
                                const Mask<F>& active, Visit&& visit) {
  if (kind != LightKind::kPicture) return;
  for_each_distinct(light.flags >> kLightTextureShift, active,
                    [&](uint32_t id, const Mask<F>& lanes) { visit(scene.textures[id - 1].grid, lanes); });
}

// Solid-angle sampling costs more, and pays only near a rectangle. It also fails in single precision
// for a small angle. Returns the lanes where it is used, and calls use(rectangle) if there are any.
template <class F, class Use>
LM_INLINE Mask<F> by_solid_angle(const Affine<F>& shape, const Vec3<F>& from, const Mask<F>& active,
                                 Use&& use) {
  const Vec3<F> diagonal = shape.x + shape.y;
  const Mask<F> near =
      active && length_squared(shape.origin + diagonal * 0.5f - from) < 4.f * length_squared(diagonal);
  if (!any(near)) return near;
  const SphericalRectangle<F> rectangle(shape, from);
  use(rectangle);
  return near && rectangle.solid_angle() > 0.01f;
}

template <class F>
LM_INLINE F flat_area(LightKind kind, const Affine<F>& shape) {
  const float factor = kind == LightKind::kTriangle ? 0.5f : kind == LightKind::kDisc ? kPi : 1.f;
  return abs(shape.determinant()) * factor;
}

// 1 - cos of the angular radius of a sphere that is seen from outside, else 0.
template <class F>
LM_INLINE F sphere_cap(const Affine<F>& shape, const Vec3<F>& from) {
  const F sin2 = length_squared(shape.x) / length_squared(shape.origin - from);
  return select(sin2 < 0.9999f, sin2 / (1.f + safe_sqrt(1.f - sin2)), 0.f);
}

// The outward normal at the image of `p` of the unit sphere, times the stretch of area there.
template <class F>
LM_INLINE Vec3<F> ellipsoid_element(const Affine<F>& m, const Vec3<F>& p) {
  return (cross(m.y, m.z) * p.x + cross(m.z, m.x) * p.y + cross(m.x, m.y) * p.z) * sign_of(m.determinant());
}

// A point that was chosen evenly over `area`, as a density in solid angle.
template <class F>
LM_INLINE F density_from_area(F area, const Vec3<F>& offset, const Vec3<F>& normal) {
  const F distance2 = length_squared(offset);
  return min(ratio_or_zero(distance2, area * abs(dot(offset, normal)) / sqrt(distance2)), 0.5f * kHuge);
}

template <class F>
struct LightPoint {
  Vec3<F> position, normal;
  Vec2<F> uv;
  F density;
};

template <class F>
LM_KERNEL LightPoint<F> on_flat(const SceneView& scene, LightKind kind, Uint<F> index, const Light<F>& light,
                                const Vec3<F>& from, const Vec2<F>& u, const Mask<F>& active) {
  Vec2<F> at = kind == LightKind::kTriangle ? sample_triangle(u)
               : kind == LightKind::kDisc   ? sample_disc(u)
                                            : u;
  Mask<F> angular = false;
  F solid_angle = 1.f;
  if (kind == LightKind::kRectangle) {
    Vec2<F> warped = u;
    angular = by_solid_angle(light.shape, from, active, [&](const SphericalRectangle<F>& rectangle) {
      warped = rectangle.sample(u);
      solid_angle = rectangle.solid_angle();
    });
    at = select(angular, warped, at);
  }
  F area = flat_area(kind, light.shape);
  for_each_picture(scene, kind, light, active, [&](const Grid& grid, const Mask<F>& lanes) {
    Steering<F> none;
    const GridPoint<F> bright = sample_grid(scene, grid, u, none);
    at = select(lanes, bright.point, at);
    area = select(lanes, area / bright.density, area);
  });
  LightPoint<F> point{light.shape.origin + light.shape.x * at.x + light.shape.y * at.y, light.shape.z, at,
                      0.f};
  point.density =
      select(angular, 1.f / solid_angle, density_from_area(area, point.position - from, point.normal));
  if (any(active && is_textured(light))) {
    const LightUv<F> map = fetch<F>(scene.light_uvs, index);
    point.uv = map.origin + map.x * at.x + map.y * at.y;
  }
  return point;
}

template <class F>
LM_KERNEL LightPoint<F> on_round(LightKind kind, const Light<F>& light, const Vec3<F>& from, const Vec2<F>& u,
                                 const Mask<F>& active) {
  const Affine<F>& shape = light.shape;
  const F cap = kind == LightKind::kSphere ? sphere_cap(shape, from) : F(0.f);
  const Mask<F> outside = cap > 0.f;
  LightPoint<F> point{shape.origin, shape.z, u, 0.f};
  Vec3<F> local{0.f, 0.f, 1.f};
  if (any(active && !outside)) {
    local = sample_cap(u, 2.f);
    const Vec3<F> element = ellipsoid_element(shape, local);
    const F stretch = length(element);
    point.position = shape.point(local);
    point.normal = element / stretch;
    point.density = density_from_area(4 * kPi * stretch, point.position - from, point.normal);
  }
  if (any(active && outside)) {
    // A direction in the cone, then by the law of sines the point where it meets the sphere. Finding
    // that by its angle from the axis stays precise for a tiny, far sphere.
    const F radius = length(shape.x);
    const Vec3<F> axis = from - shape.origin;
    const F distance = length(axis);
    const Vec3<F> w = sample_cap(u, cap);
    const F ratio = distance / radius;
    const F sin2 = w.x * w.x + w.y * w.y;
    const F cos_incidence = safe_sqrt(1.f - sin2 * ratio * ratio);
    const F spread = ratio * w.z - cos_incidence;
    const Vec3<F> normal =
        normalize(frame_around(axis / distance)
                      .to_world({w.x * spread, w.y * spread, ratio * sin2 + w.z * cos_incidence}));
    point.position = select(outside, shape.origin + normal * radius, point.position);
    point.normal = select(outside, normal, point.normal);
    point.density = select(outside, (0.5f * kInvPi) / cap, point.density);
    local = select(outside, shape.transposed(normal) / radius, local);
  }
  point.normal = select((light.flags & uint32_t{kShinesInwards}) != 0u, -point.normal, point.normal);
  if (any(active && is_textured(light))) point.uv = sphere_uv(local);
  return point;
}

// What the profiles of the lamps that have one multiply their intensity by.
template <class F>
LM_CALL F profile_towards(const SceneView& scene, const Light<F>& light, const Vec3<F>& direction,
                          const Mask<F>& active) {
  const Vec3<F> local =
      Frame<F>{light.shape.y, cross(light.shape.y, light.shape.z), light.shape.z}.to_local(direction);
  const Vec2<F> angles = latlong_from_direction<F>({-local.y, local.z, local.x});
  F share = 1.f;
  for_each_distinct(light.flags >> kLightTextureShift, active, [&](uint32_t id, const Mask<F>& lanes) {
    share = select(lanes, texture_color(scene, id - 1, angles).x, share);
  });
  return share;
}

}  // namespace local_detail

// The radiant intensity of a point or a spot, along a unit direction that leaves it.
template <class F>
LM_INLINE Rgb<F> lamp_intensity(const SceneView& scene, LightKind kind, const Light<F>& light,
                                const Vec3<F>& direction, const Mask<F>& active) {
  F share = 1.f;
  if (kind == LightKind::kSpot) {
    const Vec3<F>& fade = light.shape.x;
    const F cosine = dot(direction, light.shape.z);
    if (any(fade.z == 0.f))
      share = clamp((fade.x - atan2(length(cross(direction, light.shape.z)), cosine)) * fade.y, 0.f, 1.f);
    if (any(fade.z > 0.f)) {
      const F level = (cosine - fade.x) * fade.y;
      share = select(fade.z > 0.f, select(level > 0.f, power(level, fade.z), 0.f), share);
    }
  }
  const Mask<F> has_profile = active && (light.flags >> kLightTextureShift) != 0u;
  if (any(has_profile)) share *= local_detail::profile_towards(scene, light, direction, has_profile);
  return light.emission * share;
}

namespace local_detail {

template <class F>
LM_KERNEL LightSample<F> from_point(const SceneView& scene, LightKind kind, const Light<F>& light,
                                    const Vec3<F>& from, const Mask<F>& active) {
  const Vec3<F> offset = light.shape.origin - from;
  const F distance2 = max(length_squared(offset), kTiny);
  const Vec3<F> direction = offset / sqrt(distance2);
  // A lamp is often put exactly on a surface, which should not then shadow it.
  const F margin = 4 * kMarginScale * max_component(abs(light.shape.origin) + abs(from)) - scene.ray_offset;
  return {direction, lamp_intensity(scene, kind, light, -direction, active) / distance2, kHuge,
          light.shape.origin - direction * margin, false};
}

}  // namespace local_detail

// The radiance that leaves an area light, on its front side or its back. read(texture) gives a texture's
// colour there.
template <class F, class Read>
LM_INLINE Rgb<F> emitted(const SceneView& scene, Uint<F> index, const Light<F>& light, const Mask<F>& front,
                         const Mask<F>& active, Read&& read) {
  const Mask<F> shines = active && (front || (light.flags & uint32_t{kShinesBothWays}) != 0u);
  Rgb<F> radiance = only(shines, light.emission);
  const Uint<F> texture = light.flags >> kLightTextureShift;
  for_each_distinct(texture, shines && texture != 0u, [&](uint32_t id, const Mask<F>& lanes) {
    radiance = select(lanes, radiance * max(read(id - 1), all_three(F(0.f))), radiance);
  });
  const Mask<F> cut_out = shines && (light.flags & uint32_t{kIsCutOut}) != 0u;
  if (!any(cut_out)) return radiance;
  const LightUv<F> map = fetch<F>(scene.light_uvs, index);
  for_each_distinct(map.opacity_texture, cut_out, [&](uint32_t id, const Mask<F>& lanes) {
    radiance *= select(lanes, clamp(luminance(read(id)) * map.opacity, 0.f, 1.f), 1.f);
  });
  return radiance;
}

template <class F>
LM_INLINE void assign(const Mask<F>& lanes, const LightSample<F>& from, LightSample<F>& to) {
  to.direction = select(lanes, from.direction, to.direction);
  to.weight = select(lanes, from.weight, to.weight);
  to.density = select(lanes, from.density, to.density);
  to.end = select(lanes, from.end, to.end);
  to.distant = (lanes && from.distant) || (!lanes && to.distant);
}

// Fills the active lanes of `sample`.
template <class F>
LM_KERNEL void sample_local_light(const SceneView& scene, Uint<F> index, const Vec3<F>& from,
                                  const Vec2<F>& u, const Mask<F>& active, LightSample<F>& sample) {
  using namespace local_detail;
  const Light<F> light = fetch<F>(scene.lights, index, scene.is_whitted);
  for_each_distinct(kind_of(light), active, [&](uint32_t id, const Mask<F>& lanes) {
    const auto kind = static_cast<LightKind>(id);
    if (kind <= LightKind::kSpot) return assign(lanes, from_point(scene, kind, light, from, lanes), sample);
    const LightPoint<F> point = kind >= LightKind::kSphere
                                    ? on_round(kind, light, from, u, lanes)
                                    : on_flat(scene, kind, index, light, from, u, lanes);
    const Vec3<F> direction = normalize_or(point.position - from, point.normal);
    const Mask<F> front = dot(direction, point.normal) < 0.f;
    const Rgb<F> radiance = emitted(scene, index, light, front, lanes, [&](uint32_t texture) {
      return texture_color(scene, texture, point.uv);
    });
    const F margin = 4 * kMarginScale *
                     (dot(abs(point.normal), abs(point.position) + abs(from)) +
                      max_component(abs(light.shape.x) + abs(light.shape.y)));
    assign<F>(lanes,
              {direction, radiance * ratio_or_zero(1.f, point.density),
               select((light.flags & uint32_t{kHasNoBody}) != 0u, kHuge, point.density),
               point.position + point.normal * select(front, margin, -margin), false},
              sample);
  });
}

// The density with which sample_local_light gives `position`, a point of the light with that `normal`.
template <class F>
LM_KERNEL F local_light_density(const SceneView& scene, const Light<F>& light, const Vec3<F>& from,
                                const Vec3<F>& position, const Vec3<F>& normal, const Mask<F>& active) {
  using namespace local_detail;
  const Affine<F>& shape = light.shape;
  F density = 0.f;
  for_each_distinct(kind_of(light), active, [&](uint32_t id, const Mask<F>& lanes) {
    const auto kind = static_cast<LightKind>(id);
    // An ellipsoid's stretch of area where its normal is n is |det M| / |M^T n|.
    const F area = kind >= LightKind::kSphere
                       ? 4 * kPi * abs(shape.determinant()) / length(shape.transposed(normal))
                       : flat_area(kind, shape);
    F one = density_from_area(area, position - from, normal);
    if (kind == LightKind::kSphere) {
      const F cap = sphere_cap(shape, from);
      one = select(cap > 0.f, (0.5f * kInvPi) / cap, one);
    } else if (kind == LightKind::kRectangle) {
      F solid_angle = 1.f;
      const Mask<F> angular = by_solid_angle(shape, from, lanes, [&](const SphericalRectangle<F>& rectangle) {
        solid_angle = rectangle.solid_angle();
      });
      one = select(angular, 1.f / solid_angle, one);
    }
    for_each_picture(scene, kind, light, lanes, [&](const Grid& grid, const Mask<F>& shown) {
      const Vec3<F> turned = cross(shape.z, position - shape.origin) / shape.determinant();
      const Vec2<F> at{dot(turned, shape.y), -dot(turned, shape.x)};
      one = select(shown, one * grid_density<F>(scene, grid, at, {}), one);
    });
    density = select(lanes, one, density);
  });
  return density;
}

}  // namespace lambent::kernel
