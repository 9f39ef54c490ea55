#pragma once

#include <span>
#include <vector>

#include "kernel/types/scene.h"
#include "math/ray.h"

namespace lambent::cpu {

// Traced paths that wait to be shaded: few enough to stay in a thread's cache, and enough to fill the lanes
// once they are sorted by material. They lie in rows, since sorting regroups them one by one.
template <class F, template <class> class Record>
class Queues {
 public:
  static constexpr uint32_t kPaths = 1024;

  bool empty() const { return waiting_ == 0; }
  bool has_room() const { return waiting_ + kWidth <= kPaths; }

  // Lanes whose `queue` is kNone are dropped.
  LM_INLINE void add(const Record<F>& path, const Hit<F>& hit, const Uint<F>& queue) {
    const Mask<F> waits = queue != kNone;
    if (!any(waits)) return;
    if (paths_.size() < rows_ + kWidth) {
      paths_.resize(rows_ + kWidth);
      hits_.resize(rows_ + kWidth);
      unsorted_.resize(rows_ + kWidth);
      sorted_.resize(rows_ + 2 * kWidth);
    }
    put(&paths_[rows_], path);
    put(&hits_[rows_], hit);
    for_each_lane(waits, [&](uint32_t i) { unsorted_[waiting_++] = {lane(queue, i), rows_ + i}; });
    rows_ += kWidth;
  }

  // Calls visit(form, rows, active) for batches of one form, which is kNone for those that left the scene.
  // Nothing may be added meanwhile.
  template <class Visit>
  LM_INLINE void drain(const kernel::SceneView& scene, Visit&& visit) {
    sort(scene.queue_count);
    uint32_t begin = 0;
    for (uint32_t queue = 0; queue < scene.queue_count; ++queue) {
      const uint32_t form = scene.queue_forms[queue];
      if (queue + 1 < scene.queue_count && scene.queue_forms[queue + 1] == form) continue;
      const uint32_t end = queue_ends_[queue];
      for (uint32_t i = begin; i < end; i += kWidth) {
        // Spare lanes repeat the first, so that whatever they read is there to be read.
        const Mask<F> active = Lanes<F>::lane_numbers() + i < end;
        visit(form, select(active, Lanes<F>::load(&sorted_[i]), sorted_[i]), active);
      }
      begin = end;
    }
  }

  LM_INLINE Record<F> paths(const Uint<F>& rows) const { return fetch<F>(paths_.data(), rows); }
  LM_INLINE Hit<F> hits(const Uint<F>& rows) const { return fetch<F>(hits_.data(), rows); }

 private:
  static constexpr uint32_t kWidth = Lanes<F>::kWidth;

  struct Waiting {
    uint32_t queue, row;
  };

  // A counting sort, which leaves the end of each queue in `queue_ends_`.
  void sort(uint32_t queue_count) {
    const auto waiting = std::span(unsorted_).first(waiting_);
    queue_ends_.assign(queue_count + 1, 0);
    for (const Waiting& path : waiting) ++queue_ends_[path.queue + 1];
    for (uint32_t i = 1; i < queue_ends_.size(); ++i) queue_ends_[i] += queue_ends_[i - 1];
    for (const Waiting& path : waiting) sorted_[queue_ends_[path.queue]++] = path.row;
    waiting_ = 0;
    rows_ = 0;
  }

  std::vector<Record<float>> paths_;
  std::vector<Hit<float>> hits_;
  uint32_t rows_ = 0;
  std::vector<Waiting> unsorted_;
  uint32_t waiting_ = 0;
  std::vector<uint32_t> sorted_;
  std::vector<uint32_t> queue_ends_;
};

}  // namespace lambent::cpu
