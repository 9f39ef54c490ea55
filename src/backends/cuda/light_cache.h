#pragma once

#include "backends/cuda/executor.h"
#include "transport/light_tutor.h"

namespace lambent::cuda {

// A device's copy of the light cache. The state stays the original: it is given the tallies of each batch
// that ends, and has its lessons on the host.
class LightCacheCopy {
 public:
  explicit LightCacheCopy(const kernel::FlatScene& scene) : tutor_(scene) {}

  size_t bytes() const;
  void allocate(Executor& executor);

  // Before the state's next samples. `is_new` if another state was there before.
  void prepare(Executor& executor, transport::RenderState& state, bool is_new);
  // On the device; null if the sweep does without.
  const kernel::LightCacheView* view_for(const kernel::Sweep& sweep) const;

  void begin_batch(Executor& executor, const transport::LightCache& cache) const;
  void end_batch(Executor& executor, transport::LightCache& cache) const;
  void give_lesson(transport::RenderState& state, uint32_t end) {
    is_stale_ |= tutor_.give_lesson(state, end);
  }

 private:
  transport::LightTutor tutor_;
  Memory device_view_, slots_, leanings_, tallies_, claims_;
  kernel::LightCacheView view_{};
  bool is_stale_ = true;
};

}  // namespace lambent::cuda
