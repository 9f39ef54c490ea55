#include "api/open.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "compile/pass_list.h"
#include "formats/load.h"
#include "scene/environment.h"
#include "scene/settings_table.h"
#include "scene/working_space.h"

namespace lambent {
namespace {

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

bool is_shorthand(const Override& change, std::string_view key) {
  return change.key == key && change.option != "--set";
}

void apply(const std::vector<Override>& overrides, Settings& settings) {
  const auto given = [&](std::string_view key) {
    return std::ranges::count(overrides, key, &Override::key) > 0;
  };
  // The scene's own limits would cut short what was asked for, and its radius belongs to its filter.
  const auto typed = [&](const char* key) {
    return std::ranges::any_of(overrides, [&](const Override& change) { return is_shorthand(change, key); });
  };
  if (std::ranges::any_of(std::array{"render.spp", "render.time", "render.noise"}, typed)) {
    // Some pixels never become clean, so --noise alone gets a limit too.
    settings.render.spp = typed("render.noise") && !typed("render.time") ? kSamplesForNoise : 0;
    settings.render.time = 0;
    settings.render.noise = 0;
  }
  const Settings::Film before = settings.film;
  for (const Override& change : overrides) set_setting(settings, change.key, change.value, {change.option});
  // The scene's count was chosen against noise, and `lookup` has only edges to smooth.
  constexpr uint32_t kSamplesForLookup = 16;
  if (typed("render.integrator") && settings.render.integrator == Integrator::kLookup && !given("render.spp"))
    settings.render.spp = std::min(settings.render.spp, kSamplesForLookup);
  Settings::Film& film = settings.film;
  if (film.filter != before.filter && !given("film.filter_radius")) film.filter_radius = 0;
  if (film.crop && !given("film.crop")) {
    film.crop = scaled_crop(*film.crop, before.resolution, film.resolution);
  }
}

std::vector<Pass> typed_passes(const SceneOptions& options) {
  std::vector<Pass> passes;
  bool any_expression = false;
  for (const std::string& text : options.passes) {
    const size_t equals = text.find('=');
    if (text.empty() || equals == 0 || equals + 1 == text.size()) {
      throw Error("--pass takes NAME or NAME=EXPR, such as depth or 'floor=C<RD>L', not '{}'", text);
    }
    Pass& pass = passes.emplace_back(Pass{text.substr(0, equals), {"--pass"}, {}, {}});
    if (equals == std::string::npos) continue;
    pass.expression = text.substr(equals + 1);
    pass.dialect = options.dialect;
    any_expression = true;
  }
  if (!options.dialect.empty() && !any_expression) {
    throw Error("--dialect is for the expressions of --pass NAME=EXPR, and there is none");
  }
  return passes;
}

// Lists them for an empty scene, less those that name a part of the real one.
void check_passes(const std::vector<Pass>& passes) {
  Scene empty;
  std::ranges::copy_if(passes, std::back_inserter(empty.passes), [](const Pass& pass) {
    const std::string what = lower_case(pass.expression.empty() ? pass.name : pass.expression);
    return !what.starts_with("texture:") && !what.starts_with("attribute:");
  });
  Warnings premature;
  list_passes(empty, premature);
}

// A pass from the command line replaces the scene's of that name.
void add_passes(Scene& scene, const std::vector<Pass>& passes) {
  std::erase_if(scene.passes,
                [&](const Pass& own) { return std::ranges::count(passes, own.name, &Pass::name) > 0; });
  scene.passes.insert(scene.passes.end(), passes.begin(), passes.end());
}

void replace_environment(Scene& scene, const std::filesystem::path& file) {
  // The old map is still the user's file, which no output may replace.
  std::ranges::copy(files_of_lights(scene), std::back_inserter(scene.sources));
  std::erase_if(scene.lights, is_surroundings);
  Light& light = scene.lights.emplace_back();
  light.location = {"--env"};
  light.kind = LightKind::kEnvironment;
  (lower_extension(file) == ".json" ? light.lights.file : light.file) = file;
}

ReadOptions read_options(const SceneOptions& options) {
  ReadOptions reading;
  for (const std::string& choice : options.assumptions) assume(reading, choice);
  return reading;
}

}  // namespace

bool is_surroundings(const Light& light) {
  return light.kind == LightKind::kEnvironment || light.kind == LightKind::kSky ||
         (light.kind == LightKind::kBackground && !light.has_map());
}

Settings check_options(const SceneOptions& options) {
  Settings typed;
  read_options(options);
  apply(options.overrides, typed);
  check_passes(typed_passes(options));
  return typed;
}

void apply_options(Scene& scene, const SceneOptions& options) {
  const std::string space_of_files = scene.settings.color.space;
  apply(options.overrides, scene.settings);
  convert_from_space(space_of_files, scene);
  for (const Override& change : options.overrides) {
    for (Camera& camera : scene.cameras) {
      camera.settings.erase(change.key);
      if (is_shorthand(change, "render.time") || is_shorthand(change, "render.noise"))
        camera.settings.erase("render.spp");
    }
  }
  if (!options.environment.empty()) replace_environment(scene, options.environment);
  add_passes(scene, typed_passes(options));
}

Scene open_scene(const SceneOptions& options, Warnings& warnings) {
  Scene scene = load_scene(options.files, warnings, read_options(options));
  apply_options(scene, options);
  validate(scene);
  return scene;
}

}  // namespace lambent
