#pragma once

#include <bit>
#include <span>
#include <vector>

#include "backends/cpu/module/queues.h"
#include "kernel/stages/shadow.h"
#include "rays/stream.h"

namespace lambent::cpu {

// Takes shadow rays through sheer objects, one surface at a time. They are sorted by material at each, as
// paths are, so that the few which go far keep the lanes full.
template <class F>
class SheerShadows {
 public:
  void add(const kernel::ShadowRay<F>& shadow, const Mask<F>& active) {
    if (!any(active)) return;
    if (count_ == batches_.size()) batches_.emplace_back();
    batches_[count_++] = {shadow, active};
  }

  // Delivers the light of all that were added. Returns the number of rays. Calls dimmed(shadow, lanes) for
  // those that have come through something.
  template <class Dimmed>
  uint64_t finish(const kernel::SceneView& scene, const kernel::SampleSums& film,
                  const rays::HierarchyView& hierarchy, rays::Stream<F>& stream, Dimmed&& dimmed) {
    const uint32_t blockers = kernel::blocker_visibility(scene),
                   seen = blockers | kernel::sheer_visibility(scene);
    uint64_t rays = 0;
    for (uint32_t crossing = 0; crossing <= kernel::kMaxCrossings && count_ > 0; ++crossing) {
      stream.closest_hits(
          hierarchy, std::span(batches_).first(count_),
          [&](const Batch& batch) { return rays::Query<F>{batch.shadow.ray, seen, batch.active}; },
          [&](const Batch& batch, const Hit<F>& hit) {
            rays += std::popcount(lane_bits(batch.active));
            const Mask<F> met = batch.active && hit.object != kNone;
            kernel::deliver(scene, film, batch.shadow, batch.active && !met);
            if (!any(met)) return;
            const Uint<F> object = select(met, hit.object, 0u);
            const Mask<F> sheer = met && (gather(scene.visibilities, object) & blockers) == 0u;
            queues_.add(batch.shadow, hit, select(sheer, fetch<F>(scene.finishes, object).queue, kNone));
          });
      count_ = 0;
      queues_.drain(scene, [&](uint32_t /*form*/, const Uint<F>& rows, const Mask<F>& active) {
        kernel::ShadowRay<F> shadow = queues_.paths(rows);
        const Mask<F> lit = kernel::shadow_detail::dim_shadow(scene, queues_.hits(rows), active, shadow);
        dimmed(shadow, lit);
        add(shadow, lit);
      });
    }
    count_ = 0;
    return rays;
  }

 private:
  struct Batch {
    kernel::ShadowRay<F> shadow;
    Mask<F> active;
  };

  Queues<F, kernel::ShadowRay> queues_;
  std::vector<Batch> batches_;
  size_t count_ = 0;
};

}  // namespace lambent::cpu
