#pragma once

#include "kernel/path.h"

namespace lambent::kernel {

// A sum per sample in flight: its light in x, y and z, and in w how much of the backdrop it sees.
// Only the sample's own path writes to it, so the order of additions never depends on scheduling.
struct SampleSums {
  Vec4f* sums;
};

// The one place that adds light to the film.
template <class F>
LM_INLINE void add_light(const SampleSums& film, const Uint<F>& slot, const AutomatonStates<F>& /*states*/,
                         const Rgb<F>& light, const Mask<F>& active) {
  const F total = light.x + light.y + light.z;
  for_each_lane(active && total > 0.f && total < kHuge, [&](uint32_t i) {
    Vec4f& sum = film.sums[lane(slot, i)];
    sum = sum + Vec4f{lane(light.x, i), lane(light.y, i), lane(light.z, i), 0};
  });
}

template <class F>
LM_INLINE void add_transparency(const SampleSums& film, const Uint<F>& slot, const F& amount,
                                const Mask<F>& active) {
  for_each_lane(active, [&](uint32_t i) { film.sums[lane(slot, i)].w += lane(amount, i); });
}

// A pixel's totals. They are doubles because a float stops growing evenly after some 10^5 samples.
struct PixelSum {
  Vec3d light;
  float transparency;
  uint32_t samples;
};

// Adds the `count` samples from `first` on, whose sums are `stride` apart. It adds them in order, so
// that the total does not depend on how they were batched, and skips those that the pixel has.
LM_INLINE void add_samples(PixelSum& pixel, const Vec4f* sums, size_t stride, uint32_t first,
                           uint32_t count) {
  PixelSum total = pixel;
  for (; total.samples < first + count; ++total.samples) {
    const Vec4f sum = sums[(total.samples - first) * stride];
    total.light += as<double>(sum.xyz());
    total.transparency += sum.w;
  }
  pixel = total;
}

}  // namespace lambent::kernel
