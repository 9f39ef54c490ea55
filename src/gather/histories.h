#pragma once

// A cache point is gathered once, and read by paths in any state. So it keeps a colour for each class of
// history that the passes tell apart, from any state that can follow a diffuse event. A gathering path
// follows all those states at once, as one state of a new automaton whose "passes" are the classes.

#include <vector>

#include "kernel/types/gather.h"
#include "kernel/types/scene.h"

namespace lambent::gathering {

struct Histories {
  uint32_t class_count = 0;
  // The scene's automaton rows, and then those of all below.
  std::vector<uint32_t> rows;
  std::vector<kernel::HistoryReader> readers;  // For the scene's automata.

  // What stands in for the scene's tables while points are gathered. There is one sweep at least.
  std::vector<kernel::Sweep> sweeps;
  std::vector<kernel::Automaton> automata;
  std::vector<kernel::HistoryReader> gathering_readers;
};

// Throws Error if the passes tell too many histories apart.
Histories histories_of(const kernel::FlatScene& scene, bool with_direct_light);

}  // namespace lambent::gathering
