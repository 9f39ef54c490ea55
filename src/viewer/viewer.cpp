// The page's requests. None of them names a file: maps go by their number in a list, and saved files are
// downloads.
#include "viewer/viewer.h"

#include <thread>

#include "api/open.h"
#include "base/files.h"
#include "compile/pass_list.h"
#include "image/read.h"
#include "lpe/explain.h"
#include "scene/names.h"
#include "scene/settings_table.h"
#include "viewer/display.h"
#include "viewer/environments.h"
#include "viewer/live_render.h"
#include "viewer/reports.h"
#include "viewer/saving.h"
#include "viewer/server.h"

namespace lambent::viewer {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr const char* kTypedPass = "expression";
constexpr const char* kBytes = "application/octet-stream";

const std::map<std::string_view, std::string_view> kPageFiles{
#include "page.inc"
};
const std::map<std::string, std::string> kTypesOfText{
    {".html", "html"}, {".css", "css"}, {".js", "javascript"}};

Reply reply_with(const Json& report) {
  return {"application/json", report.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

template <class T>
T number_in(const Request& request, const std::string& name) {
  const auto text = request.query.find(name);
  const std::optional<T> number = text != request.query.end() ? parse_number<T>(text->second) : std::nullopt;
  if (!number) throw Error("the request needs a number for '{}'", name);
  return *number;
}

SceneOptions files_alone(const SceneOptions& options) {
  return {options.files, {}, {}, {}, {}, options.assumptions};
}

State state_of_image(const SceneOptions& options) {
  if (options.files.size() > 1 || !options.passes.empty() || !options.environment.empty())
    throw Error("'{}' is an image, which takes no overlays, passes or environment",
                options.files[0].string());
  StoredRender stored;
  if (lower_extension(options.files[0]) == ".exr") {
    stored = read_render(options.files[0], [](const std::string&) { return true; });
  } else {
    stored.result.image = read_image(options.files[0]);
  }
  Scene scene;
  scene.settings = stored.settings;
  scene.settings.film.resolution = {stored.result.image.width, stored.result.image.height};
  scene.settings.film.crop.reset();
  scene.settings.bloom = {};  // It is in the pixels already.
  State state;
  state.changes = changes_of(scene, options);
  state.frame = state.full_frame =
      std::make_shared<const Frame>(std::move(stored.result), std::make_shared<const Scene>(scene), Guides{},
                                    state.take, false, true, true);
  return state;
}

State first_state(const SceneOptions& options, Warnings& warnings) {
  if (is_image_file(options.files.at(0))) return state_of_image(options);
  State state;
  state.scene = std::make_shared<const Scene>(open_scene(files_alone(options), warnings));
  state.changes = changes_of(*state.scene, options);
  state.changes.settings.try_emplace("render.denoise", "true");
  state.load_warnings = warnings.messages();
  return state;
}

std::vector<fs::path> maps_for(const ViewerOptions& options, const State& state) {
  if (!state.scene) return {};
  std::vector<fs::path> places = options.maps, nearby{absolute(options.scene.files[0]).parent_path()};
  if (const fs::path& typed = options.scene.environment; !typed.empty()) {
    places.push_back(typed);
    nearby.push_back(absolute(typed).parent_path());
  }
  for (const Light& light : state.scene->lights) {
    if (light.kind == LightKind::kEnvironment && !light.file.empty())
      nearby.push_back(absolute(light.file).parent_path());
  }
  return list_maps(places, nearby);
}

void change_camera(const Json& camera, Changes& changes) {
  changes.camera.reset();
  changes.camera_size.reset();
  if (camera.is_null()) return;
  const auto axis = [&](size_t i) {
    const auto [x, y, z] = camera.at("axes").at(i).get<std::array<double, 3>>();
    return Vec3d{x, y, z};
  };
  changes.camera = {axis(0), axis(1), axis(2), axis(3)};
  if (camera.contains("size") && !camera["size"].is_null())
    changes.camera_size = camera["size"].get<double>();
}

void change_settings(const Json& settings, const fs::path& ocio_config, State& state) {
  for (const auto& [key, value] : settings.items()) {
    change_setting(state.changes, key, value.is_string() ? value.get<std::string>() : value.dump());
    if (key == "render.denoise") ++state.mix;
    if (!is_of_the_look(key) && state.scene) ++state.take;
  }
  if (state.frame) make_view(view_of(with_look(state.frame->scene->settings, state.changes), ocio_config));
}

void change_gains(const Json& gains, Changes& changes) {
  constexpr float kHighestGain = 1e6;
  for (const auto& [pass, gain] : gains.items()) {
    const auto rgb = gain.get<std::array<float, 3>>();
    if (std::ranges::min(rgb) < 0 || std::ranges::max(rgb) > kHighestGain)
      throw Error("a gain must be from 0 to {}", kHighestGain);
    changes.gains[pass] = {rgb[0], rgb[1], rgb[2]};
    if (rgb == std::array{1.f, 1.f, 1.f}) changes.gains.erase(pass);
  }
}

// Returns its explanation. Throws Error for one that cannot be rendered.
std::string change_expression(const Json& typed, State& state) {
  if (!state.scene) throw Error("an image has no paths to select from");
  const Pass pass{kTypedPass, {}, typed.at("text"), typed.value("dialect", "")};
  std::erase_if(state.changes.passes, [](const Pass& old) { return old.name == kTypedPass; });
  state.pass = pass.expression.empty() ? "" : kTypedPass;
  ++state.mix;
  if (pass.expression.empty()) return "";
  Scene scene = *state.scene;
  scene.passes = {pass};
  Warnings shown_when_rendered;
  const PassList list = list_passes(scene, shown_when_rendered);
  state.changes.passes.push_back(pass);
  ++state.take;
  return list.light.empty() ? "A pass of data." : lpe::explain(list.light.back().expression);
}

}  // namespace

class Viewer::Parts {
 public:
  Parts(const ViewerOptions& options, Warnings& warnings)
      : options_(options),
        board_(first_state(options.scene, warnings)),
        maps_(maps_for(options, board_.read())),
        server_(options.port, [this](const Request& request) { return answer(request); }) {
    threads_.emplace_back(keep_denoising, std::ref(board_));
    if (!board_.read().scene) return;
    threads_.emplace_back(keep_rendering, std::ref(board_));
    threads_.emplace_back(keep_loading, std::ref(board_), files_alone(options.scene));
  }
  ~Parts() {
    board_.write([](State& state) { state.closing = true; });
  }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  std::string address() const { return server_.address(); }

 private:
  std::optional<Reply> answer(const Request& request) {
    const std::string name = request.name.empty() ? "index.html" : request.name;
    if (request.is_post)
      return name == "change" ? std::optional(reply_with(change(Json::parse(request.body)))) : std::nullopt;
    if (const auto file = kPageFiles.find(name); file != kPageFiles.end())
      return Reply{fmt::format("text/{}; charset=utf-8", kTypesOfText.at(lower_extension(name))),
                   std::string(file->second)};
    if (name == "state") return reply_with(report(number_in<uint64_t>(request, "after")));
    if (name == "picture") return Reply{kBytes, main_picture(board_.read(), options_.ocio_config)};
    if (name == "thumbnail")
      return Reply{kBytes,
                   thumbnail(board_.read(), request.query.contains("pass") ? request.query.at("pass") : "",
                             options_.ocio_config)};
    if (name == "pixel")
      return reply_with(
          describe_pixel(board_.read(), number_in<double>(request, "x"), number_in<double>(request, "y")));
    if (name == "map")
      return Reply{kBytes, packed(preview_.of(environment()),
                                  {.display = {},
                                   .config = {},
                                   .tone_map = {.curve = ToneOperator::kPhotographic, .key = 0.3}})};
    if (name == "lights") {
      const Light light = environment();
      return reply_with(
          describe_lights(preview_.of(light), light.extraction, number_in<uint32_t>(request, "count")));
    }
    if (name == "overlay.toml") return Reply{kBytes, saved_overlay(board_.read(), options_)};
    if (name != "image.exr" && name != "image.png") return {};
    const auto is_current = [](const State& state) {
      return !state.render_error.empty() || (state.full_frame && state.full_frame->take == state.take);
    };
    return Reply{kBytes, saved_image(board_.wait(is_current, 5min), lower_extension(name), options_)};
  }

  // It waits for news, so that the page hears of each picture at once without asking again and again.
  Json report(uint64_t known_revision) const {
    const State state = board_.wait([&](const State& now) { return now.revision != known_revision; }, 20s);
    Json report = describe(state);
    report["name"] = options_.scene.files[0].filename().string();
    report["maps"] = Json::array();
    for (const fs::path& map : maps_) report["maps"].push_back(map.filename().string());
    const fs::path& chosen = state.changes.environment;
    report["map"] =
        chosen.empty() ? -1 : std::ranges::find(maps_, absolute(chosen).lexically_normal()) - maps_.begin();
    return report;
  }

  Light environment() const {
    const State state = board_.read();
    const std::optional<Light> light = state.frame ? mapped_environment(*state.frame->scene) : std::nullopt;
    if (!light) throw Error("the scene has no environment map");
    return *light;
  }

  Json change(const Json& wanted) {
    Json reply;
    board_.write([&](State& state) {
      for (const auto& [what, value] : wanted.items()) {
        if (what == "settings") {
          change_settings(value, options_.ocio_config, state);
        } else if (what == "gains") {
          change_gains(value, state.changes);
          ++state.mix;
        } else if (what == "pass") {
          state.pass = value;
          ++state.mix;
        } else if (what == "expression") {
          reply["explanation"] = change_expression(value, state);
        } else if (state.scene) {
          change_scene(what, value, state);
        }
      }
      // A move leaves the picture as it is until the next preview.
      if (!wanted.contains("camera")) ++state.look;
      reply["take"] = state.take;
      reply["revision"] = state.revision + 1;
    });
    return reply;
  }

  void change_scene(const std::string& what, const Json& value, State& state) const {
    if (what == "camera") {
      change_camera(value, state.changes);
    } else if (what == "map") {
      const auto number = value.get<int64_t>();
      if (number < -1 || number >= std::ssize(maps_)) throw Error("there is no map {}", number);
      state.changes.environment = number == -1 ? fs::path() : maps_[number];
    } else if (what == "grid") {
      if (std::exchange(state.wants_grid, true)) return;
    } else {
      throw Error("there is no '{}' to change", what);
    }
    ++state.take;
  }

  ViewerOptions options_;
  Board board_;
  std::vector<fs::path> maps_;
  MapPreview preview_;
  Server server_;
  std::vector<std::jthread> threads_;
};

Viewer::Viewer(const ViewerOptions& options, Warnings& warnings)
    : parts_(std::make_unique<Parts>(options, warnings)) {}

Viewer::~Viewer() = default;

std::string Viewer::address() const { return parts_->address(); }

}  // namespace lambent::viewer
