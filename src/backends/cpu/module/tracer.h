#pragma once

#include <bit>

#include "rays/query.h"

namespace lambent::cpu {

// Traces and counts the rays of neighbouring samples, which stay together through mirrors and towards lamps.
template <class F>
struct CoherentTracer {
  const rays::HierarchyView& hierarchy;
  uint64_t count = 0;

  Hit<F> closest_hit(const Ray<F>& ray, Uint<F> visibility, const Mask<F>& lanes) {
    count += std::popcount(lane_bits(lanes));
    return rays::closest_hit(hierarchy, ray, visibility, lanes, true);
  }
  Mask<F> unblocked(const Ray<F>& ray, uint32_t visibility, const Mask<F>& lanes) {
    count += std::popcount(lane_bits(lanes));
    return rays::unblocked(hierarchy, ray, visibility, lanes, true);
  }
};

}  // namespace lambent::cpu
