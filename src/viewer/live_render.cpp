#include "viewer/live_render.h"

#include <algorithm>

#include "api/edit.h"
#include "api/open.h"
#include "compile/pass_list.h"
#include "scene/environment.h"
#include "scene/staging.h"
#include "scene/still.h"
#include "viewer/display.h"

namespace lambent::viewer {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr size_t kMostLightGroups = 24;  // Each costs memory and time, and a longer mixer is of no use.
constexpr uint32_t kSmallestPreview = 48;

// Thrown through the renderer, which would otherwise finish its first sample before it stops.
struct Outdated {};

void add_passes(Scene& scene, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::ranges::count(scene.passes, name, &Pass::name) > 0) continue;
    scene.passes.push_back({name, {}, {}, {}});
    try {
      Warnings shown_later;
      const PassList list = list_passes(scene, shown_later);
      if (name == std::string_view("lightgroups") && list.sets.back().size() > kMostLightGroups + 1)
        scene.passes.pop_back();
    } catch (const Error&) {
      scene.passes
          .pop_back();  // The scene has the name for something else, or an error that compiling reports.
    }
  }
}

void add_inspection_passes(Scene& scene, const State& state) {
  add_passes(scene, {"lightgroups", "depth", "position", "object_id", "material_id"});
  if (state.wants_grid) add_passes(scene, {"classic", "uv"});
}

Scene preview_of(Scene scene, const State& state, uint32_t shrink) {
  const std::array<uint32_t, 2> full = scene.settings.film.resolution;
  for (Camera& camera : scene.cameras) {
    if (camera.intrinsics && camera.intrinsics->resolution[0] == 0) camera.intrinsics->resolution = full;
  }
  SceneOptions quick;
  quick.overrides = {{"", "film.resolution",
                      fmt::format("{}x{}", (full[0] + shrink - 1) / shrink, (full[1] + shrink - 1) / shrink)},
                     {"", "render.spp", "2"},
                     {"", "render.learning", "false"},
                     {"", "gi.caustics", "off"}};
  if (scene.settings.render.integrator == Integrator::kGather)
    quick.overrides.push_back({"", "render.integrator", "path"});
  apply_options(scene, quick);
  if (!state.pass.empty()) {
    add_inspection_passes(scene, state);
  } else if (!state.changes.gains.empty()) {
    add_passes(scene, {"lightgroups"});
  } else {
    scene.passes.clear();
  }
  return scene;
}

class Takes {
 public:
  explicit Takes(Board& board) : board_(board) {}

  void shoot(const State& state) {
    const auto start = std::chrono::steady_clock::now();
    // A renderer knows image files by their names, and these may have been saved again.
    if (std::exchange(loaded_, state.scene) != state.scene) renderer_.reset();
    take_ = state.take;
    warnings_ = {};
    Scene scene = *state.scene;
    edit(scene, render_overlay(scene, state.changes), "the viewer", warnings_);
    validate(scene);
    stage(scene);
    const double frame = scene.settings.animation.frame;
    scene = still_at(std::move(scene), frame, warnings_);
    still_ = std::make_shared<const Scene>(scene);
    scene.settings.render.denoise = true;  // For its guides.

    const uint32_t most = std::ranges::max(scene.settings.film.resolution) / kSmallestPreview;
    if (most > 1) {
      render(preview_of(scene, state, std::min(shrink_, most)), true, false);
      const auto taken = std::chrono::steady_clock::now() - start;
      shrink_ = std::clamp(taken > 90ms ? shrink_ + 1 : taken < 40ms ? shrink_ - 1 : shrink_, 5u, 12u);
      // The next move is likely to come at once, and what follows would hold it up.
      board_.wait([&](const State& now) { return now.take != take_; }, 60ms);
    }
    if (most > 4) render(preview_of(scene, state, 3), true, true);
    add_inspection_passes(scene, state);
    render(scene, false, true);
  }

 private:
  void give_up_if_outdated() const {
    if (board_.shows([&](const State& state) { return state.take != take_ || state.closing; }))
      throw Outdated{};
  }

  void render(const Scene& scene, bool is_preview, bool may_give_up) {
    if (may_give_up) give_up_if_outdated();
    Warnings of_preview;
    Warnings& warnings = is_preview ? of_preview : warnings_;
    const Guides guides = finishing_of(scene, warnings).denoise.value_or(Guides{});
    if (renderer_) {
      renderer_->update(scene, warnings);
    } else {
      renderer_.emplace(scene, warnings);
    }
    const auto publish = [&](RenderResult result, bool is_last) {
      const auto frame = std::make_shared<const Frame>(std::move(result), still_, guides, take_, is_preview,
                                                       !may_give_up, is_last);
      board_.write([&](State& state) {
        state.frame = frame;
        state.render_error.clear();
        if (is_preview) return;
        state.full_frame = frame;
        state.render_warnings = warnings_.messages();
      });
    };
    RenderControl control;
    control.warnings = &warnings;
    if (may_give_up) control.on_progress = [&](double /*fraction*/) { give_up_if_outdated(); };
    if (!is_preview) {
      control.on_iteration = [&](const RenderSoFar& so_far) {
        if (so_far.samples_per_pixel != scene.settings.render.spp) publish(so_far.develop(true), false);
      };
    }
    publish(renderer_->render(control), !is_preview);
    // The denoiser gets every core for a preview.
    if (is_preview) board_.wait([&](const State& state) { return !needs_denoising(state); }, 2s);
  }

  Board& board_;
  std::optional<Renderer> renderer_;
  std::shared_ptr<const Scene> loaded_, still_;
  Warnings warnings_;
  uint64_t take_ = 0;
  uint32_t shrink_ = 8;  // Follows how long the first previews take.
};

// Polls, since that also sees files that are replaced by renaming, and those on a network.
class Watch {
 public:
  void add(const fs::path& file) {
    if (!file.empty() && !stamps_.contains(file)) stamps_[file] = stamp_of(file);
  }

  void add(const Scene& scene) {
    for (const fs::path& file : scene.sources) add(file);
    for (const Texture& texture : scene.textures) add(texture.file);
    for (const Light& light : scene.lights) {
      add(light.file);
      add(light.lights.file);
    }
  }

  // Since the last call.
  bool has_changed() {
    bool changed = false;
    for (auto& [file, stamp] : stamps_) {
      const Stamp now = stamp_of(file);
      changed |= std::exchange(stamp, now) != now;
    }
    return changed;
  }

 private:
  using Stamp = std::pair<fs::file_time_type, uintmax_t>;

  static Stamp stamp_of(const fs::path& file) {
    std::error_code missing;
    return {last_write_time(file, missing), file_size(file, missing)};
  }

  std::map<fs::path, Stamp> stamps_;
};

}  // namespace

void keep_rendering(Board& board) {
  Takes takes(board);
  for (uint64_t take = 0;;) {
    const State state = board.wait([&](const State& now) { return now.take != take; });
    if (state.closing) return;
    if (std::exchange(take, state.take) == state.take) continue;
    try {
      takes.shoot(state);
    } catch (const Outdated&) {
      continue;
    } catch (const std::exception& failure) {
      board.write([&](State& now) { now.render_error = failure.what(); });
    }
  }
}

void keep_loading(Board& board, const SceneOptions& files) {
  Watch watch;
  watch.add(*board.read().scene);
  bool is_pending = false;
  while (!board.wait([](const State&) { return false; }, 120ms).closing) {
    // An editor may still be writing, so the files must first come to rest.
    const bool was_pending = std::exchange(is_pending, watch.has_changed());
    if (is_pending || !was_pending) continue;
    try {
      Warnings warnings;
      const auto scene = std::make_shared<const Scene>(open_scene(files, warnings));
      watch.add(*scene);
      board.write([&](State& state) {
        state.scene = scene;
        state.load_error.clear();
        state.load_warnings = warnings.messages();
        ++state.take;
      });
    } catch (const std::exception& failure) {
      // The file to mend, which an error names first, may be new to the scene.
      const std::string_view text = failure.what();
      watch.add(text.substr(0, text.find(':')));
      board.write([&](State& state) { state.load_error = text; });
    }
  }
}

}  // namespace lambent::viewer
