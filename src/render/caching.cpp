#include "render/caching.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "render/checkpoint.h"

namespace lambent {

bool complete_caches(Gatherer& gatherer, transport::Limits& limits, RenderControl& control) {
  constexpr double kMostOfTheTime = 0.75;
  const double work = gatherer.samples_of_work();
  if (work == 0) return true;
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  // The parts of a frame, and the runs of a checkpoint, must all have the same caches.
  const bool is_timed = limits.seconds > 0 && control.part == Part{} && control.checkpoint == nullptr;
  const auto stopped = [&] { return limits.stop != nullptr && limits.stop->load(); };
  double fraction = 0;
  Warnings unheard;
  Warnings& warnings = control.warnings != nullptr ? *control.warnings : unheard;
  const bool is_complete = gatherer.complete(
      [&](double done) {
        const double by_time = is_timed ? elapsed() / limits.seconds : 0;
        fraction = std::min(std::max(done * work / (work + limits.samples), by_time), 1.0);
        if (control.on_progress) control.on_progress(fraction);
        return !stopped() && by_time < kMostOfTheTime;
      },
      warnings);

  const bool was_stopped = !is_complete && stopped();
  if (!is_complete && !was_stopped) {
    warnings.add({},
                 "the time limit left the irradiance cache unfinished, so parts of the image are coarser or "
                 "noisier, and it is not saved; allow more time, or lower gi.view_rate");
  }
  // A stopped render still takes a first sample, and one of unfinished caches must not be resumed.
  if (was_stopped && control.checkpoint != nullptr && !exists(control.checkpoint->file()))
    control.checkpoint = nullptr;
  if (is_timed) limits.seconds = std::max(limits.seconds - elapsed(), 1e-9);
  if (control.on_progress) {
    control.on_progress = [fraction, report = std::move(control.on_progress)](double rest) {
      report(std::lerp(fraction, 1.0, rest));
    };
  }
  return !was_stopped;
}

}  // namespace lambent
