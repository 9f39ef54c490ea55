#include "viewer/reports.h"

#include <algorithm>

#include "api/open.h"
#include "math/warp.h"
#include "render/layers.h"
#include "scene/names.h"
#include "scene/settings_table.h"
#include "scene/still.h"
#include "viewer/display.h"

namespace lambent::viewer {
namespace {

constexpr double kSecondsOfEffects = 10;  // They have no last key.

// To what is in the middle of the picture, which is what one means to orbit.
double pivot_distance(const RenderResult& result, const Camera& camera) {
  constexpr uint32_t kSteps = 16;
  const Layer* depth = find_layer(result, "depth");
  if (depth == nullptr || depth->channels.size() != 1) return camera.focus_distance;
  const Image& image = result.image;
  std::vector<float> depths;
  for (uint32_t i = 0; i < kSteps * kSteps; ++i) {
    const size_t x = image.width * (i % kSteps + kSteps / 2) / (2 * kSteps),
                 y = image.height * (i / kSteps + kSteps / 2) / (2 * kSteps);
    if (const float z = depth->values[y * image.width + x]; z > 0) depths.push_back(z);
  }
  std::ranges::sort(depths);
  return depths.empty() ? camera.focus_distance : depths[depths.size() / 3];
}

Json describe_camera(const Frame& frame, const State& state) {
  const Camera& camera = active_camera(*frame.scene);
  const Transform& m = camera.transform;
  const auto list = [](const Vec3d& v) { return Json{v.x, v.y, v.z}; };
  const bool is_orthographic = camera.projection == Projection::kOrthographic;
  return {{"axes", {list(m.x), list(m.y), list(m.z), list(m.origin)}},
          {"focal_pixels", pixel_projection(camera, frame.scene->settings.film.resolution).fx},
          {"size", is_orthographic ? Json(camera.size) : Json()},
          {"distance", pivot_distance((state.full_frame ? *state.full_frame : frame).result, camera)},
          {"moved", state.changes.camera.has_value()}};
}

Json describe_settings(const Settings& own, const Changes& changes) {
  Json settings;
  for (const Setting& setting : settings_table()) {
    const auto changed = changes.settings.find(setting.key);
    if (!setting.is_path)
      settings[setting.key] = changed != changes.settings.end() ? changed->second : setting.print(own);
  }
  return settings;
}

void describe_scene(const State& state, const Frame& frame, Json& report) {
  const Scene &scene = *state.scene, &still = *frame.scene;
  const double seconds = std::max(end_of_animation(scene), scene.effects.empty() ? 0 : kSecondsOfEffects);
  report["last_frame"] = std::min<double>(std::round(seconds * still.settings.animation.fps), kLastFrame);
  report["cameras"] = names_of(scene.cameras);
  report["camera"] = describe_camera(frame, state);
  report["camera"]["number"] = &active_camera(still) - still.cameras.data() + 1;
  report["has_environment"] = std::ranges::any_of(
      still.lights, [](const Light& light) { return !light.hidden && is_surroundings(light); });
  Json& maps = report["maps_in_use"] = Json::array();
  for (const Light& light : still.lights) {
    if (light.kind == LightKind::kEnvironment && !light.hidden &&
        (light.has_map() || !light.lights.file.empty()))
      maps.push_back(light.file.filename().string() + light.lights.file.filename().string());
  }
}

// The light groups. An image file is never saved as lights, so there any set will do.
std::vector<std::string> mixer_passes(const RenderResult& result, bool is_live) {
  for (std::vector<std::string> set : result.sets) {
    std::erase_if(set, [](const std::string& pass) { return !pass.starts_with("light_"); });
    if (!set.empty()) return set;
  }
  return is_live || result.sets.empty() ? std::vector<std::string>() : result.sets.front();
}

void describe_passes(const State& state, const RenderResult& result, Json& report) {
  for (const Layer& layer : result.layers) report["passes"].push_back(layer.name);
  for (const std::string& pass : mixer_passes(result, state.scene != nullptr)) {
    const auto found = state.changes.gains.find(pass);
    const Color gain = found != state.changes.gains.end() ? found->second : Color{1, 1, 1};
    report["mixer"].push_back({{"pass", pass}, {"gain", {gain.x, gain.y, gain.z}}});
  }
}

}  // namespace

Json describe(const State& state) {
  Json report{{"revision", state.revision},
              {"take", state.take},
              {"is_live", state.scene != nullptr},
              {"pass", state.pass},
              {"error", state.load_error.empty() ? state.render_error : state.load_error},
              {"warnings", state.load_warnings},
              {"passes", Json::array()},
              {"mixer", Json::array()}};
  for (const std::string& warning : state.render_warnings) report["warnings"].push_back(warning);
  const Frame* shown = shown_frame(state);
  if (shown == nullptr) return report;
  const Frame& newest = *state.frame;
  const Settings::Film& film = shown->scene->settings.film;
  const auto [x0, y0, x1, y1] =
      film.crop.value_or(std::array{0u, 0u, film.resolution[0], film.resolution[1]});
  const RenderResult& result = shown->result;
  report["size"] = {x1 - x0, y1 - y0};
  report["picture"] = fmt::format("{} {} {} {} {} {}", shown->take, result.image.width,
                                  result.samples_per_pixel, shown->is_last, shows_clean(state), state.look);
  report["shown_take"] = shown->take;
  report["is_preview"] = shown->is_preview;
  report["is_denoised"] = shows_clean(state);
  report["samples"] = newest.is_preview ? 0 : newest.result.samples_per_pixel;
  report["is_done"] = shown->is_last && shown->take == state.take && !needs_denoising(state);
  report["settings"] = describe_settings(newest.scene->settings, state.changes);
  if (state.scene) describe_scene(state, newest, report);
  if (state.full_frame) describe_passes(state, state.full_frame->result, report);
  return report;
}

Json describe_pixel(const State& state, double across, double down) {
  if (!state.full_frame || state.full_frame->take != state.frame->take) return nullptr;
  if (!(across >= 0 && across < 1 && down >= 0 && down < 1)) throw Error("that is outside the image");
  const RenderResult& result = state.full_frame->result;
  const auto x = static_cast<uint32_t>(across * result.image.width),
             y = static_cast<uint32_t>(down * result.image.height);
  const Vec4f beauty = result.image.at(x, y);
  Json report{{"x", x}, {"y", y}};
  report["values"].push_back({{"pass", "beauty"}, {"values", {beauty.x, beauty.y, beauty.z, beauty.w}}});
  for (const Layer& layer : result.layers) {
    const size_t count = layer.channels.size();
    const auto values = std::span(layer.values).subspan((size_t{y} * result.image.width + x) * count, count);
    const Manifest* manifest = manifest_of(result, layer);
    if (manifest == nullptr || manifest->ids.empty()) {
      report["values"].push_back(
          {{"pass", layer.name}, {"values", std::vector(values.begin(), values.end())}});
      continue;
    }
    for (const auto& [name, id] : manifest->ids) {
      if (id == values[0] && !manifest->is_cryptomatte) report[layer.name] = name;
    }
  }
  return report;
}

Json describe_lights(const Image& map, ibl::Extraction method, uint32_t count) {
  Json lights = Json::array();
  for (const auto& [direction, light, diameter] : ibl::extract_lights(map, method, count)) {
    const Vec2f place = latlong_from_direction<float>(direction);
    lights.push_back({{"u", place.x}, {"v", place.y}, {"irradiance", {light.x, light.y, light.z}}});
  }
  return lights;
}

}  // namespace lambent::viewer
