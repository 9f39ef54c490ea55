#pragma once

// Sharing out samples in proportion to each pixel's relative error over the root of their cost, which makes
// the image's least for the time. Whenever the samples have doubled, a launcher takes every pixel through
// `measure_error`; and from kFirstSharing samples on, through `take_error_around` and then kEvenings times
// through `even_out`.

#include "kernel/pixel.h"
#include "math/sobol.h"

namespace lambent::kernel {

inline constexpr uint32_t kFirstSharing = 4;
inline constexpr int kEvenings = 2;  // Since the limits on a share move the mean.

// How many samples a pixel gets, and what that is judged by.
struct Allotment {
  float share = 1;       // Of the mean number.
  float variance = 0;    // Relative, and per sample.
  float mean = 0;        // Its luminance when it was last judged,
  uint32_t samples = 0;  // and its samples then.
  uint32_t legs = 0;     // The rays of its first kFirstSharing paths, which stand for its cost.

  // The pixels of a frame's other parts have no samples.
  LM_INLINE bool takes_part() const { return samples > 0; }
};

// How far the mean has moved since it had half the samples tells the error of stratified samples. Their own
// variance does not: it is just as great where stratification leaves no noise.
LM_INLINE void measure_error(const PixelSum& pixel, float dark_level, Allotment& allotment) {
  if (pixel.samples == allotment.samples) return;
  const auto mean = static_cast<float>(luminance(pixel.light) / pixel.samples);
  const float before = to_float(allotment.samples), now = to_float(pixel.samples);
  const float moved =
      square(mean - allotment.mean) / (square(max(mean, allotment.mean)) + square(dark_level));
  allotment.variance = mix(allotment.variance, moved * before * now / (now - before), 0.5f);
  allotment.mean = mean;
  allotment.samples = pixel.samples;
}

// Paths are reused within two teams of pixels, so that each can judge the other. Of two pixels side by side,
// one is drawn for each: a checkerboard would show in the noise.
LM_INLINE uint32_t team_of(uint32_t x, uint32_t y) { return (x ^ hash(x >> 1 | y << 16)) & 1; }

// Of the neighbours alone: a pixel whose own luck decided its number of samples would be biased. Where paths
// are reused, its team shares its luck.
LM_INLINE void take_error_around(const Window& window, uint32_t x, uint32_t y, Allotment* allotments,
                                 bool reuses_paths = false) {
  constexpr uint32_t kReach = 2;
  Allotment& own = allotments[size_t{y} * window.width + x];
  if (!own.takes_part()) return;
  const uint32_t team = team_of(window.x + x, window.y + y);
  float sum = 0, legs = 0;
  for (uint32_t row = y - min(y, uint32_t{kReach}); row < min(y + kReach + 1, window.height); ++row) {
    for (uint32_t column = x - min(x, uint32_t{kReach}); column < min(x + kReach + 1, window.width);
         ++column) {
      const Allotment& neighbour = allotments[size_t{row} * window.width + column];
      if (&neighbour == &own || !neighbour.takes_part()) continue;
      if (reuses_paths && team_of(window.x + column, window.y + row) == team) continue;
      sum += neighbour.variance;
      legs += to_float(max(neighbour.legs, 1u));
    }
  }
  own.share = std::pow(ratio_or_zero(sum, legs), 0.45f);  // The root would be best, were the estimate exact.
}

// In fixed point, so that the order of the additions does not matter.
struct ShareTotal {
  static constexpr float kUnit = 0x1p22f;
  uint64_t units = 0, pixels = 0;

  LM_INLINE void add(const Allotment& allotment) {
    if (!allotment.takes_part()) return;
    units += static_cast<uint64_t>(min(allotment.share, 0x1p12f) * kUnit);
    ++pixels;
  }
};

LM_INLINE void even_out(const ShareTotal& total, Allotment& allotment) {
  constexpr float kLeastShare = 0.2f, kGreatestShare = 8;
  if (!allotment.takes_part()) return;
  const float mean = static_cast<float>(total.units) / (ShareTotal::kUnit * static_cast<float>(total.pixels));
  allotment.share = mean > 1e-4f ? clamp(allotment.share / mean, kLeastShare, kGreatestShare) : 1;
}

// How many runs of `run` samples a pixel that has `samples` is owed when the mean number is to be `end`. It
// reaches its share evenly, by the time that shares are next given out: catching up at once would overrun
// the render's limits, and a tile's memory. `allotment` is null if all pixels get the same.
LM_INLINE uint32_t runs_due(const Allotment* allotment, uint32_t samples, uint32_t end, uint32_t run) {
  double wanted = end;
  if (allotment != nullptr && end >= 2) {
    const double judged_at = float_from_bits(bits_of(to_float(end - 1)) & 0x7f800000u);
    wanted =
        allotment->samples + (allotment->share * 2 * judged_at - allotment->samples) * (end / judged_at - 1);
  }
  const double runs = (wanted - samples) / run + 0.5;
  return runs > 0 ? static_cast<uint32_t>(runs) : 0;
}

}  // namespace lambent::kernel
