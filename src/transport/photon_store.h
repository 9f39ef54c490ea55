#pragma once

#include <functional>

#include "transport/photon_tracer.h"

namespace lambent::transport {

struct PhotonLimits {
  uint32_t paths;
  size_t photons = ~size_t{0};
  size_t bytes = ~size_t{0};  // Of the store and its map together.
  bool notes_first_hits = false;
  bool prefers_lattice = false;  // If all the paths fit. See kernel::PhotonJob.
};

struct Widening {
  float neighbours;  // Of its own power, that a photon should reach.
  float most;        // The greatest factor on its radius.
};

// Photons between their tracing and their map. It keeps its memory from one use to the next.
class PhotonStore {
 public:
  // Replaces the photons. It traces whole batches in parallel until it is near one of the limits.
  void trace(PhotonTracer& tracer, const kernel::PhotonJob& job, const PhotonLimits& limits);

  // Gives each photon the radius that holds about `neighbours` others, but at most most(position).
  void fit_radii(float neighbours, const std::function<float(const Vec3f&)>& most);

  // Widens the photons on surfaces that have few others of their kind around them: those that came by `sharp`
  // events alone, or the `others`. `seed` shifts the grid in which they are counted, so that it does not
  // show.
  void widen_sparse(const Widening& sharp, const Widening& others, uint32_t seed);

  // Sorts the photons into a map, with their power divided among the paths. Two levels of it differ in size
  // by 2 or, if it has `fine_levels`, by about the root of that.
  void build(uint32_t moments, bool fine_levels, PhotonMap& map);

  std::span<PhotonBatch> batches() { return std::span(batches_).first(batch_count_); }
  uint32_t paths() const { return paths_; }
  uint32_t batch_size() const { return batch_size_; }
  size_t bytes() const { return bytes_; }
  uint64_t rays() const { return rays_; }

 private:
  struct Entry {
    uint32_t bucket, row_key;
    uint32_t batch, index;
  };
  static constexpr size_t kBytesPerPhoton = 2 * (sizeof(kernel::Photon<float>) + sizeof(Entry)) +
                                            (kernel::kPhotonColumnCount + 4) * sizeof(uint32_t);
  static constexpr size_t kBytesPerEvent = 2 * sizeof(kernel::PhotonEvent<float>);

  void trace_batches(PhotonTracer& tracer, kernel::PhotonJob job, const PhotonLimits& limits,
                     bool as_lattice);
  float typical_power();
  void fill_buckets(std::span<const Entry> entries, uint32_t first_row, uint32_t first_bucket,
                    uint32_t end_bucket, std::span<const uint32_t> first_events, PhotonMap& map) const;

  std::vector<PhotonBatch> batches_;
  std::vector<std::vector<Entry>> entries_;  // By batch,
  std::vector<Entry> parted_;                // and then by the high bits of their buckets.
  std::vector<uint32_t> crowds_;             // The power in each cell of a hashed grid.
  uint32_t batch_count_ = 0, batch_size_ = 0, paths_ = 0;
  size_t photons_ = 0, bytes_ = 0;
  uint64_t rays_ = 0;
};

}  // namespace lambent::transport
