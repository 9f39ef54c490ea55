#include "effects/lighting.h"

#include <tbb/parallel_for.h>

#include "compile/maps.h"
#include "effects/patterns.h"
#include "image/color.h"
#include "image/floats.h"
#include "kernel/lobes/phase.h"
#include "scene/environment.h"
#include "scene/sky.h"

namespace lambent::effects {
namespace {

constexpr uint32_t kLampsOfAMap = 4;
constexpr size_t kMostNearLamps = 12;
constexpr float kSharpDiameter = 10;  // Degrees.

using StandInList = std::vector<ibl::ExtractedLight>;

StandInList extract(const Image& map) {
  return ibl::extract_lights(map, ibl::Extraction::kKMeans, kLampsOfAMap);
}

StandInList stand_ins(const Light& light, const std::string& space, Memo& memo) {
  if (light.kind == LightKind::kEnvironment) {
    if (!light.lights.list.empty() && !light.has_map()) return light.lights.list;
    Warnings shown_by_compile;
    const auto map = compiler::read_map(light, space, memo, shown_by_compile);
    return *memo.get({"lamps of a map", map}, [&] { return extract(as_floats(*map)); });
  }
  const Sky& sky = light.sky;
  return *memo.get({"lamps of a sky", space, sky.sun_elevation, sky.sun_azimuth, sky.turbidity,
                    sky.ground_albedo, sky.sun},
                   [&] {
                     const Daylight day = daylight(sky);
                     StandInList lights = extract(day.map);
                     if (sky.sun) lights.push_back({as<float>(day.towards_sun), day.sun_irradiance, 0});
                     const Affine<float> to_working = rec709_to(space);
                     for (ibl::ExtractedLight& one : lights)
                       one.irradiance = max(to_working.vector(one.irradiance), {0, 0, 0});
                     return lights;
                   });
}

}  // namespace

std::optional<Light> light_of(std::span<const Sprite> sprites) {
  Vec3d centre{0, 0, 0}, intensity{0, 0, 0};
  for (const Sprite& sprite : sprites) {
    // A puff's profile, (1 - r^2)^2, has a mean of a third over its disc.
    const Vec3d own = as<double>(sprite.glow) * (kPi * square(sprite.radius) / (sprite.solid ? 1 : 3));
    intensity += own;
    centre += as<double>(sprite.position) * average(own);
  }
  if (!(average(intensity) > 0)) return {};
  Light light;
  light.transform = translation(centre / average(intensity));
  light.color = as<float>(intensity);
  return light;
}

Lighting::Lighting(const Scene& still, Memo& memo) {
  Warnings shown_by_compile;
  for (const Light& light : resolve_lights(still, shown_by_compile)) {
    if (light.hidden) continue;
    if (light.kind == LightKind::kEnvironment || light.kind == LightKind::kSky) {
      add_surround(light, still.settings.color.space, memo);
    } else {
      add(light);
    }
  }
  add_emissive_objects(still);
  std::erase_if(lamps_, [](const Lamp& lamp) { return !(max_component(lamp.power) > 0); });
  const auto near = std::ranges::stable_partition(lamps_, &Lamp::is_distant);
  std::ranges::stable_sort(near, std::greater(), [](const Lamp& lamp) { return average(lamp.power); });
  if (near.size() > kMostNearLamps) lamps_.erase(near.begin() + kMostNearLamps, near.end());
}

void Lighting::add(const Light& light) {
  const Affine<float> place = as<float>(light.transform);
  Lamp lamp{.place = place.origin,
            .power = light.color * light.intensity,
            .casts_shadows = light.traits.visibility.shadow,
            .axis = -normalize(place.z)};
  if (light.kind == LightKind::kDirectional) {
    lamp.is_distant = true;
    lamp.place = -lamp.axis;
  } else if (light.kind == LightKind::kSpot) {
    lamp.dark_cosine = static_cast<float>(std::cos(radians(light.outer_angle))) - 1e-4f;
    lamp.bright_cosine = static_cast<float>(std::cos(radians(light.inner_angle)));
  } else if (light.kind == LightKind::kArea) {
    lamp.power *= length(cross(place.x, place.y)) * (light.shape == AreaShape::kRectangle ? 4 : kPi);
    lamp.radius = 0.5f * length(place.x);
    lamp.two_sided = light.two_sided;
    if (light.shape != AreaShape::kSphere) lamp.dark_cosine = 0, lamp.bright_cosine = 1;
  } else if (light.kind != LightKind::kPoint) {
    return;
  }
  lamps_.push_back(lamp);
}

void Lighting::add_surround(const Light& light, const std::string& space, Memo& memo) {
  for (const auto& [direction, irradiance, diameter] : stand_ins(light, space, memo)) {
    const Vec3f towards = normalize(as<float>(light.transform).vector(direction));
    // What comes from below the horizon stands for the light that the ground throws back.
    lamps_.push_back({.place = towards,
                      .power = irradiance * light.color * light.intensity,
                      .is_distant = true,
                      .is_sharp = diameter < kSharpDiameter,
                      .casts_shadows = light.traits.visibility.shadow && towards.y > 0.1f});
  }
}

void Lighting::add_emissive_objects(const Scene& still) {
  const auto emits = [](const Material& material) {
    return !material.unlit && max_component(material.emission.value) > 0;
  };
  if (std::ranges::none_of(still.materials, emits)) return;
  for (const Placement& placement : placements(still)) {
    const std::optional<uint32_t> material = placement.material;
    if (!material || !emits(still.materials[*material])) continue;
    const Mesh& mesh = triangles_of(still.objects[placement.object]);
    const Affine<float> place = as<float>(placement.transform);
    Bounds box;
    float area = 0;
    for (const auto& [i, j, k] : mesh.triangles) {
      const Vec3f a = place.point(mesh.positions[i]), b = place.point(mesh.positions[j]),
                  c = place.point(mesh.positions[k]);
      area += 0.5f * length(cross(b - a, c - a));
      box.grow(Bounds{min(min(a, b), c), max(max(a, b), c)});
    }
    // A quarter of a convex surface's area is its mean outline (Cauchy).
    lamps_.push_back({.place = box.centre(),
                      .power = still.materials[*material].emission.value * (area / 4),
                      .radius = 0.51f * length(box.size())});
  }
}

// A puff asks at three points, so that it dims by degrees as it drifts into a shadow.
float Lighting::share_lit(const Lamp& lamp, const Sprite& sprite, const Vec3f& towards, float distance,
                          const Obstacles& obstacles) {
  const float reach = distance - lamp.radius;
  if (!lamp.casts_shadows || reach <= 0 || (sprite.solid && !lamp.is_sharp)) return 1;
  if (sprite.solid || !lamp.is_sharp) return obstacles.is_shaded(sprite.position, towards, reach) ? 0 : 1;
  const Frame<float> frame = frame_around(towards);
  const float turn = Dice(sprite.seed)();
  float lit = 0;
  for (const float third : {0.f, 1.f / 3, 2.f / 3}) {
    Vec3f offset =
        frame.to_world({wave(turn + third), wave(turn + third + 0.25f), 0}) * (0.45f * sprite.radius);
    offset.y = abs(offset.y);  // The lower part of dust is often underground.
    if (!obstacles.is_shaded(sprite.position + offset, towards, reach)) lit += 1.f / 3;
  }
  return lit;
}

void Lighting::light(std::span<Sprite> sprites, const Vec3f& eye, const Obstacles& obstacles) const {
  tbb::parallel_for(size_t{0}, sprites.size(), [&](size_t i) {
    Sprite& sprite = sprites[i];
    if (sprite.opacity <= 0) return;
    const Vec3f view = normalize_or(sprite.position - eye, {0, 0, -1});
    Color radiance{0, 0, 0};
    Vec3f side{0, 0, 0};
    for (const Lamp& lamp : lamps_) {
      const Vec3f offset = lamp.place - sprite.position;
      const float distance = lamp.is_distant ? kHuge : length(offset);
      const Vec3f towards = lamp.is_distant ? lamp.place : normalize_or(offset, {0, 1, 0});
      const float off_axis = lamp.two_sided ? abs(dot(towards, lamp.axis)) : -dot(towards, lamp.axis);
      float share = clamp((off_axis - lamp.dark_cosine) / (lamp.bright_cosine - lamp.dark_cosine), 0.f, 1.f);
      if (!lamp.is_distant)
        share /= square(distance) + square(lamp.radius) + square(0.5f * sprite.radius) + kTiny;
      // The first is the mean over a matte ball's disc, within a fifth of its greatest value.
      share *= sprite.solid ? (1 - dot(towards, view)) * (0.25f * kInvPi)
                            : kernel::phase_density(kPuffAnisotropy, dot(towards, view));
      if (share <= 0) continue;
      const Color given = lamp.power * (share * share_lit(lamp, sprite, towards, distance, obstacles));
      radiance += given;
      side += towards * average(given);
    }
    sprite.color *= radiance;
    sprite.towards_light = side * ((sprite.solid ? 1.f : 0.6f) / max(average(radiance), kTiny));
  });
}

}  // namespace lambent::effects
