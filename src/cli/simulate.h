#pragma once

#include "cli/verbs.h"

namespace lambent::cli {

struct SimulateOptions {
  SceneOptions scene;
  std::string frames;  // A:B, N or "all".
  std::filesystem::path stats;
};
int simulate(const SimulateOptions& options);

}  // namespace lambent::cli
