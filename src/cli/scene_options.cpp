#include "cli/scene_options.h"

#include <tbb/global_control.h>

#include <algorithm>
#include <optional>

#include "formats/load.h"
#include "image/read.h"
#include "scene/settings_table.h"

namespace lambent::cli {
namespace {

void limit_threads(uint32_t threads) {
  if (threads == 0) return;
  static std::optional<tbb::global_control> limit;
  limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  limit_image_threads(threads);
}

// The same part of the picture at another resolution, rounded outwards so that it is never empty.
std::array<uint32_t, 4> scaled_crop(std::array<uint32_t, 4> crop, const std::array<uint32_t, 2>& from,
                                    const std::array<uint32_t, 2>& to) {
  for (size_t axis = 0; axis < 2; ++axis) {
    crop[axis] = static_cast<uint32_t>(uint64_t{crop[axis]} * to[axis] / from[axis]);
    crop[axis + 2] =
        static_cast<uint32_t>((uint64_t{crop[axis + 2]} * to[axis] + from[axis] - 1) / from[axis]);
  }
  return crop;
}

void apply(const std::vector<Override>& overrides, Settings& settings) {
  const auto given = [&](std::string Override::* field, std::string_view name) {
    return std::ranges::count(overrides, name, field) > 0;
  };
  // The scene's own limits would cut short what was asked for, and its radius belongs to its filter.
  if (given(&Override::option, "--time")) settings.render.spp = 0;
  if (given(&Override::option, "--spp")) settings.render.time = 0;
  const Settings::Film before = settings.film;
  for (const Override& change : overrides) set_setting(settings, change.key, change.value, {change.option});
  Settings::Film& film = settings.film;
  if (film.filter != before.filter && !given(&Override::key, "film.filter_radius")) film.filter_radius = 0;
  if (film.crop && !given(&Override::key, "film.crop")) {
    film.crop = scaled_crop(*film.crop, before.resolution, film.resolution);
  }
}

void replace_environment(Scene& scene, const std::filesystem::path& map) {
  const auto surrounds = [](const Light& light) {
    return light.kind == LightKind::kEnvironment || light.kind == LightKind::kSky;
  };
  // The old map is still the user's file, which no output may replace.
  for (const Light& light : scene.lights) {
    if (surrounds(light) && !light.file.empty()) scene.sources.push_back(light.file);
  }
  std::erase_if(scene.lights, surrounds);
  Light& light = scene.lights.emplace_back();
  light.location = {"--env"};
  light.kind = LightKind::kEnvironment;
  light.file = map;
}

}  // namespace

Scene load(const SceneOptions& options, Warnings& warnings) {
  // A slip in an option is reported before a large scene is read.
  Settings typed;
  try {
    apply(options.overrides, typed);
  } catch (const Error& failure) {
    throw UsageError(failure.what());
  }
  limit_threads(typed.render.threads);

  Scene scene = load_scene(options.files, warnings);
  apply(options.overrides, scene.settings);
  limit_threads(scene.settings.render.threads);
  if (!options.environment.empty()) replace_environment(scene, options.environment);
  validate(scene);
  return scene;
}

}  // namespace lambent::cli
