#include <algorithm>
#include <csignal>

#include "base/files.h"
#include "cli/image_files.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/scene_options.h"
#include "cli/stats.h"
#include "cli/verbs.h"
#include "compile/pass_list.h"
#include "render/denoise.h"
#include "render/outputs.h"
#include "scene/settings_table.h"
#include "scene/staging.h"

namespace lambent::cli {
namespace {

namespace fs = std::filesystem;

// Named after the scene, in the current folder. chair.obj often has a texture chair.png.
Paths default_outputs(const Scene& scene, const fs::path& scene_file) {
  std::string stem = scene_file.stem().string();
  while (is_input(scene, stem + ".png") || is_input(scene, stem + ".exr")) stem += ".render";
  return {stem + ".png", stem + ".exr"};
}

// What can be known without the scene, so that a slip does not wait for a long load.
void check_names(const RenderOptions& options) {
  for (const fs::path& file : options.outputs) check_image_name(file);
  if (!options.contact_sheet.empty()) check_sheet_name(options.contact_sheet);
  if (!options.stats.empty() && lower_extension(options.stats) != ".json") {
    throw UsageError(
        fmt::format("--stats takes a name that ends in .json, not '{}'", options.stats.string()));
  }
}

void check_outputs(const ImageWriter& writer, const Paths& outputs, const fs::path& sheet) {
  for (const fs::path& file : outputs) writer.check(file);
  if (sheet.empty()) return;
  writer.check(sheet);
  const auto is_sheet = [&](const fs::path& file) {
    return weakly_canonical(absolute(file)) == weakly_canonical(absolute(sheet));
  };
  if (std::ranges::any_of(outputs, is_sheet)) {
    throw UsageError(
        fmt::format("'{}' cannot be both the render and its contact sheet; rename one", sheet.string()));
  }
}

// The user may have given them other names.
Guides guides_among(const PassList& passes) {
  Guides guides;
  for (const DataPass& pass : passes.data) {
    if (pass.kind == DataKind::kAlbedo) guides.albedo = pass.name;
    if (pass.kind == DataKind::kNormal) guides.normal = pass.name;
  }
  return guides;
}

RenderResult render_with_progress(Renderer& renderer, const std::atomic<bool>& stop) {
  Progress progress;
  return renderer.render({.on_progress = [&](double fraction) { progress.update(fraction); }, .stop = &stop});
}

// A step that fails does not cost the render, or the other files.
template <class Step>
bool attempt(const Step& step) {
  try {
    step();
    return true;
  } catch (const std::exception& failure) {
    report(failure);
    return false;
  }
}

bool write_all(const ImageWriter& writer, const Paths& files, const RenderResult& result) {
  bool all_written = true;
  for (const fs::path& file : files) {
    all_written &= attempt([&] {
      const size_t more = writer.write(file, result) - 1;
      say("Wrote {}{}", file.string(),
          more == 0
              ? ""
              : fmt::format(", and {} more as {}", more, ImageWriter::file_of_pass(file, "PASS").string()));
    });
  }
  return all_written;
}

// The noisy render is written first, since running out of memory or a second Ctrl-C ends the process.
bool denoise_safely(const ImageWriter& writer, const fs::path& file, const Guides& guides,
                    RenderResult& result) {
  constexpr double kSecondsWorthSaving = 10;
  if (result.seconds > kSecondsWorthSaving || result.interrupted)
    attempt([&] { writer.write(file, result); });
  say("Denoising.");
  if (attempt([&] { denoise(result, guides); })) return true;
  say("Writing the render as it is.");
  return false;
}

// One camera's view, and where it goes.
struct Shot {
  Scene scene;
  Paths outputs;
};

// Unless the user names a file or a camera, every camera that names its own images makes them.
std::vector<Shot> plan_shots(const Scene& scene, const RenderOptions& options) {
  std::vector<Shot> shots;
  const bool named = !scene.cameras.empty() && !scene.cameras.front().outputs.empty();
  if (named && options.outputs.empty() && scene.settings.render.camera.empty()) {
    for (const Camera& camera : scene.cameras) {
      if (!camera.outputs.empty()) shots.emplace_back(scene).scene.cameras = {camera};
    }
  }
  if (shots.empty()) shots.emplace_back(scene);
  if (shots.size() > 1 && !(options.stats.empty() && options.contact_sheet.empty())) {
    throw UsageError(
        fmt::format("--stats and --contact-sheet describe one image, but the scene makes {}; add --camera",
                    shots.size()));
  }
  std::set<fs::path> taken;
  for (auto& [view, outputs] : shots) {
    stage(view);
    validate(view.settings);
    outputs = options.outputs;
    if (outputs.empty()) outputs = named_outputs(view, active_camera(view), taken);
    if (outputs.empty()) outputs = default_outputs(view, options.scene.files[0]);
    check_outputs(ImageWriter(view, ocio_config()), outputs, options.contact_sheet);
  }
  if (!options.stats.empty()) check_output(scene, options.stats);
  return shots;
}

int shoot(Shot& shot, const RenderOptions& options, Stats stats, ShownWarnings& warnings) {
  Scene& scene = shot.scene;
  const Paths& outputs = shot.outputs;
  const ImageWriter writer(scene, ocio_config());
  const Guides guides = guides_among(list_passes(scene, warnings));
  const bool denoising = scene.settings.render.denoise;
  const auto fullest =
      std::ranges::find_if(outputs, [&](const fs::path& file) { return writer.keeps_passes(file); });
  if (!scene.passes.empty() && fullest == outputs.end() && options.contact_sheet.empty()) {
    warnings.add({},
                 "no output holds the passes; add -o FILE.exr, or --set film.separate_passes=true for a "
                 "picture of each");
  }
  warnings.show();

  const Stopwatch preparing;
  Renderer renderer(scene, warnings);
  scene = {};  // The renderer has its own copy of the meshes.
  stats.prepare_seconds = preparing.seconds();
  stats.isa = renderer.isa();
  warnings.show();

  const std::atomic<bool>& stop = catch_interrupts();
  say("Loaded in {}. Rendering with {}; Ctrl-C keeps the image so far.",
      duration_text(stats.load_seconds + stats.prepare_seconds), stats.isa);
  RenderResult result = render_with_progress(renderer, stop);
  say("{} {}x{} at {} {} per pixel in {}{}", result.interrupted ? "Interrupted: rendered" : "Rendered",
      result.image.width, result.image.height, result.samples_per_pixel,
      result.samples_per_pixel == 1 ? "sample" : "samples", duration_text(result.seconds),
      result.interrupted ? ". Writing the image so far; Ctrl-C again quits." : "");

  bool done = true;
  if (denoising) {
    const Stopwatch filtering;
    done = denoise_safely(writer, fullest == outputs.end() ? outputs.front() : *fullest, guides, result);
    stats.denoise_seconds = filtering.seconds();
  }

  const Stopwatch writing;
  done &= write_all(writer, outputs, result);
  if (!options.contact_sheet.empty()) {
    done &= attempt([&] {
      writer.write_contact_sheet(options.contact_sheet, result);
      say("Wrote {}", options.contact_sheet.string());
    });
  }
  stats.write_seconds = writing.seconds();
  if (!options.stats.empty()) write_stats(options.stats, stats, result);
  // Ctrl-C is the user's way to say "enough". A job manager must not count a frame that it ended as done.
  const bool terminated = result.interrupted && interrupting_signal() == SIGTERM;
  return done && !terminated ? kDone : kFailed;
}

}  // namespace

int render(const RenderOptions& options) {
  check_names(options);
  Stats stats;
  ShownWarnings warnings;

  const Stopwatch loading;
  Scene scene = load(options.scene, warnings);
  warnings.show();
  std::vector<Shot> shots = plan_shots(scene, options);
  scene = {};
  stats.load_seconds = loading.seconds();

  int status = kDone;
  for (Shot& shot : shots) {
    status = std::max(status, shoot(shot, options, stats, warnings));
    stats.load_seconds = 0;
    if (interrupting_signal() != 0 && &shot != &shots.back()) {
      say("Interrupted: the other cameras are not rendered.");
      return kFailed;
    }
  }
  return status;
}

}  // namespace lambent::cli
