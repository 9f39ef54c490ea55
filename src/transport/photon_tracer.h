#pragma once

#include "kernel/types/scene.h"
#include "transport/photon_map.h"

namespace lambent::transport {

class PhotonTracer;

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
