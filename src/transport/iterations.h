#pragma once

#include <atomic>

#include "transport/launcher.h"

namespace lambent::transport {

// A render stops at the first that it reaches. It always takes one sample, so that there is an image.
struct Limits {
  uint32_t samples;
  double seconds = 0;  // 0: none.
  const std::atomic<bool>* stop = nullptr;
};

// The sample count at which the iteration that holds sample `index` ends. It depends on nothing else,
// so a longer render repeats a shorter one's work exactly.
uint32_t iteration_end(uint32_t index);

// A glance is so short that its time counts for more than its noise: one sample a pixel, or up to four in a
// thumbnail. It is one iteration, and reuses no paths, so a longer render starts again.
inline constexpr uint32_t kLongestGlance = 4;
bool is_glance(const kernel::Constants& scene, const Limits& limits);

// Whether the next iteration teaches the path guide.
bool learns(const kernel::Constants& scene, const RenderState& state);

// Whether the next samples add to kernel::Allotment::legs.
bool counts_legs(const kernel::Constants& scene, const RenderState& state);

// What a launcher learns once it has advanced `state` to `end` samples.
struct Lessons {
  bool fits_guide, measures_errors, shares_samples;
};
Lessons lessons_at(const kernel::Constants& scene, const RenderState& state, uint32_t end);

// How many of a pixel's samples make one job on the way to `end`.
uint32_t run_length(const kernel::Constants& scene, const RenderState& state, uint32_t end, bool has_photons);

// Where a render stands among its iterations. With its state, it is all that is needed to go on.
struct Position {
  uint32_t goal = 0;   // The end of the last iteration that was begun. It is finished before any other.
  double seconds = 0;  // So far. They count towards the limit.
};

// Each may be empty. To look at the state, they first have the launcher `collect` it.
struct Watchers {
  // A limit is about to cut an iteration short, so a longer render would go another way from here.
  std::function<void()> before_short_iteration{};
  // Asked along with the progress. If it says yes, `on_pause` is called soon, and the iteration goes on.
  std::function<bool()> wants_pause{};
  std::function<void()> on_pause{};
  std::function<void()> after_iteration{};
};

// The sample count that the limits allow, at the speed so far.
uint32_t samples_within(const Limits& limits, uint32_t samples, double seconds, double seconds_per_sample);

// Runs iterations until a limit is reached. Returns false if that limit was `stop`.
bool run_iterations(Launcher& launcher, RenderState& state, Position& position, const Limits& limits,
                    const std::function<void(double fraction)>& on_progress, const Watchers& watchers);

inline bool run_iterations(Launcher& launcher, RenderState& state, const Limits& limits,
                           const std::function<void(double fraction)>& on_progress) {
  Position position;
  return run_iterations(launcher, state, position, limits, on_progress, {});
}

}  // namespace lambent::transport
