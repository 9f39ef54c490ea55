#include "cli/shot.h"

#include <algorithm>
#include <csignal>
#include <list>
#include <set>

#include "cli/cluster.h"
#include "cli/finishing.h"
#include "cli/image_files.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "cli/resumption.h"
#include "cli/scene_options.h"
#include "render/part_file.h"
#include "scene/film_size.h"
#include "scene/staging.h"
#include "scene/still.h"

namespace lambent::cli {
namespace {

namespace fs = std::filesystem;

RenderResult render_with_progress(Renderer& renderer, RenderControl control) {
  Progress progress;
  control.on_progress = [&](double fraction) { progress.update(fraction); };
  return renderer.render(control);
}

class Shooting {
 public:
  Shooting(Shot& shot, const RenderOptions& options, Stats stats, ShownWarnings& warnings)
      : shot_(shot),
        options_(options),
        stats_(std::move(stats)),
        warnings_(warnings),
        resumption_(shot, options, digests_) {
    const Settings& settings = shot.scene.settings;
    for (const fs::path& file : shot.outputs) {
      if (is_movie(file)) movies_.emplace_back(file, rendered_size(settings.film), settings.animation.fps);
    }
  }

  // A sequence ends at the first frame that fails, and its movies keep those before it.
  int run() {
    bool done = false;
    try {
      done = options_.cluster.empty() ? shoot_here() : shoot_on_cluster();
    } catch (const std::exception& failure) {
      warnings_.show();
      report(failure);
    }
    for (Movie& movie : movies_) {
      if (movie.frames() == 0) continue;
      done &= attempt([&] {
        movie.finish();
        say("Wrote {}, of {} {}", movie.file().string(), movie.frames(),
            movie.frames() == 1 ? "frame" : "frames");
      });
    }
    return done && !lost_a_save_ ? kDone : kFailed;
  }

 private:
  bool has_many_frames() const { return shot_.frames.first != shot_.frames.last; }

  Scene scene_at(uint32_t frame) {
    if (shot_.is_read_each_frame && frame != shot_.scene.settings.animation.frame) {
      SceneOptions options = options_.scene;
      options.overrides.push_back({"--frames", "animation.frame", std::to_string(frame)});
      Scene scene = load(options, warnings_);
      // A default camera and its studio must not follow the model.
      if (scene.cameras.empty()) scene.cameras = shot_.scene.cameras;
      stage(scene);
      return still_at(std::move(scene), frame, warnings_);
    }
    const double exact = shot_.is_sequence ? frame : shot_.scene.settings.animation.frame;
    return still_at(frame == shot_.frames.last ? std::move(shot_.scene) : shot_.scene, exact, warnings_);
  }

  void warn_of_lost_passes(const Scene& scene, const ImageWriter& writer) {
    const auto keeps = [&](const fs::path& file) { return writer.keeps_passes(file); };
    if (shot_.part || scene.passes.empty() || std::ranges::any_of(shot_.outputs, keeps) ||
        !options_.contact_sheet.empty())
      return;
    warnings_.add({},
                  "no output holds the passes; add -o FILE.exr, or --set film.separate_passes=true for a "
                  "picture of each");
  }

  bool skips(uint32_t frame, const Scene& scene) {
    if (!resumption_.is_finished(frame, scene)) return false;
    say("Skipped frame {}, which is finished.", frame);
    return true;
  }

  // Nothing if a part or one frame of many is interrupted, since it would be noisier than the others.
  std::optional<RenderResult> sample(Renderer& renderer, uint32_t frame, Checkpoint* checkpoint) {
    const std::atomic<bool>& stop = catch_interrupts();
    if (!std::exchange(has_begun_, true)) {
      say("Loaded in {}. Rendering with {}; Ctrl-C {}.",
          duration_text(stats_.load_seconds + stats_.prepare_seconds), stats_.isa,
          checkpoint != nullptr ? "saves the checkpoint"
          : has_many_frames()   ? "keeps the finished frames"
          : shot_.part          ? "drops the part"
                                : "keeps the image so far");
    }
    RenderResult result = render_with_progress(renderer, {.on_progress = {},
                                                          .stop = &stop,
                                                          .part = shot_.part.value_or(Part{}),
                                                          .checkpoint = checkpoint,
                                                          .warnings = &warnings_});
    stats_.indirect_seconds += renderer.indirect_seconds();
    warnings_.show();
    if (checkpoint != nullptr && checkpoint->is_current() && result.interrupted && exists(checkpoint->file()))
      say("Saved {}; the same command goes on from it.", checkpoint->file().string());
    if (has_many_frames() && (result.interrupted || stop)) {
      say("Interrupted: the frames {}:{} are not rendered.", frame, shot_.frames.last);
      return {};
    }
    if (shot_.part && result.interrupted) {
      say("Interrupted: the part {} is not written.", to_string(*shot_.part));
      return {};
    }
    say("{} {}{}{}x{} at {} {} per pixel in {}{}", result.interrupted ? "Interrupted: rendered" : "Rendered",
        shot_.part ? fmt::format("part {} of ", to_string(*shot_.part)) : "",
        shot_.is_sequence ? fmt::format("frame {} of {}:{}, ", frame, shot_.frames.first, shot_.frames.last)
                          : "",
        result.image.width, result.image.height, result.samples_per_pixel,
        result.samples_per_pixel == 1 ? "sample" : "samples", duration_text(result.seconds),
        result.interrupted ? ". Writing the image so far; Ctrl-C again quits." : "");
    stats_.render_seconds += result.seconds;
    stats_.rays += result.rays;
    return result;
  }

  // The outputs other than images.
  bool write_extras(const ImageWriter& writer, const RenderResult& result, uint32_t frame) {
    const Stopwatch writing;
    bool done = true;
    movies_.remove_if([&](Movie& movie) {
      const bool added = attempt([&] { writer.add_frame(movie, result); });
      done &= added;
      return !added;
    });
    if (!options_.contact_sheet.empty()) {
      done &= attempt([&] {
        const fs::path sheet = numbered(options_.contact_sheet, frame);
        writer.write_contact_sheet(sheet, result);
        say("Wrote {}", sheet.string());
      });
    }
    stats_.write_seconds += writing.seconds();
    if (!options_.stats.empty()) write_stats(numbered(options_.stats, frame), stats_, result);
    if (takes_number(options_.stats)) stats_ = {};
    return done;
  }

  bool write_part(const PartWriter& writer, const Paths& files, const RenderResult& result) const {
    bool done = true;
    for (const fs::path& file : files) {
      done &= attempt([&] {
        writer.write(file, *shot_.part, result);
        say("Wrote {}", file.string());
      });
    }
    return done;
  }

  bool shoot(uint32_t frame) {
    const Stopwatch preparing;
    Scene scene = scene_at(frame);
    if (skips(frame, scene)) return true;
    std::optional<Checkpoint> checkpoint = resumption_.open(frame, scene);
    const ImageWriter writer(scene, ocio_config());
    std::optional<PartWriter> part_writer;
    if (shot_.part) part_writer.emplace(scene, ocio_config(), &digests_);
    const Finishing finishing = finishing_of(scene, warnings_);
    warn_of_lost_passes(scene, writer);
    warnings_.show();

    if (renderer_) renderer_->update(scene, warnings_);
    Renderer& renderer = renderer_ ? *renderer_ : renderer_.emplace(std::exchange(scene, {}), warnings_);
    scene = {};  // The renderer has its own copy of the meshes.
    stats_.prepare_seconds += preparing.seconds();
    stats_.isa = renderer.isa();
    warnings_.show();

    std::optional<RenderResult> result = sample(renderer, frame, checkpoint ? &*checkpoint : nullptr);
    if (!result) return false;
    const Paths files = images_at(shot_.outputs, frame);
    const Stopwatch filtering;
    bool done = part_writer || finish_safely(writer, files, finishing, *result);
    if ((finishing.denoise || finishing.smooth) && !part_writer)
      stats_.denoise_seconds += filtering.seconds();
    const Stopwatch writing;
    done &= part_writer ? write_part(*part_writer, files, *result) : write_all(writer, files, *result);
    stats_.write_seconds += writing.seconds();
    done &= write_extras(writer, *result, frame);
    if (done) note_finished(frame);
    if (checkpoint && !checkpoint->is_current()) lost_a_save_ = true;
    // Ctrl-C is the user's way to say "enough". A job manager must not count a frame that it ended as done.
    return done && !(result->interrupted && interrupting_signal() == SIGTERM);
  }

  void note_finished(uint32_t frame) {
    if (!attempt([&] { resumption_.finish(frame); })) lost_a_save_ = true;
  }

  bool shoot_here() {
    for (uint32_t frame = shot_.frames.first; frame <= shot_.frames.last; ++frame) {
      if (!shoot(frame)) return false;
    }
    return true;
  }

  // The workers write the images. Frames come in any order, and a movie takes them in its own.
  bool shoot_on_cluster() {
    const Stopwatch preparing;
    std::vector<uint32_t> frames;
    for (uint32_t frame = shot_.frames.first; frame <= shot_.frames.last; ++frame) {
      if (!resumption_.keeps_list() || !skips(frame, still_at(shot_.scene, frame, warnings_)))
        frames.push_back(frame);
    }
    if (frames.empty()) return true;
    const ImageWriter writer(shot_.scene, ocio_config());
    warn_of_lost_passes(shot_.scene, writer);
    Paths images = shot_.outputs;
    std::erase_if(images, is_movie);
    const bool has_extras = !movies_.empty() || !options_.contact_sheet.empty() || !options_.stats.empty();
    const std::atomic<bool>& stop = catch_interrupts();
    ClusterRun run(std::move(shot_.scene), options_.cluster, shot_.is_sequence ? ranges_of(frames) : "",
                   images, has_extras, warnings_);
    warnings_.show();
    stats_.prepare_seconds += preparing.seconds();
    stats_.isa = "cluster";

    std::set<uint32_t> waiting;
    auto due = frames.begin();
    Stopwatch rendering;
    Progress progress;
    while (const std::optional<uint32_t> frame =
               run.next(stop, [&](double done) { progress.update(done); })) {
      stats_.render_seconds += std::exchange(rendering, {}).seconds();
      progress.erase();
      for (const fs::path& file : images_at(images, *frame)) say("Wrote {}", file.string());
      waiting.insert(*frame);
      if (!has_extras) note_finished(*frame);
      for (; due != frames.end() && waiting.erase(*due) > 0; ++due) {
        if (!has_extras) continue;
        const RenderResult result = merge_parts(std::array{run.result_file(*due)}).result;
        fs::remove(run.result_file(*due));
        stats_.rays += result.rays;
        if (!write_extras(writer, result, *due)) return false;
        note_finished(*due);
      }
    }
    progress.erase();
    std::vector<uint32_t> left(due, frames.end());
    std::erase_if(left, [&](uint32_t frame) { return waiting.contains(frame); });
    if (!left.empty())
      say("{}: the frames {} are not rendered.", stop ? "Interrupted" : "The cluster's run failed",
          ranges_of(left));
    return left.empty();
  }

  Shot& shot_;
  const RenderOptions& options_;
  Stats stats_;
  ShownWarnings& warnings_;
  FileDigests digests_;
  Resumption resumption_;
  bool has_begun_ = false;
  bool lost_a_save_ = false;  // The work goes on, but the status says so.
  std::list<Movie> movies_;
  std::optional<Renderer> renderer_;
};

}  // namespace

int shoot(Shot& shot, const RenderOptions& options, const Stats& stats, ShownWarnings& warnings) {
  return Shooting(shot, options, stats, warnings).run();
}

}  // namespace lambent::cli
