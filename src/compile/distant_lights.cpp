#include "compile/distant_lights.h"

#include "compile/environment.h"
#include "compile/grid.h"
#include "compile/maps.h"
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

kernel::Shell shell_of(const Light& source, const Frame<float>& frame) {
  if (source.projection == MapProjection::kInfinite) return {};
  const Vec3d probe{0, source.height, 0};
  kernel::Shell shell{as<float>(source.transform.origin) + frame.to_world(as<float>(probe)), {}, {}, 0};
  if (source.projection == MapProjection::kGround) {
    shell.radius = static_cast<float>(std::hypot(source.ground_radius, source.height));
    shell.upper = all_three(2 * shell.radius);
    shell.lower = {-shell.upper.x, static_cast<float>(-source.height), -shell.upper.z};
  } else {
    const Vec3f one = as<float>(source.box[0] - probe), other = as<float>(source.box[1] - probe);
    shell.lower = min(one, other);
    shell.upper = max(one, other);
    shell.radius = 2 * length(shell.upper - shell.lower);
  }
  return shell;
}

bool holds(const kernel::DistantLight& light, const Vec3f& point) {
  const kernel::Shell& shell = light.shell;
  const Vec3f local = light.frame.to_local(point - shell.probe);
  return min(max(local, shell.lower), shell.upper) == local && length(local) <= shell.radius;
}

kernel::DistantLight environment(const Light& source, const std::shared_ptr<const TextureImage>& map,
                                 TextureTable& textures, const kernel::FlatScene& flat) {
  // Scale and shear mean nothing at infinity; a mirror does.
  const Transform& m = source.transform;
  const Vec3d up = normalize(m.y);
  const Vec3d back = normalize(m.z - up * dot(m.z, up));
  kernel::DistantLight light{};
  light.frame = {as<float>(cross(up, back) * (m.determinant() < 0 ? -1.0 : 1.0)), as<float>(up),
                 as<float>(back)};
  light.emission = source.color * source.intensity;
  light.texture = textures.add_environment(source, map);
  if (flat.looks_up) light.first_blurred = add_blurred_maps(source, map, textures, flat);
  return light;
}

void add_environment(const Light& source, const std::string& working_space, TextureTable& textures,
                     kernel::FlatScene& flat, Warnings& warnings) {
  const std::shared_ptr<const TextureImage> map = read_map(source, working_space, textures.memo(), warnings);
  kernel::DistantLight light = environment(source, map, textures, flat);
  light.shell = shell_of(source, light.frame);
  if (light.is_projected() && !holds(light, flat.camera.to_world.origin)) {
    warnings.add(source.location,
                 "the camera is outside the ground or box that the map is projected on, so objects will not "
                 "stand still on it; enlarge that, or move the camera");
  }
  if (flat.looks_up ? !source.has_map() : !flat.skips_next_event || flat.is_whitted)
    light.extracted = add_extracted_lights(source, map, textures.memo(), light, flat);
  flat.has_extracted_lights |= light.extracted.count > 0;
  flat.distant_lights.push_back(light);
}

MapSummary index_map(kernel::DistantLight& light, MapSampling sampling, kernel::FlatScene& flat, Memo& memo) {
  if (light.extracted.count > 0 || flat.looks_up) {
    // Nothing samples it, but a ray that finds it still asks for a density.
    flat.textures[light.texture].grid = append_grid({1, 1}, 1, flat);
    light.is_only_aimed_at = true;
    return {0, false};
  }
  const bool aims = sampling == MapSampling::kUniform || sampling == MapSampling::kLuminance;
  light.is_only_aimed_at = aims && !flat.skips_next_event;
  const MapWeights weights = sampling == MapSampling::kUniform ? MapWeights::kSolidAngle
                             : sampling == MapSampling::kMis && !flat.is_whitted
                                 ? MapWeights::kExcessBrightness
                                 : MapWeights::kBrightness;
  return build_map_sampler(light, weights, flat, memo);
}

void add_sky(const Light& source, const std::string& working_space, TextureTable& textures,
             kernel::FlatScene& flat) {
  const Affine<float> matrix = rec709_to(working_space);
  const auto convert = [&](const Color& color) { return max(matrix.vector(color), {0, 0, 0}); };
  struct Converted {
    Daylight day;
    std::shared_ptr<const TextureImage> map;
  };
  const auto& [elevation, azimuth, turbidity, albedo, has_sun] = source.sky;
  const auto converted =
      textures.memo().get({"sky", elevation, azimuth, turbidity, albedo, has_sun, working_space}, [&] {
        Converted made{daylight(source.sky), nullptr};
        for (Vec4f& pixel : made.day.map.pixels) {
          const Color color = convert(pixel.xyz());
          pixel = {color.x, color.y, color.z, 1};
        }
        made.map = std::make_shared<const TextureImage>(std::exchange(made.day.map, {}));
        return made;
      });
  const Daylight& day = converted->day;
  const kernel::DistantLight sky = environment(source, converted->map, textures, flat);
  flat.distant_lights.push_back(sky);
  if (!source.sky.sun || max_component(day.sun_irradiance) <= 0) return;
  flat.distant_lights.push_back(disc(as<double>(sky.frame.to_world(as<float>(day.towards_sun))),
                                     convert(day.sun_irradiance) * sky.emission, kSunAngularDiameter));
}

}  // namespace

void add_distant_lights(const Scene& scene, TextureTable& textures, kernel::FlatScene& flat,
                        LightSources& sources, Warnings& warnings) {
  for (const Light& light : scene.lights) {
    if (light.hidden || max_component(light.color * light.intensity) <= 0) continue;
    if (light.kind == LightKind::kDirectional) {
      flat.distant_lights.push_back(
          disc(light.transform.z, light.color * light.intensity, light.angular_diameter));
    } else if (light.kind == LightKind::kSky) {
      add_sky(light, scene.settings.color.space, textures, flat);
    } else if (light.kind == LightKind::kEnvironment) {
      add_environment(light, scene.settings.color.space, textures, flat, warnings);
    }
    while (sources.size() < flat.distant_lights.size()) sources.emplace_back(sources.size(), &light);
  }
  flat.distant_light_count = static_cast<uint32_t>(flat.distant_lights.size());
}

void index_distant_lights(MapSampling sampling, kernel::FlatScene& flat, Memo& memo) {
  float total = 0, sole_total = 0;
  for (kernel::DistantLight& light : flat.distant_lights) {
    const float solid_angle = light.cap_height > 0 ? 2 * kPi * light.cap_height : 1;
    const MapSummary summary = light.texture == kNone
                                   ? MapSummary{average(light.emission) * solid_angle, false}
                                   : index_map(light, sampling, flat, memo);
    // The root favours the weaker lights, which are all that reaches a point in the others' shadow.
    light.sole_chance = std::sqrt(summary.irradiance);
    // Sampling the BSDF alone is already the best way to find an even sky.
    const bool left_to_bsdf = light.texture != kNone && !light.is_only_aimed_at &&
                              (summary.is_even || sampling == MapSampling::kBrdf);
    light.chance = left_to_bsdf ? 0 : light.sole_chance;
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
