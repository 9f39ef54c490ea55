#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "formats/ceng795/context.h"
#include "image/write.h"
#include "scene/settings_table.h"

namespace lambent::ceng795 {
namespace {

constexpr double kUsualDepth = 6;
constexpr double kUsualRayOffset = 1e-3;

// Through the table of settings, for its ranges.
void set_from(Settings& settings, const char* key, const Node* node) {
  if (node == nullptr || node->trimmed().empty()) return;
  set_setting(settings, key, fmt::format("{}", node->number()), node->location());
}

Settings common_settings(const Node& root, bool is_recent) {
  Settings settings;
  settings.render.spp = 1;
  settings.render.correct_normals = false;
  settings.photons.caustics = Caustics::kOff;  // Its scenes name the very methods that they want.
  settings.render.ray_offset = kUsualRayOffset;
  set_from(settings, "render.ray_offset", root.find("ShadowRayEpsilon"));
  settings.render.offset_sharp_rays = is_recent;
  settings.film.filter = Filter::kBox;
  settings.film.center_single_sample = true;
  settings.film.half = false;  // So that the EXR holds the very values that the PNG was made from.
  settings.color.white = kWhite;
  settings.color.gamma = 1;
  settings.color.truncate = true;
  return settings;
}

// Whether the path tracer is asked for, by the camera or, in 2018, by the scene.
bool read_path_tracing(const Node& camera, Context& context, Settings::Render& render) {
  const Node* of_scene = context.root.find("Integrator");
  const Node* own = camera.find("Renderer");
  const Node* renderer = own != nullptr ? own : of_scene;
  if (renderer == nullptr) return false;
  if (const std::string kind = lower_case(renderer->trimmed()); kind != "pathtracing") {
    if (!kind.empty() && kind != "raytracing" && kind != "directlighting")
      context.warnings.add(renderer->location(), "the renderer '{:.40}' is unknown; ray tracing is used",
                           renderer->trimmed());
    return false;
  }
  render.importance_sampling = render.roulette = false;
  render.next_event = own == nullptr;
  const Node* options =
      own != nullptr ? camera.find("RendererParams") : context.root.find("IntegratorParams");
  if (options == nullptr) return true;
  for (const std::string& word : options->words()) {
    const std::string option = lower_case(word);
    if (option == "importancesampling") {
      render.importance_sampling = true;
    } else if (option == "nexteventestimation") {
      render.next_event = true;
    } else if (option == "russianroulette") {
      render.roulette = true;
    } else if (option != "mis_balance") {
      context.warnings.add(options->location(), "the path tracing option '{:.40}' is unknown, and ignored",
                           word);
    }
  }
  return true;
}

void read_sampling(const Node& camera, Context& context, Settings& settings) {
  set_from(settings, "render.spp", camera.find("NumSamples"));
  settings.render.spp = std::max(settings.render.spp, 1u);
  set_from(settings, "render.clamp", camera.find("ClampSamples"));
  set_from(settings, "render.clamp", camera.find("SampleMaxVal"));
  const std::vector<double> size = camera.require("ImageResolution").numbers(2, context.warnings);
  set_setting(settings, "film.resolution", fmt::format("{}x{}", size[0], size[1]),
              camera.require("ImageResolution").location());

  const bool path = read_path_tracing(camera, context, settings.render);
  settings.render.integrator = path ? Integrator::kPath : Integrator::kWhitted;
  const double recursions =
      camera.number("MaxRecursionDepth", context.root.number("MaxRecursionDepth", kUsualDepth));
  if (path && settings.render.roulette) return;
  // Lighting the deepest hit is one more scattering event, unless lights are only found by chance.
  const double depth = std::max(recursions, 0.0) + (settings.render.next_event ? 1 : 0);
  set_setting(settings, "render.max_depth", fmt::format("{}", depth), camera.location());
}

void read_gamma(const Node* gamma, Settings& settings) {
  if (gamma != nullptr && lower_case(gamma->trimmed()) == "srgb") {
    settings.color.gamma = 0;
  } else {
    set_from(settings, "color.gamma", gamma);
  }
}

void read_tone_map(const Node& node, Context& context, Settings& settings) {
  constexpr std::array kCurves{ToneOperator::kPhotographic, ToneOperator::kFilmicCurve,
                               ToneOperator::kAcesCurve};
  const Node* curve = node.find("TMO");
  settings.tonemap.curve =
      kCurves.at(curve != nullptr ? curve->choice({"Photographic", "Filmic", "ACES"}) : 0);
  if (const Node* options = node.find("TMOOptions")) {
    const std::vector<double> values = options->numbers(2, context.warnings);
    set_setting(settings, "tonemap.key", fmt::format("{}", values[0]), options->location());
    set_setting(settings, "tonemap.burn", fmt::format("{}", values[1]), options->location());
  }
  set_from(settings, "tonemap.saturation", node.find("Saturation"));
  read_gamma(node.find("Gamma"), settings);
}

void read_near_plane(const Node& node, const std::array<uint32_t, 2>& size, Context& context,
                     Camera& camera) {
  const Node& plane = node.require("NearPlane");
  const std::vector<double> edges = plane.numbers(4, context.warnings);
  const double width = edges[1] - edges[0], height = edges[3] - edges[2];
  const double distance = node.require("NearDistance").number();
  if (width == 0 || height == 0 || distance <= 0) {
    throw Error(plane.location(),
                "NearPlane (left, right, bottom, top) needs an area, and NearDistance must be above 0");
  }
  // A window that runs backwards mirrors the picture.
  camera.transform = camera.transform * scaling({std::copysign(1.0, width), std::copysign(1.0, height), 1});
  camera.intrinsics = {size[0] * distance / std::abs(width), size[1] * distance / std::abs(height),
                       -edges[0] / width * size[0] - 0.5, edges[3] / height * size[1] - 0.5, size};
}

Camera read_view(const Node& node, const std::array<uint32_t, 2>& size, Context& context) {
  Camera camera;
  camera.name = node.word("_id");
  camera.location = node.location();
  const Vec3d position = context.vector(node, "Position");
  const Vec3d gaze = node.find("GazePoint") != nullptr ? context.vector(node, "GazePoint") - position
                                                       : context.direction(node, "Gaze");
  camera.transform = translation(position) * look_at({0, 0, 0}, gaze, context.direction(node, "Up"));
  if (!is_finite(camera.transform))
    throw Error(node.location(), "this camera's gaze is zero or along its Up; change one of them");
  const Node* hand = node.find("_handedness");
  if (hand != nullptr && hand->choice({"right", "left"}) == 1) camera.transform.x = -camera.transform.x;
  camera.transform = context.transform(node) * camera.transform;

  node.ignore({"_type", "NearDistance"});
  if (const Node* fov = node.find("FovY")) {
    camera.fov = fov->number();
    camera.fit = Fit::kHeight;
  } else {
    read_near_plane(node, size, context, camera);
  }
  camera.aperture_radius = node.number("ApertureSize", 0) / 2;
  camera.square_aperture = camera.aperture_radius != 0;
  camera.focus_distance =
      camera.square_aperture ? node.require("FocusDistance").number() : node.number("FocusDistance", 1);
  return camera;
}

std::string writable(std::string name, const Node& node, Warnings& warnings) {
  try {
    output_format(name);
  } catch (const Error&) {
    warnings.add(node.location(), "'{0}' is no kind of image that can be written; '{0}.png' is", name);
    name += ".png";
  }
  return name;
}

// One for each of its tone maps, since a camera has one set of settings.
void read_camera(const Node& node, Context& context, std::vector<Settings>& all_settings) {
  Settings plain = common_settings(context.root, context.is_recent());
  read_sampling(node, context, plain);
  read_gamma(node.find("GammaCorrection"), plain);
  const Camera view = read_view(node, plain.film.resolution, context);
  const std::string typed = node.word("ImageName");
  const std::string name = typed.empty() ? typed : writable(typed, node, context.warnings);
  const std::string stem = name.substr(0, name.rfind('.'));

  const std::vector<const Node*> tone_maps = node.all("Tonemap");
  for (size_t i = 0; i < std::max<size_t>(tone_maps.size(), 1); ++i) {
    Camera& camera = context.scene.cameras.emplace_back(view);
    Settings& settings = all_settings.emplace_back(plain);
    if (i > 0) camera.name += fmt::format("-{}", i + 1);
    if (!tone_maps.empty()) read_tone_map(*tone_maps[i], context, settings);
    if (name.empty()) continue;
    const std::string ending = tone_maps.empty() ? "" : tone_maps[i]->word("Extension");
    const bool linear = !is_for_display(output_format(name));
    if (linear ? i == 0 : ending.empty()) camera.outputs.push_back(name);
    if (!ending.empty() || (linear && !tone_maps.empty()))
      camera.outputs.push_back(writable(stem + (ending.empty() ? ".png" : ending), node, context.warnings));
  }
}

}  // namespace

void read_cameras(Context& context) {
  std::vector<const Node*> nodes = context.root.all("Cameras", "Camera");
  std::ranges::copy(context.root.all("Camera"), std::back_inserter(nodes));
  if (nodes.empty()) throw Error(context.root.location(), "the scene has no Camera; add one under Cameras");
  std::vector<Settings> all;
  for (const Node* node : nodes) read_camera(*node, context, all);

  // The first camera's settings are the scene's, and each camera keeps those on which they disagree.
  context.scene.settings = all.front();
  for (const Setting& setting : settings_table()) {
    const auto agrees = [&](const Settings& own) { return setting.print(own) == setting.print(all.front()); };
    if (std::ranges::all_of(all, agrees)) continue;
    for (size_t i = 0; i < all.size(); ++i)
      context.scene.cameras[i].settings[setting.key] = setting.print(all[i]);
  }
}

}  // namespace lambent::ceng795
