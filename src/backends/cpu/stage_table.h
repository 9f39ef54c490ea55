#pragma once

#include "kernel/path.h"
#include "kernel/pixel.h"
#include "rays/hierarchy.h"
#include "transport/photon_tracer.h"

namespace lambent::cpu {

// A ray that the path guide learns from.
struct Bounce {
  uint32_t slot, bin;
  float before;  // The luminance that its sample had when it set out.
};

// Those past its capacity are not recorded.
struct BounceLog {
  Bounce* rows;
  uint32_t capacity, count;
};

// What the samples of a tile deal out among them; see kernel/reuse.h.
enum class Reuse : uint8_t { kNothing, kIndirectLight, kAllLight };

// In pixels. Light is dealt out among those of one patch that have the same kernel::team_of.
inline constexpr uint32_t kPatchSide = 16;

// The next samples of some neighbouring pixels. Sample s of pixel p has the slot p x sample_count + s.
struct Tile {
  const kernel::PixelJob<float>* pixels;
  uint32_t pixel_count, sample_count;
  BounceLog* bounces;
  // If set, each slot starts with this path in place of the camera's, and notes how far its first hit is.
  const kernel::Path<float>* paths = nullptr;
  float* distances = nullptr;
  Reuse reuse = Reuse::kNothing;      // With any, the film has kHaulCount sums for each slot,
  const uint16_t* patches = nullptr;  // and each job has its patch; see Tiling.
  float image_noise = 0;              // See cpu::image_noise.
  uint32_t* legs = nullptr;           // If set, it counts the rays of the beauty's paths, by their slots.
  // If set, the beauty's sweep notes by slot what each camera ray hits, so that probes need not trace it
  // again. It has room for a whole last vector.
  Hit<float>* camera_hits = nullptr;
};

struct Dealt {
  uint64_t rays;
  bool has_paid;  // For itself, and for noting the junctions.
};

// The work of transport::PhotonTracer.
struct PhotonStages {
  void* (*new_wavefront)();
  void (*delete_wavefront)(void* wavefront);
  void (*trace)(void* wavefront, const kernel::SceneView& scene, const rays::HierarchyView& hierarchy,
                const kernel::PhotonJob& job, uint32_t first, uint32_t count, transport::PhotonBatch& batch);
  void (*find_media)(const kernel::SceneView& scene, const rays::HierarchyView& hierarchy, uint32_t first,
                     uint32_t count, kernel::PhotonSource<float>* sources);
};

// The one thing that a module exports. Each module is the stages compiled for one instruction set,
// in a shared library of its own so that none of its inline functions is merged with another's.
struct StageTable {
  uint32_t lanes;
  // A thread's working memory.
  void* (*new_wavefront)();
  void (*delete_wavefront)(void* wavefront);
  // Adds to the tile's sums, and returns the number of rays. The result depends only on the arguments.
  uint64_t (*trace_tile)(void* wavefront, const kernel::SceneView& scene,
                         const rays::HierarchyView& hierarchy, const Tile& tile,
                         const kernel::SampleSums& film);
  // After the tile's last sweep, if it has any `reuse`.
  Dealt (*reuse_paths)(void* wavefront, const kernel::SceneView& scene, const rays::HierarchyView& hierarchy,
                       const Tile& tile, const kernel::SampleSums& film);
  // Adds to the probes' layers, and returns the number of rays.
  uint64_t (*probe_tile)(const kernel::SceneView& scene, const rays::HierarchyView& hierarchy,
                         const Tile& tile, float* const* layers);
  PhotonStages photons;
};

}  // namespace lambent::cpu

extern "C" {
// NOLINTBEGIN(readability-identifier-naming): exported names, which follow their libraries'.
#pragma GCC visibility push(default)
extern const lambent::cpu::StageTable lambent_stages_scalar;
extern const lambent::cpu::StageTable lambent_stages_baseline;
extern const lambent::cpu::StageTable lambent_stages_avx2;
extern const lambent::cpu::StageTable lambent_stages_avx512;
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
}
