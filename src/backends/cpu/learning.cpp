#include "backends/cpu/learning.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <atomic>

#include "base/memory.h"
#include "kernel/guide.h"
#include "kernel/reuse.h"

namespace lambent::cpu {

void credit_bounces(const kernel::SceneView& scene, std::span<const Bounce> bounces,
                    std::span<const Vec4f> sums, uint32_t slots, transport::Guide& guide) {
  constexpr size_t kAhead = 16;
  for (size_t i = 0; i < bounces.size(); ++i) {
    __builtin_prefetch(&guide.moments[bounces[std::min(i + kAhead, bounces.size() - 1)].bin], 1);
    const Bounce& bounce = bounces[i];
    float light = luminance(sums[bounce.slot].xyz()) - bounce.before;
    for (size_t haul = bounce.slot + size_t{kernel::kFoundHaul} * slots;
         bounce.slot < slots && haul < sums.size(); haul += slots)
      light += luminance(sums[haul].xyz());
    const kernel::GuideMoments credit = kernel::guide_credit(light, scene.dark_level);
    if (credit.sum == 0) continue;
    kernel::GuideMoments& bin = guide.moments[bounce.bin];
    std::atomic_ref(bin.sum).fetch_add(credit.sum, std::memory_order_relaxed);
    std::atomic_ref(bin.squares).fetch_add(credit.squares, std::memory_order_relaxed);
  }
}

float image_noise(const transport::RenderState& state) {
  constexpr size_t kLooks = 1 << 14;
  float sum = 0, count = 0;
  for (size_t i = 0; i < state.allotments.size(); i += state.allotments.size() / kLooks | 1) {
    const kernel::Allotment& allotment = state.allotments[i];
    if (!allotment.takes_part()) continue;
    sum += allotment.variance / allotment.share;
    ++count;
  }
  return ratio_or_zero(sum, count * square(to_float(state.samples)));
}

void fit_guides(transport::Guide& guide) {
  const size_t cells = guide.moments.size() / kernel::kGuideBins;
  const bool is_first = guide.splits.empty();
  guide.splits.resize(cells * kernel::kGuideSplits);
  guide.densities.resize(cells * kernel::kGuideBins);
  tbb::parallel_for(size_t{0}, cells, [&](size_t cell) {
    const auto* bins = &guide.moments[cell * kernel::kGuideBins];
    if (!is_first &&
        std::none_of(bins, bins + kernel::kGuideBins, [](const auto& bin) { return bin.sum > 0; }))
      return;
    kernel::fit_guide(bins, &guide.splits[cell * kernel::kGuideSplits],
                      &guide.densities[cell * kernel::kGuideBins]);
  });
  if (!is_first) return;
  prefer_huge_pages(guide.moments);
  prefer_huge_pages(guide.splits);
  prefer_huge_pages(guide.densities);
}

void measure_errors(const kernel::Constants& scene, transport::RenderState& state) {
  tbb::parallel_for(size_t{0}, state.allotments.size(), [&](size_t i) {
    kernel::measure_error(state.pixels[i], scene.dark_level, state.allotments[i]);
  });
}

void share_samples(const kernel::Constants& scene, std::span<kernel::Allotment> allotments) {
  using kernel::ShareTotal;
  const kernel::Window& window = scene.window;
  tbb::parallel_for(0u, window.height, [&](uint32_t y) {
    for (uint32_t x = 0; x < window.width; ++x)
      kernel::take_error_around(window, x, y, allotments.data(), scene.reuses_paths);
  });
  for (int round = 0; round < kernel::kEvenings; ++round) {
    const ShareTotal total = tbb::parallel_reduce(
        tbb::blocked_range(size_t{0}, allotments.size()), ShareTotal{},
        [&](const auto& range, ShareTotal sum) {
          for (size_t i = range.begin(); i < range.end(); ++i) sum.add(allotments[i]);
          return sum;
        },
        [](const ShareTotal& a, const ShareTotal& b) {
          return ShareTotal{a.units + b.units, a.pixels + b.pixels};
        });
    tbb::parallel_for(size_t{0}, allotments.size(),
                      [&](size_t i) { kernel::even_out(total, allotments[i]); });
  }
}

}  // namespace lambent::cpu
