#pragma once

// What the host hands to every kernel.

#include "backends/cuda/bvh/bvh.h"
#include "kernel/allocation.h"
#include "kernel/path.h"

namespace lambent::cuda {

inline constexpr uint32_t kBlockSize = 128;

// X(enumerator, function, blocks that must fit on a multiprocessor, which caps the registers).
#define LM_KERNELS(X)                    \
  X(kListJobs, list_jobs, 8)             \
  X(kPlanStarts, plan_starts, 1)         \
  X(kStartPaths, start_paths, 8)         \
  X(kTracePaths, trace_paths, 8)         \
  X(kMarchPaths, march_paths, 4)         \
  X(kRoutePaths, route_paths, 8)         \
  X(kPlanQueues, plan_queues, 1)         \
  X(kSortPaths, sort_paths, 8)           \
  X(kShadePaths, shade_paths, 3)         \
  X(kShadeAndCast, shade_and_cast, 4)    \
  X(kTraceShadows, trace_shadows, 8)     \
  X(kDeliverShadows, deliver_shadows, 8) \
  X(kDimShadows, dim_shadows, 4)         \
  X(kOpenBounces, open_bounces, 8)       \
  X(kWalkWhitted, walk_whitted, 4)       \
  X(kProbePixels, probe_pixels, 3)       \
  X(kAddSamples, add_samples, 4)         \
  X(kCreditBounces, credit_bounces, 8)   \
  X(kFitGuides, fit_guides, 4)           \
  X(kMeasureErrors, measure_errors, 8)   \
  X(kSpreadErrors, spread_errors, 8)     \
  X(kTotalShares, total_shares, 8)       \
  X(kEvenShares, even_shares, 8)         \
  X(kStopPixels, stop_pixels, 8)

#define LM_ENUMERATOR(Name, function, blocks) Name,
enum class Kernel : uint8_t { LM_KERNELS(LM_ENUMERATOR) };
#undef LM_ENUMERATOR

#define LM_NAME(Name, function, blocks) #function,
inline constexpr std::array kKernelNames{LM_KERNELS(LM_NAME)};
#undef LM_NAME

// The next samples of some pixels. Sample s of pixel p has the slot p x sample_count + s, so that the
// camera rays of a warp are nearly the same. The jobs of one pixel follow each other, in order.
struct Batch {
  const kernel::PixelJob<float>* pixels;
  uint32_t pixel_count, sample_count;

  LM_INLINE uint32_t slots() const { return pixel_count * sample_count; }
};

// Atomic additions to one cache line take turns, so busy counters are kept this far apart.
using CacheLine = std::array<uint32_t, 32>;

// A batch's progress. It stays on the device, so the host can launch round after round without waiting.
struct Counters {
  uint32_t first_start, next_start;  // The slots whose paths start in this round.
  uint32_t paths;                    // That have a ray to trace.
  uint32_t traced, waiting, dimmed;
  uint32_t path_cursor, shadow_cursor;
  uint32_t pixels;  // Jobs, or pixels that have not stopped.
  kernel::ShareTotal shares;
  unsigned long long rays;  // The type that CUDA adds atomically.
  CacheLine gap;            // Shading adds to both `paths` and `shadows`.
  uint32_t shadows;
};

struct Queue {
  uint32_t size, first;
  CacheLine gap;
};

// Where a path stands in line.
struct alignas(8) Place {
  uint32_t queue, rank;
};

// A ray that the path guide learns from.
struct Bounce {
  uint32_t bin_plus_one;  // 0 if there is none.
  float before;           // The luminance that its sample had when it set out; negative until that is known.
};
using Bounces = std::array<Bounce, 3>;

struct Work {
  kernel::SceneView scene;
  BvhView bvh;
  Batch batch;
  kernel::SampleSums film;
  Counters* counters;
  Queue* queues;

  // As in transport::RenderState.
  kernel::PixelSum* pixels;
  uint8_t* stopped;
  float* const* layers;
  kernel::Allotment* allotments;
  kernel::GuideMoments* moments;
  Vec4f* splits;
  float* densities;

  // The runs of samples that take the pixels to a mean of `end`, as far as there is room for them.
  kernel::PixelJob<float>* jobs;
  uint32_t job_capacity, run, end;
  Bounces* bounces;  // By slot; null if nothing is to be learned from these paths.
  uint32_t* legs;    // By slot; null unless they are counted for kernel::Allotment.

  // Each of these has `capacity` rows. Shading moves the paths that go on to `next_paths`, with no gaps.
  uint32_t capacity;
  kernel::Path<float>* paths;
  kernel::Path<float>* next_paths;
  Hit<float>* hits;
  Place* places;
  uint32_t* sorted;  // Rows of `paths`, queue after queue.
  kernel::ShadowRay<float>* shadows;
  uint32_t* obstacles;  // The visibility bits of what each shadow ray met.
  uint32_t* dimmed;     // Rows of `shadows` that met only sheer objects.
};

}  // namespace lambent::cuda
