#include <algorithm>

#include "base/files.h"
#include "cli/frames.h"
#include "cli/image_files.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/scene_options.h"
#include "cli/shot.h"
#include "cli/verbs.h"
#include "compile/pass_list.h"
#include "render/outputs.h"
#include "render/part_file.h"
#include "scene/names.h"
#include "scene/settings_table.h"
#include "scene/staging.h"

namespace lambent::cli {
namespace {

namespace fs = std::filesystem;

std::optional<Part> parse_part(const std::string& text) {
  if (text.empty()) return {};
  const size_t slash = std::min(text.find('/'), text.size() - 1);
  const Part part{parse_number<uint32_t>(text.substr(0, slash)).value_or(0),
                  parse_number<uint32_t>(text.substr(slash + 1)).value_or(0)};
  if (!is_valid(part)) {
    throw UsageError(
        fmt::format("--part takes I/N, such as 2/8, with 1 <= I <= N <= {}; not '{}'", kMostParts, text));
  }
  return part;
}

// Whether any frame would replace a precious file, under a name that the user has not typed.
bool is_spared(const Shot& shot, const fs::path& name) {
  const fs::path pattern = shot.is_sequence ? with_place_for_number(name) : name;
  for (uint32_t frame = shot.frames.first; frame <= shot.frames.last; ++frame) {
    if (is_precious(shot.scene, numbered(pattern, frame))) return true;
  }
  return false;
}

// Named after the scene, in the current folder. chair.obj often has a texture chair.png.
Paths default_outputs(const Shot& shot, const fs::path& scene_file) {
  std::string stem = scene_file.stem().string();
  if (const auto& part = shot.part) return {fmt::format("{}.{}-of-{}.part", stem, part->number, part->count)};
  while (is_spared(shot, stem + ".png") || is_spared(shot, stem + ".exr")) stem += ".render";
  return {stem + ".png", stem + ".exr"};
}

void check_numbering(const RenderOptions& options, const FrameRange& frames) {
  Paths files = options.outputs;
  if (!options.contact_sheet.empty()) files.push_back(options.contact_sheet);
  for (const fs::path& file : files) {
    if (frames.first == frames.last || is_movie(file) || takes_number(file)) continue;
    throw UsageError(fmt::format("each of the frames {}:{} would replace '{}'; name it '{}'", frames.first,
                                 frames.last, file.string(), with_place_for_number(file).string()));
  }
}

bool is_same_place(const fs::path& a, const fs::path& b) {
  return weakly_canonical(absolute(a)) == weakly_canonical(absolute(b));
}

void check_part_names(const RenderOptions& options) {
  if (!options.cluster.empty()) throw UsageError("--cluster makes its own parts; leave out --part");
  if (!options.contact_sheet.empty())
    throw UsageError("a part has no contact sheet; use `lambent contact-sheet` on the merged image");
  for (const fs::path& file : options.outputs) {
    if (is_part_name(file)) continue;
    throw UsageError(fmt::format(
        "cannot write '{}': a part's name ends in .part or .exr; `lambent merge` makes the picture",
        file.string()));
  }
  std::ranges::for_each(options.outputs, check_writable);
}

// What can be known without the scene, so that a slip does not wait for a long load.
void check_names(const RenderOptions& options) {
  const bool is_part = parse_part(options.part).has_value();
  if (is_part) check_part_names(options);
  if (!options.checkpoint.empty()) check_writable(options.checkpoint);
  for (const fs::path& file : is_part ? Paths() : options.outputs) {
    if (is_movie(file) && takes_number(file))
      throw UsageError(
          fmt::format("'{}' holds all the frames; take the #### out of its name", file.string()));
    (is_movie(file) ? check_writable : check_image_name)(file);
  }
  if (const std::optional<FrameRange> frames = parse_frames(options.frames))
    check_numbering(options, *frames);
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
  const auto is_sheet = [&](const fs::path& file) { return is_same_place(file, sheet); };
  if (std::ranges::any_of(outputs, is_sheet)) {
    throw UsageError(
        fmt::format("'{}' cannot be both the render and its contact sheet; rename one", sheet.string()));
  }
}

// A movie takes the whole animation unless told otherwise.
void choose_frames(Shot& shot, const RenderOptions& options, const Conversion& conversion) {
  shot.is_sequence = !options.frames.empty() || std::ranges::any_of(options.outputs, is_movie);
  const auto own = static_cast<uint32_t>(shot.scene.settings.animation.frame);
  const std::optional<FrameRange> typed = parse_frames(options.frames);
  shot.frames = typed               ? *typed
                : !shot.is_sequence ? FrameRange{own, own}
                : conversion.frames ? *conversion.frames
                                    : all_frames(shot.scene);
  shot.is_read_each_frame = shot.is_sequence && conversion.is_one_frame;
  if (shot.is_read_each_frame && !options.cluster.empty()) {
    throw UsageError(
        fmt::format("'{}' is read anew for each frame, which --cluster cannot do; render one frame at a time "
                    "with --set animation.frame=N",
                    options.scene.files[0].string()));
  }
  check_numbering(options, shot.frames);
}

void check_checkpoint(const Shot& shot, const RenderOptions& options) {
  if (options.checkpoint.empty()) return;
  if (!options.cluster.empty() &&
      (shot.frames.first == shot.frames.last || std::ranges::any_of(shot.outputs, is_movie))) {
    throw UsageError(
        "with --cluster, --checkpoint only lists the finished frames of a sequence of images; leave it out");
  }
  Paths others = shot.outputs;
  others.insert(others.end(), {options.stats, options.contact_sheet});
  for (const fs::path& own : {options.checkpoint, with_place_for_number(options.checkpoint)}) {
    for (const fs::path& other : others) {
      if (!other.empty() &&
          is_same_place(numbered(own, shot.frames.first), numbered(other, shot.frames.first)))
        throw UsageError(
            fmt::format("'{}' cannot be both an output and the checkpoint; rename one", other.string()));
    }
  }
}

// Those that get a file of their own.
std::vector<std::string> separate_passes(const Scene& scene) {
  if (!scene.settings.film.separate_passes) return {};
  Warnings shown_later;
  const PassList passes = list_passes(scene, shown_later);
  std::vector<std::string> names;
  std::ranges::transform(passes.light, std::back_inserter(names), &LightPass::name);
  for (const DataPass& pass : passes.data) {
    if (!pass.is_borrowed) names.push_back(pass.name);
  }
  return names;
}

void check_pass_files(const ImageWriter& writer, const Paths& images,
                      const std::vector<std::string>& passes) {
  for (const fs::path& image : images) {
    for (const std::string& pass : passes) {
      const fs::path file = ImageWriter::file_of_pass(image, pass);
      writer.check(file);
      if (std::ranges::count(images, file) > 0)
        throw UsageError(fmt::format("'{}' cannot be both an image and a pass; rename one", file.string()));
    }
  }
}

void check_shot(const Shot& shot, const RenderOptions& options) {
  const ImageWriter writer(shot.scene, ocio_config());
  const std::vector<std::string> separate = separate_passes(shot.scene);
  for (const fs::path& file : shot.outputs) {
    if (is_movie(file)) writer.check(file);
  }
  for (uint32_t frame = shot.frames.first; frame <= shot.frames.last; ++frame) {
    const Paths images = images_at(shot.outputs, frame);
    if (shot.part) {
      for (const fs::path& file : images) check_output(shot.scene, file);
    } else {
      check_outputs(writer, images, numbered(options.contact_sheet, frame));
      check_pass_files(writer, images, separate);
    }
    if (!options.stats.empty()) check_output(shot.scene, numbered(options.stats, frame));
  }
}

// Unless the user names a file or a camera, every camera that names its own images makes them.
std::vector<Shot> plan_shots(const Scene& scene, const RenderOptions& options, const Conversion& conversion) {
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
  if (shots.size() > 1 && !(options.checkpoint.empty() && options.part.empty())) {
    throw UsageError(fmt::format(
        "--checkpoint and --part are for one camera, but the scene renders {}; add --camera", shots.size()));
  }
  std::set<fs::path> taken;
  for (Shot& shot : shots) {
    Scene& view = shot.scene;
    Paths& outputs = shot.outputs;
    stage(view);
    validate(view.settings);
    choose_frames(shot, options, conversion);
    shot.part = parse_part(options.part);
    outputs = options.outputs;
    if (outputs.empty()) {
      if (!shot.part)
        outputs = named_outputs(active_camera(view), std::bind_front(is_spared, std::cref(shot)), taken);
      for (const fs::path& file : outputs) output_format(file);
      if (outputs.empty()) outputs = default_outputs(shot, options.scene.files[0]);
      if (shot.is_sequence) std::ranges::transform(outputs, outputs.begin(), with_place_for_number);
    }
    check_shot(shot, options);
    check_checkpoint(shot, options);
  }
  return shots;
}

}  // namespace

int render(const RenderOptions& options) {
  check_names(options);
  Stats stats;
  ShownWarnings warnings;

  const Stopwatch loading;
  Conversion conversion;
  Scene scene = load(options.scene, warnings, &conversion);
  warnings.show();
  std::vector<Shot> shots = plan_shots(scene, options, conversion);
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
