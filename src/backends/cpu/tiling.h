#pragma once

#include <vector>

#include "transport/state.h"

namespace lambent::cpu {

// The work of one tile. It comes in slices, each with its share of every pixel's runs of samples, so that a
// noisy tile needs no more memory than another. Where paths are reused, the first is a short one that
// shows whether that pays.
class TileJobs {
 public:
  // Returns false after the last.
  bool next_slice();

  const std::vector<kernel::PixelJob<float>>& jobs() const { return jobs_; }
  const uint16_t* patches() const { return patches_.data(); }  // By job.
  uint32_t run() const { return run_; }

  // Whether reusing paths is worth a trial here.
  bool tries_reuse() const { return tries_reuse_; }
  // After a trial that did not pay, on the way to `end` samples.
  void rest_reuse(uint32_t end, transport::RenderState& state) const;

 private:
  friend class Tiling;

  static constexpr uint32_t kWhole = 256;

  struct Due {
    kernel::PixelJob<float> first;
    uint32_t runs;
    uint16_t patch;
  };

  std::vector<Due> pixels_;
  bool tries_reuse_ = false;
  uint32_t run_ = 0, done_ = 0, next_ = 0, step_ = 0;  // In kWhole parts of the work.
  std::vector<kernel::PixelJob<float>> jobs_;
  std::vector<uint16_t> patches_;
};

// Divides an iteration into square tiles of some thousands of samples: enough to keep a wavefront full for
// most of its rounds. They must not depend on the number of threads, since they decide which rays share a
// packet.
//
// Where paths are reused, a tile is whole patches. The pixels of one share some of their noise, so its
// outline would show: it is frayed, and lies elsewhere in each iteration.
class Tiling {
 public:
  // For the way to `end` samples, in runs of `run`.
  Tiling(const kernel::Constants& scene, const transport::RenderState& state, uint32_t end, uint32_t run,
         bool reuses_paths);

  uint32_t count() const { return columns_ * rows_; }
  void open(uint32_t index, TileJobs& tile) const;

 private:
  const kernel::Constants& scene_;
  const transport::RenderState& state_;
  uint32_t end_, run_, side_;
  bool reuses_paths_;
  // A pixel counts as lying further on by the shift, and by a number of its own below `fray_`.
  uint32_t salt_, shift_x_ = 0, shift_y_ = 0, fray_ = 1;
  uint32_t columns_, rows_;
};

}  // namespace lambent::cpu
