#include "compile/distant_lights.h"

#include "compile/environment.h"
#include "image/color.h"
#include "scene/sky.h"

namespace lambent::compiler {
namespace {

// A smaller disc cannot be told from a direction in single precision.
constexpr double kSmallestDiameter = 0.01;

kernel::DistantLight disc(const Vec3d& towards, const Color& irradiance, double angular_diameter) {
  kernel::DistantLight light{};
  light.frame = frame_around(as<float>(normalize(towards)));
  light.emission = irradiance;
  light.texture = kNone;
  if (angular_diameter >= kSmallestDiameter) {
    const double radius = radians(angular_diameter) / 2;
    light.cap_height = static_cast<float>(2 * square(std::sin(radius / 2)));
    light.emission = irradiance / static_cast<float>(kPi * square(std::sin(std::min(radius, kPi / 2.0))));
  }
  return light;
}

kernel::DistantLight environment(const Light& source, uint32_t texture) {
  // Scale and shear mean nothing at infinity; a mirror does.
  const Transform& m = source.transform;
  const Vec3d up = normalize(m.y);
  const Vec3d back = normalize(m.z - up * dot(m.z, up));
  kernel::DistantLight light{};
  light.frame = {as<float>(cross(up, back) * (m.determinant() < 0 ? -1.0 : 1.0)), as<float>(up),
                 as<float>(back)};
  light.emission = source.color * source.intensity;
  light.texture = texture;
  return light;
}

void add_sky(const Light& source, const std::string& working_space, TextureTable& textures,
             kernel::FlatScene& flat) {
  Daylight day = daylight(source.sky);
  const Affine<float> matrix = rec709_to(working_space);
  const auto convert = [&](const Color& color) { return max(matrix.vector(color), {0, 0, 0}); };
  for (Vec4f& pixel : day.map.pixels) {
    const Color color = convert(pixel.xyz());
    pixel = {color.x, color.y, color.z, 1};
  }
  const kernel::DistantLight sky = environment(
      source, textures.add_environment(source, std::make_shared<const TextureImage>(std::move(day.map))));
  flat.distant_lights.push_back(sky);
  if (!source.sky.sun || max_component(day.sun_irradiance) <= 0) return;
  flat.distant_lights.push_back(disc(as<double>(sky.frame.to_world(as<float>(day.towards_sun))),
                                     convert(day.sun_irradiance) * sky.emission, kSunAngularDiameter));
}

}  // namespace

void add_distant_lights(const Scene& scene, TextureTable& textures, kernel::FlatScene& flat,
                        LightSources& sources) {
  for (const Light& light : scene.lights) {
    if (light.hidden || max_component(light.color * light.intensity) <= 0) continue;
    if (light.kind == LightKind::kDirectional) {
      flat.distant_lights.push_back(
          disc(light.transform.z, light.color * light.intensity, light.angular_diameter));
    } else if (light.kind == LightKind::kSky) {
      add_sky(light, scene.settings.color.space, textures, flat);
    } else if (light.kind == LightKind::kEnvironment) {
      const bool plain = !light.pixels && light.file.empty();
      const auto pixels =
          plain ? std::make_shared<const TextureImage>(Image(1, 1, {1, 1, 1, 1})) : light.pixels;
      flat.distant_lights.push_back(environment(light, textures.add_environment(light, pixels)));
    }
    while (sources.size() < flat.distant_lights.size()) sources.emplace_back(sources.size(), &light);
  }
  flat.distant_light_count = static_cast<uint32_t>(flat.distant_lights.size());
}

void index_distant_lights(kernel::FlatScene& flat) {
  float total = 0, sole_total = 0;
  for (kernel::DistantLight& light : flat.distant_lights) {
    const float solid_angle = light.cap_height > 0 ? 2 * kPi * light.cap_height : 1;
    const MapSummary summary = light.texture == kNone
                                   ? MapSummary{average(light.emission) * solid_angle, false}
                                   : build_map_sampler(light, flat);
    // The root favours the weaker lights, which are all that reaches a point in the others' shadow.
    light.sole_chance = std::sqrt(summary.irradiance);
    // Sampling the BSDF alone is already the best way to find an even sky.
    light.chance = summary.is_even ? 0 : light.sole_chance;
    total += light.chance;
    sole_total += light.sole_chance;
    flat.has_backdrop |= light.texture != kNone || light.cap_height > 0;
  }
  for (kernel::DistantLight& light : flat.distant_lights) {
    light.chance = ratio_or_zero(light.chance, total);
    light.sole_chance = ratio_or_zero(light.sole_chance, sole_total);
  }
  flat.distant_irradiance = square(total);
  flat.sole_distant_irradiance = square(sole_total);
}

}  // namespace lambent::compiler
