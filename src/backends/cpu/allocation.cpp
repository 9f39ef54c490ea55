#include "backends/cpu/allocation.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <ranges>

namespace lambent::cpu {
namespace {

constexpr int kReach = 2;
constexpr float kLeastShare = 0.2f, kGreatestShare = 8;

// How far the mean has moved since it had half the samples tells the error of stratified samples. Their own
// variance does not: it is just as great where stratification leaves no noise.
void measure(const kernel::PixelSum& pixel, float dark_level, transport::Allotment& allotment) {
  if (pixel.samples == allotment.samples) return;
  const auto mean = static_cast<float>(luminance(pixel.light) / pixel.samples);
  const float before = to_float(allotment.samples), now = to_float(pixel.samples);
  const float moved =
      square(mean - allotment.mean) / (square(std::max(mean, allotment.mean)) + square(dark_level));
  allotment.variance = mix(allotment.variance, moved * before * now / (now - before), 0.5f);
  allotment.mean = mean;
  allotment.samples = pixel.samples;
}

// The pixels of a frame's other parts have no samples.
bool takes_part(const transport::Allotment& allotment) { return allotment.samples > 0; }

// Of the neighbours alone: a pixel whose own luck decided its number of samples would be biased.
float error_around(const std::vector<transport::Allotment>& allotments, int width, int height, int x, int y) {
  float sum = 0, count = 0;
  for (int row = std::max(y - kReach, 0); row <= std::min(y + kReach, height - 1); ++row) {
    for (int column = std::max(x - kReach, 0); column <= std::min(x + kReach, width - 1); ++column) {
      const transport::Allotment& neighbour = allotments[static_cast<size_t>(row) * width + column];
      if ((row == y && column == x) || !takes_part(neighbour)) continue;
      sum += neighbour.variance;
      ++count;
    }
  }
  return std::pow(ratio_or_zero(sum, count), 0.45f);  // The root would be best, were the estimate exact.
}

}  // namespace

void allocate_samples(const kernel::SceneView& scene, transport::RenderState& state) {
  std::vector<transport::Allotment>& allotments = state.allotments;
  tbb::parallel_for(size_t{0}, allotments.size(),
                    [&](size_t i) { measure(state.pixels[i], scene.dark_level, allotments[i]); });
  if (state.samples < 2) return;

  const auto width = static_cast<int>(scene.window.width), height = static_cast<int>(scene.window.height);
  tbb::parallel_for(0, height, [&](int y) {
    for (int x = 0; x < width; ++x) {
      transport::Allotment& allotment = allotments[static_cast<size_t>(y) * width + x];
      if (takes_part(allotment)) allotment.share = error_around(allotments, width, height, x, y);
    }
  });
  auto own = allotments | std::views::filter(takes_part);
  // Twice, since the limits move the mean.
  for (int round = 0; round < 2; ++round) {
    double sum = 0, count = 0;
    for (const transport::Allotment& allotment : own) {
      sum += allotment.share;
      ++count;
    }
    const auto mean = static_cast<float>(sum / std::max(count, 1.0));
    for (transport::Allotment& allotment : own) {
      allotment.share = mean > 1e-4f ? clamp(allotment.share / mean, kLeastShare, kGreatestShare) : 1;
    }
  }
}

}  // namespace lambent::cpu
