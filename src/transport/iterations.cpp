#include "transport/iterations.h"

#include <algorithm>
#include <chrono>

namespace lambent::transport {

uint32_t iteration_end(uint32_t index) {
  // Short at first, for an early image and a measure of speed; then long, for coherent rays. An
  // interrupted iteration leaves no pixel with more than twice the samples of another.
  constexpr uint32_t kLongest = 64;
  for (uint32_t end = 1; end < kLongest; end *= 2) {
    if (index < end) return end;
  }
  return (index / kLongest + 1) * kLongest;
}

bool run_iterations(Launcher& launcher, RenderState& state, const Limits& limits,
                    const std::function<void(double)>& on_progress) {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const auto stopped = [&] { return limits.stop != nullptr && limits.stop->load() && state.samples > 0; };

  if (on_progress) on_progress(static_cast<double>(state.samples) / limits.samples);
  double seconds_per_sample = 0;
  while (state.samples < limits.samples && !state.all_stopped && !stopped()) {
    const uint32_t first = state.samples;
    uint32_t count = std::min(iteration_end(first), limits.samples) - first;
    const double began = elapsed();
    if (limits.seconds > 0 && seconds_per_sample > 0) {
      count =
          static_cast<uint32_t>(std::clamp<double>((limits.seconds - began) / seconds_per_sample, 0, count));
      if (count == 0) break;
    }
    const Heartbeat heartbeat = [&](double done) {
      const double by_time = limits.seconds > 0 ? elapsed() / limits.seconds : 0;
      if (on_progress) on_progress(std::min(std::max((first + done * count) / limits.samples, by_time), 1.0));
      return !stopped();
    };
    if (!launcher.advance(state, first + count, heartbeat)) break;
    state.samples += count;
    seconds_per_sample = (elapsed() - began) / count;
  }
  launcher.collect(state);
  const bool finished = state.samples >= limits.samples || !stopped();
  if (finished && on_progress) on_progress(1);
  return finished;
}

}  // namespace lambent::transport
