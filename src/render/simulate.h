#pragma once

#include "scene/scene.h"

namespace lambent {

struct SimulatedFrame {
  uint32_t frame;
  double time;  // Seconds.
  size_t particles;
  // The kilograms of soil in each holder, in the order of the scene; then "air", "spilled" and "supply".
  std::vector<std::pair<std::string, double>> mass;
};

// Runs a scene's effects without drawing them, and reports the frames from `first` to `last`. Throws Error.
std::vector<SimulatedFrame> simulate(const Scene& scene, uint32_t first, uint32_t last);

}  // namespace lambent
