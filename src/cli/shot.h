#pragma once

#include "cli/frames.h"
#include "cli/messages.h"
#include "cli/stats.h"

namespace lambent::cli {

// One camera's view, and where it goes.
struct Shot {
  Scene scene;
  Paths outputs;
  FrameRange frames{};
  std::optional<Part> part{};  // If set, the outputs are files for `merge`.
  bool is_sequence = false;  // Otherwise it is the one frame of `animation.frame`, which may lie between two.
  bool is_read_each_frame = false;  // `scene` then holds only one.
};

// Renders its frames and writes them, which uses up its scene. Returns the exit status. Throws Error.
int shoot(Shot& shot, const RenderOptions& options, const Stats& stats, ShownWarnings& warnings);

}  // namespace lambent::cli
