#include "scene/environment.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "ibl/light_file.h"
#include "ibl/probe.h"
#include "image/color.h"
#include "math/frame.h"
#include "scene/ies.h"
#include "scene/names.h"

namespace lambent {
namespace {

bool surrounds(const Light& light) {
  return !light.hidden && (light.kind == LightKind::kEnvironment || light.kind == LightKind::kSky);
}

ibl::LightFile read_lights(const Light& light, Warnings& warnings) {
  std::error_code failure;
  if (!std::filesystem::is_regular_file(light.lights.file, failure)) {
    throw Error(light.location, "cannot find the lights '{}'; `lambent ibl extract` writes such a file",
                light.lights.file.string());
  }
  return ibl::read_light_file(light.lights.file, warnings);
}

ibl::Mapping mapping_called(const std::string& name, const std::filesystem::path& file) {
  const std::vector<std::string> names(ibl::kMappingNames.begin(), ibl::kMappingNames.end());
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw Error(Location{file.string()}, "there is no mapping '{}'{}", name, hint_for_name(name, names));
  return static_cast<ibl::Mapping>(found - names.begin());
}

// A light of its own for each lamp or direction of a file, placed and scaled as the environment is.
class Offspring {
 public:
  Offspring(const Light& parent, std::vector<Light>& lights) : parent_(parent), lights_(lights) {}

  void add(const ibl::Lamp& lamp, bool invisible) {
    Light& light = next(lamp.radius > 0 ? LightKind::kArea : LightKind::kPoint, lamp.intensity);
    light.transform = translation(parent_.transform.point(as<double>(lamp.position)));
    if (lamp.radius == 0) return;
    light.transform = light.transform * scaling(all_three<double>(lamp.radius));
    light.shape = AreaShape::kSphere;
    light.color = light.color / (kPi * square(lamp.radius));
    light.invisible = invisible;
  }

  void add(const ibl::ExtractedLight& distant) {
    Light& light = next(LightKind::kDirectional, distant.irradiance);
    const Frame<float> frame =
        frame_around(as<float>(normalize(parent_.transform.vector(as<double>(distant.direction)))));
    light.transform = {as<double>(frame.x), as<double>(frame.y), as<double>(frame.z), {0, 0, 0}};
    light.angular_diameter = distant.angular_diameter;
  }

 private:
  Light& next(LightKind kind, const Color& color) {
    Light& light = lights_.emplace_back();
    light.name = fmt::format("{}/{}", parent_.name.empty() ? "environment" : parent_.name, ++count_);
    light.location = parent_.location;
    light.kind = kind;
    light.traits = parent_.traits;
    light.color = parent_.color * color;
    light.intensity = parent_.intensity;
    return light;
  }

  const Light& parent_;
  std::vector<Light>& lights_;
  size_t count_ = 0;
};

void open_light_file(Light& light, const std::string& working_space, std::vector<Light>& added,
                     Warnings& warnings) {
  ibl::LightFile found = read_lights(light, warnings);
  const Affine<float> to_working = rec709_to(working_space);
  const auto convert = [&](Color& color) { color = max(to_working.vector(color), {0, 0, 0}); };
  for (ibl::Lamp& lamp : found.lamps) convert(lamp.intensity);
  for (ibl::ExtractedLight& distant : found.distant) convert(distant.irradiance);

  const bool has_residual = !found.residual.empty();
  if (!light.has_map()) {
    light.file = has_residual ? found.residual : found.map;
    if (light.color_space == "auto" && !has_residual) light.color_space = found.color_space;
    if (has_residual) light.mapping = ibl::Mapping::kLatLong;
    if (light.mapping == ibl::Mapping::kAuto && !found.mapping.empty())
      light.mapping = mapping_called(found.mapping, light.lights.file);
  }
  Offspring offspring(light, added);
  // A whole map shows the lamps already.
  for (const ibl::Lamp& lamp : found.lamps) offspring.add(lamp, light.has_map() && !has_residual);
  light.lights = {};
  if (has_residual) {
    for (const ibl::ExtractedLight& distant : found.distant) offspring.add(distant);
    return;
  }
  light.lights.list = std::move(found.distant);
  // The map is only there to be seen, even if no direction stands in for it.
  if (light.lights.list.empty()) light.lights.list = {{{0, 1, 0}, {0, 0, 0}, 0}};
}

void place_and_expose(Light& light, const Settings::Environment& settings) {
  const Vec3d position = std::exchange(light.transform.origin, {0, 0, 0});
  const double angle = std::exchange(light.rotation, 0) + settings.rotation;
  light.transform = translation(position) * rotation({0, 1, 0}, angle) * light.transform;
  light.intensity *= static_cast<float>(std::exp2(std::exchange(light.exposure, 0) + settings.exposure));
  if (!settings.shadows) light.traits.visibility.shadow = false;
}

void replace_keys(Light& light, const Settings::Environment& settings) {
  if (settings.mapping != ibl::Mapping::kAuto) light.mapping = settings.mapping;
  if (settings.lights && light.has_map()) light.lights = {*settings.lights, {}, {}};
  light.extraction = settings.extraction.value_or(light.extraction);
  light.softness = settings.softness.value_or(light.softness);
  light.projection = settings.projection.value_or(light.projection);
  light.height = settings.height.value_or(light.height);
  light.ground_radius = settings.ground_radius.value_or(light.ground_radius);
  light.box = settings.box.value_or(light.box);
}

Light backplate(const std::string& file) {
  Light light;
  light.name = "backplate";
  light.location = {"environment.backplate"};
  light.kind = LightKind::kBackground;
  light.file = file;
  return light;
}

bool is_mapped(const Light& light) {
  return surrounds(light) && light.kind == LightKind::kEnvironment &&
         (light.has_map() || !light.lights.file.empty() || !light.lights.list.empty());
}

void warn_of_idle_settings(const Scene& scene, Warnings& warnings) {
  const Settings::Environment& settings = scene.settings.environment;
  const bool for_maps = settings.mapping != ibl::Mapping::kAuto || settings.lights || settings.extraction ||
                        settings.softness || settings.projection || settings.height ||
                        settings.ground_radius || settings.box;
  const bool for_any = settings.rotation != 0 || settings.exposure != 0 || !settings.shadows;
  if ((for_maps && std::ranges::none_of(scene.lights, is_mapped)) ||
      (for_any && std::ranges::none_of(scene.lights, surrounds))) {
    warnings.add({}, "the settings environment.* have no map to act on; add one with --env");
  }
}

// Some settings only refine what another turns on.
void warn_of_idle_refinements(const Settings::Environment& settings, const std::vector<Light>& resolved,
                              Warnings& warnings) {
  bool mapped = false, extracts = false, listed = false, ground = false, box = false;
  for (const Light& light : resolved) {
    if (!is_mapped(light)) continue;
    mapped = true;
    extracts |= light.lights.count > 0;
    listed |= !light.lights.list.empty();
    ground |= light.projection == MapProjection::kGround;
    box |= light.projection == MapProjection::kBox;
  }
  const auto warn_if = [&](bool idle, const char* name, const char* needed) {
    if (mapped && idle) warnings.add({}, "environment.{} does nothing without environment.{}", name, needed);
  };
  warn_if(settings.extraction && !extracts, "extraction", "lights=COUNT");
  warn_if(settings.softness && !extracts && !listed, "softness", "lights=COUNT");
  warn_if(settings.height && !ground && !box, "height", "projection=ground or box");
  warn_if(settings.ground_radius && !ground, "ground_radius", "projection=ground");
  warn_if(settings.box && !box, "box", "projection=box");
}

}  // namespace

std::vector<Light> resolve_lights(const Scene& scene, Warnings& warnings) {
  const Settings::Environment& settings = scene.settings.environment;
  warn_of_idle_settings(scene, warnings);
  std::vector<Light> lights = scene.lights, added;
  for (Light& light : lights) {
    if (light.kind == LightKind::kBackground && !settings.backplate.empty()) light.hidden = true;
    if (!surrounds(light)) continue;
    place_and_expose(light, settings);
    if (light.kind == LightKind::kSky) continue;
    if (!light.lights.file.empty()) open_light_file(light, scene.settings.color.space, added, warnings);
    replace_keys(light, settings);
  }
  warn_of_idle_refinements(settings, lights, warnings);
  if (!settings.backplate.empty()) added.push_back(backplate(settings.backplate));
  lights.insert(lights.end(), added.begin(), added.end());
  return lights;
}

bool has_lights_to_resolve(const Scene& scene) {
  return scene.settings.environment != Settings::Environment{} ||
         std::ranges::any_of(scene.lights, [](const Light& light) {
           return light.rotation != 0 || light.exposure != 0 || !light.lights.file.empty();
         });
}

std::vector<std::filesystem::path> files_of_lights(const Scene& scene) {
  std::vector<std::filesystem::path> files{scene.settings.environment.backplate};
  for (const Camera& camera : scene.cameras)
    files.emplace_back(settings_for(scene, camera).environment.backplate);
  Warnings shown_elsewhere;
  std::set<std::filesystem::path> profiles;
  for (const Light& light : scene.lights) {
    files.insert(files.end(), {light.file, light.lights.file, light.ies});
    if (!light.hidden && !light.ies.empty() && profiles.insert(light.ies).second)
      files.push_back(read_ies(light.ies, light.location).tilt_file);
  }
  for (const Light& light : resolve_lights(scene, shown_elsewhere)) {
    if (surrounds(light) && !light.file.empty() && !light.pixels)
      std::ranges::copy(ibl::source_files(light.file, light.mapping), std::back_inserter(files));
  }
  std::erase(files, std::filesystem::path());
  return files;
}

}  // namespace lambent
