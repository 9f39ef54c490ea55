#pragma once

#include <span>

#include "kernel/types/emission.h"
#include "kernel/types/scene.h"
#include "transport/photon_map.h"

namespace lambent::transport {

// What a run of photon paths leaves behind. Its histories count from its own first event.
struct PhotonBatch {
  std::vector<kernel::Photon<float>> photons;
  std::vector<kernel::PhotonEvent<float>> events;
  std::vector<Vec4f> first_hits;  // If it has a row for each path, they are set as PhotonBounce's,
  std::vector<uint32_t> paths;    // and this gets the row of each photon.
  uint64_t rays = 0;
};

// Runs the kernel's stages for photons. Its results depend on its arguments alone.
class PhotonTracer {
 public:
  virtual ~PhotonTracer() = default;

  // Adds to `batch` the job's paths from number `first` on. Several threads may call it at once.
  virtual void trace(const kernel::PhotonJob& job, uint32_t first, uint32_t count, PhotonBatch& batch) = 0;
  // Builds what pays only when millions of paths are to come. Later results round differently.
  virtual void expect_many() {}
  // Sets the media of every light.
  virtual void find_media(std::span<kernel::PhotonSource<float>> sources) = 0;
  // Samples of the path tracer, spread over the window. Each pair is of one pixel.
  virtual std::vector<Vec4f> glimpse(uint32_t count) = 0;
};

struct PhotonBudget {
  uint32_t count;  // Of the global map, and the most of the caustic one.
  size_t bytes;
  float radius;  // A factor.
};

// Runs on the calling thread's TBB arena. The camera decides only where most photons go: every part of the
// scene gets its light.
PhotonMaps trace_photon_maps(const kernel::FlatScene& scene, PhotonTracer& tracer,
                             const PhotonBudget& budget);

}  // namespace lambent::transport
