#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "base/files.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/scene_options.h"
#include "cli/stats.h"
#include "cli/verbs.h"
#include "render/outputs.h"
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
  for (const fs::path& file : options.outputs) {
    try {
      output_format(file);
    } catch (const Error& failure) {
      throw UsageError(failure.what());
    }
    check_writable(file);
  }
  if (!options.stats.empty() && lower_extension(options.stats) != ".json") {
    throw UsageError(
        fmt::format("--stats takes a name that ends in .json, not '{}'", options.stats.string()));
  }
}

fs::path ocio_config() {
  const char* variable = std::getenv("OCIO");
  return variable != nullptr ? variable : "";
}

RenderResult render_with_progress(Renderer& renderer, const std::atomic<bool>& stop) {
  Progress progress;
  return renderer.render({.on_progress = [&](double fraction) { progress.update(fraction); }, .stop = &stop});
}

// A file that fails does not cost the others.
bool write_all(const ImageWriter& writer, const Paths& files, const RenderResult& result) {
  bool all_written = true;
  for (const fs::path& file : files) {
    try {
      writer.write(file, result);
      say("Wrote {}", file.string());
    } catch (const std::exception& failure) {
      report(failure);
      all_written = false;
    }
  }
  return all_written;
}

}  // namespace

int render(const RenderOptions& options) {
  check_names(options);
  Stats stats;
  ShownWarnings warnings;

  const Stopwatch loading;
  Scene scene = load(options.scene, warnings);
  stage(scene);
  stats.load_seconds = loading.seconds();
  warnings.show();

  const Paths outputs =
      options.outputs.empty() ? default_outputs(scene, options.scene.files[0]) : options.outputs;
  const ImageWriter writer(scene, ocio_config());
  for (const fs::path& file : outputs) writer.check(file);
  if (!options.stats.empty()) check_output(scene, options.stats);

  const Stopwatch preparing;
  Renderer renderer(scene, warnings);
  scene = {};  // The renderer has its own copy of the meshes.
  stats.prepare_seconds = preparing.seconds();
  stats.isa = renderer.isa();
  warnings.show();

  const std::atomic<bool>& stop = catch_interrupts();
  say("Loaded in {}. Rendering with {}; Ctrl-C keeps the image so far.",
      duration_text(stats.load_seconds + stats.prepare_seconds), stats.isa);
  const RenderResult result = render_with_progress(renderer, stop);
  say("{} {}x{} at {} {} per pixel in {}{}", result.interrupted ? "Interrupted: rendered" : "Rendered",
      result.image.width, result.image.height, result.samples_per_pixel,
      result.samples_per_pixel == 1 ? "sample" : "samples", duration_text(result.seconds),
      result.interrupted ? ". Writing the image so far; Ctrl-C again quits." : "");

  const Stopwatch writing;
  const bool written = write_all(writer, outputs, result);
  stats.write_seconds = writing.seconds();
  if (!options.stats.empty()) write_stats(options.stats, stats, result);
  // Ctrl-C is the user's way to say "enough". A job manager must not count a frame that it ended as done.
  const bool terminated = result.interrupted && interrupting_signal() == SIGTERM;
  return written && !terminated ? kDone : kFailed;
}

}  // namespace lambent::cli
