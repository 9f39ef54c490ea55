#pragma once

// The film's pixels: how an iteration's sums are added to them, and when they are clean enough.

#include "kernel/film.h"

namespace lambent::kernel {

// The beauty's totals. They are doubles because a float stops growing evenly after some 10^5 samples.
struct PixelSum {
  Vec3d light;
  double squares;  // Of the samples' luminances.
  float transparency;
  uint32_t samples;
};

// A pixel that takes part in an iteration. It is a record.
template <class F>
struct alignas(kRecordAlignment<F>) PixelJob {
  Uint<F> x, y;   // In the whole image.
  Uint<F> index;  // In the window.
  Uint<F> first_sample;
};

// Adds a pixel's next `count` samples, whose sums are `stride` apart. It adds them in order, so that the
// total does not depend on how they were batched.
LM_INLINE void add_samples(PixelSum& pixel, const Vec4f* sums, size_t stride, uint32_t count) {
  PixelSum total = pixel;
  for (uint32_t i = 0; i < count; ++i) {
    const Vec4f sum = sums[i * stride];
    total.light += as<double>(sum.xyz());
    total.squares += square(static_cast<double>(luminance(sum.xyz())));
    total.transparency += sum.w;
  }
  total.samples += count;
  pixel = total;
}

// Adds one pass of a row of sums to a pixel of its layer.
LM_INLINE void add_pass_sum(const SampleSums& film, uint32_t row, uint32_t pass, float* layer,
                            uint32_t pixel) {
  const float* sum = film.pass_row(row) + pass;
  float* total = layer + size_t{pixel} * 3;
  for (size_t c = 0; c < 3; ++c) total[c] += sum[c * film.pass_columns];
}

// Of the pixel's mean luminance, were its samples independent; stratified ones do better.
LM_INLINE float variance_of(const PixelSum& pixel) {
  if (pixel.samples < 2) return 0;
  const double count = pixel.samples;
  const double mean = luminance(pixel.light) / count;
  return max(static_cast<float>((pixel.squares / count - mean * mean) / (count - 1)), 0.f);
}

// A few samples that all miss a small bright thing look clean, so a pixel is judged only after this
// many, and together with its neighbours.
inline constexpr uint32_t kFewestAdaptiveSamples = 32;

// Whether the window's pixel (x, y) may stop. The error is relative as that of the relative MSE is.
LM_INLINE bool is_clean(const SceneView& scene, const PixelSum* pixels, uint32_t x, uint32_t y) {
  const Window& window = scene.window;
  for (uint32_t row = max(y, 1u) - 1; row < min(y + 2, window.height); ++row) {
    for (uint32_t column = max(x, 1u) - 1; column < min(x + 2, window.width); ++column) {
      const PixelSum& pixel = pixels[size_t{row} * window.width + column];
      if (pixel.samples == 0) continue;  // It belongs to another part of the frame.
      if (pixel.samples < kFewestAdaptiveSamples) return false;
      // The light on a catcher is not in the beauty, so its noise is not known.
      if (scene.has_catcher && pixel.transparency > 0) return false;
      const auto mean = static_cast<float>(luminance(pixel.light) / pixel.samples);
      if (variance_of(pixel) > square(scene.noise) * (mean * mean + square(scene.dark_level))) return false;
    }
  }
  return true;
}

}  // namespace lambent::kernel
