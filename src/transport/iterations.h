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

// Whether the iteration that holds sample `index` teaches the path guide. Later ones would add little.
inline bool learns_at(uint32_t index) { return index < 256; }

// Runs iterations until a limit is reached. Returns false if that limit was `stop`.
bool run_iterations(Launcher& launcher, RenderState& state, const Limits& limits,
                    const std::function<void(double fraction)>& on_progress);

}  // namespace lambent::transport
