#include "transport/iterations.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <optional>

namespace lambent::transport {
namespace {

// A guide's tables cost as much as so many samples, which a small, quick picture would never win back.
constexpr size_t kSamplesBefore = 1 << 16;

}  // namespace

uint32_t iteration_end(uint32_t index) {
  // Short at first, for an early image and a measure of speed; then long, for coherent rays. An
  // interrupted iteration leaves no pixel with more than twice the samples of another.
  constexpr uint32_t kLongest = 64;
  for (uint32_t end = 1; end < kLongest; end *= 2) {
    if (index < end) return end;
  }
  return (index / kLongest + 1) * kLongest;
}

bool is_glance(const kernel::Constants& scene, const Limits& limits) {
  const size_t pixels = size_t{scene.window.width} * scene.window.height;
  return scene.reuses_paths && limits.seconds <= 0 &&
         limits.samples <= std::clamp<size_t>(kSamplesBefore / pixels, 1, kLongestGlance);
}

bool learns(const kernel::Constants& scene, const RenderState& state) {
  constexpr uint32_t kMostSamples = 256;  // Of a pixel. Later ones would add little.
  return scene.guide.cell_count > 0 && iteration_end(state.samples) < state.final_samples &&
         state.samples >= std::bit_floor(kSamplesBefore / state.pixels.size()) &&
         state.samples - state.guide.first_sample < kMostSamples;
}

bool counts_legs(const kernel::Constants& scene, const RenderState& state) {
  return scene.allocates_samples && state.samples < kernel::kFirstSharing &&
         state.final_samples > kernel::kFirstSharing;
}

Lessons lessons_at(const kernel::Constants& scene, const RenderState& state, uint32_t end) {
  if (iteration_end(end - 1) != end) return {};
  const bool measures = scene.allocates_samples && std::has_single_bit(end) && end < state.final_samples;
  return {learns(scene, state), measures, measures && end >= kernel::kFirstSharing};
}

uint32_t run_length(const kernel::Constants& scene, const RenderState& state, uint32_t end,
                    bool has_photons) {
  if (!scene.allocates_samples || state.is_glance) return end - state.samples;
  // Runs of an eighth of the iteration let pixels take more or fewer. Every pixel should see each round of
  // photons.
  return std::clamp(std::bit_floor(state.samples) / 8, 1u, has_photons ? 1u : 8u);
}

uint32_t samples_within(const Limits& limits, uint32_t samples, double seconds, double seconds_per_sample) {
  if (limits.seconds <= 0 || seconds_per_sample <= 0) return limits.samples;
  const double more = std::max((limits.seconds - seconds) / seconds_per_sample, 0.0);
  return static_cast<uint32_t>(std::min<double>(samples + more, limits.samples));
}

bool run_iterations(Launcher& launcher, RenderState& state, Position& position, const Limits& limits,
                    const std::function<void(double)>& on_progress, const Watchers& watchers) {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&, before = position.seconds] {
    return before + std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const auto stopped = [&] { return limits.stop != nullptr && limits.stop->load() && state.samples > 0; };
  const Heartbeat heartbeat = [&](double done) {
    const double by_samples =
        std::lerp(state.samples, std::max(position.goal, state.samples), done) / limits.samples;
    const double by_time = limits.seconds > 0 ? elapsed() / limits.seconds : 0;
    if (on_progress) on_progress(std::min(std::max(by_samples, by_time), 1.0));
    return !stopped() && !(state.samples > 0 && watchers.wants_pause && watchers.wants_pause());
  };

  heartbeat(0);
  double seconds_per_sample = state.samples > 0 ? position.seconds / state.samples : 0;
  // When and where the iteration began. A launcher that is stopped may leave `state.samples` within one.
  double began = 0;
  std::optional<uint32_t> first;
  while (!stopped()) {
    if (position.goal <= state.samples) {
      began = elapsed();
      const uint32_t end = state.is_glance ? limits.samples : iteration_end(state.samples);
      const uint32_t goal = std::min(end, samples_within(limits, state.samples, began, seconds_per_sample));
      if (goal <= state.samples || state.all_stopped) break;
      if ((goal < end || state.is_glance) && watchers.before_short_iteration)
        watchers.before_short_iteration();
      position.goal = goal;
      first = state.samples;
    }
    const bool ended = launcher.advance(state, position.goal, heartbeat);
    position.seconds = elapsed();
    if (ended) {
      if (first) seconds_per_sample = (position.seconds - began) / (position.goal - *first);
      state.samples = position.goal;
      if (watchers.after_iteration) watchers.after_iteration();
    } else if (!stopped() && watchers.on_pause) {
      watchers.on_pause();
    }
  }
  launcher.collect(state);
  const bool finished = state.samples >= limits.samples || !stopped();
  if (finished && on_progress) on_progress(1);
  return finished;
}

}  // namespace lambent::transport
