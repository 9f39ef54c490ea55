#include "render/sampling.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <utility>

#include "render/checkpoint.h"
#include "render/develop.h"
#include "render/state_file.h"

namespace lambent {
namespace {

void leave_out_other_parts(const Part& part, const kernel::Window& window, transport::RenderState& state) {
  if (part == Part{}) return;
  std::ranges::fill(state.stopped, 1);
  for (const PixelRun& run : pixels_of(part, window.width, window.height))
    std::fill_n(&state.stopped[run.first], run.length, 0);
}

uint64_t samples_in(const transport::RenderState& state) {
  return std::transform_reduce(state.pixels.begin(), state.pixels.end(), uint64_t{0}, std::plus(),
                               [](const kernel::PixelSum& pixel) { return uint64_t{pixel.samples}; });
}

// Decides when a checkpoint is saved.
class Keeper {
 public:
  Keeper(Checkpoint& checkpoint, const CompiledScene& scene, transport::Launcher& launcher, Headway& headway)
      : checkpoint_(checkpoint),
        scene_(scene),
        launcher_(launcher),
        headway_(headway),
        saved_samples_(samples_in(headway.state)) {}

  void before_short_iteration() {
    launcher_.collect(headway_.state);
    if (!headway_.fork) headway_.fork = headway_.state;
    ++headway_.short_iterations;
  }

  void after_iteration() {
    if (waited() >= checkpoint_.interval()) save();
  }

  bool wants_pause() const { return waited() >= patience_; }

  // A pause drops the work in flight, so one that finds nothing new has come too soon.
  void on_pause() { patience_ = save() ? first_patience() : 2 * patience_; }

  // Returns whether there were new samples.
  bool save() {
    launcher_.collect(headway_.state);
    const uint64_t samples = samples_in(headway_.state);
    const bool is_new = std::exchange(saved_samples_, samples) != samples;
    if (is_new || !checkpoint_.is_current()) checkpoint_.save(scene_, headway_);
    saved_at_ = Clock::now();
    return is_new;
  }

 private:
  using Clock = std::chrono::steady_clock;

  double waited() const { return std::chrono::duration<double>(Clock::now() - saved_at_).count(); }
  // An iteration that is nearly over may end first.
  double first_patience() const { return 1.25 * checkpoint_.interval() + 1; }

  Checkpoint& checkpoint_;
  const CompiledScene& scene_;
  transport::Launcher& launcher_;
  Headway& headway_;
  uint64_t saved_samples_;
  Clock::time_point saved_at_ = Clock::now();
  double patience_ = first_patience();
};

RenderSoFar so_far(const CompiledScene& scene, transport::Launcher& launcher, Headway& headway) {
  return {headway.state.samples, [&](bool with_passes) {
            launcher.collect(headway.state);
            RenderResult result;
            if (with_passes) {
              develop(scene, headway.state, result);
            } else {
              develop_beauty(scene, headway.state, result);
            }
            result.seconds = headway.position.seconds;
            return result;
          }};
}

}  // namespace

bool take_samples(const CompiledScene& scene, transport::Launcher& launcher, transport::RenderState& state,
                  const transport::Limits& limits, const RenderControl& control) {
  leave_out_other_parts(control.part, scene.window, state);
  Headway headway{state};
  transport::Watchers watchers;
  std::optional<Keeper> keeper;
  if (control.checkpoint != nullptr) {
    control.checkpoint->restore(scene, control.part, limits, headway);
    keeper.emplace(*control.checkpoint, scene, launcher, headway);
    watchers.before_short_iteration = [&] { keeper->before_short_iteration(); };
    watchers.wants_pause = [&] { return keeper->wants_pause(); };
    watchers.on_pause = [&] { keeper->on_pause(); };
  }
  state.is_glance = transport::is_glance(scene, limits);
  if (!keeper || state.is_glance) state.final_samples = limits.samples;
  watchers.after_iteration = [&] {
    if (keeper) keeper->after_iteration();
    if (control.on_iteration) control.on_iteration(so_far(scene, launcher, headway));
  };
  try {
    const bool finished =
        transport::run_iterations(launcher, state, headway.position, limits, control.on_progress, watchers);
    if (keeper) keeper->save();
    return finished;
  } catch (...) {
    launcher.collect(state);  // Or a device would give this film to its next render.
    throw;
  }
}

}  // namespace lambent
