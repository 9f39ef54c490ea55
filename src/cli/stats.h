#pragma once

#include <filesystem>

#include "render/render.h"

namespace lambent::cli {

// Summed over the frames of a sequence.
struct Stats {
  double load_seconds = 0;
  double prepare_seconds = 0;
  double indirect_seconds = 0;  // The part of those and of the render's that went to `gather`'s caches.
  double render_seconds = 0;
  double denoise_seconds = 0;
  double write_seconds = 0;
  uint64_t rays = 0;
  std::string isa;
};

// The file of `--stats`. Throws Error.
void write_stats(const std::filesystem::path& file, const Stats& stats, const RenderResult& result);

}  // namespace lambent::cli
