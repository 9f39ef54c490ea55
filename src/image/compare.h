#pragma once

#include <vector>

#include "image/image.h"

namespace lambent {

struct PixelError {
  uint32_t x, y;
  double relative_squared_error;  // The mean over its channels.
};

// Pixels that are NaN or infinite in either image are counted, and left out of every measure.
struct Comparison {
  // The mean of (value - reference)^2 / (reference^2 + 0.01) over pixels and colour channels, less the
  // worst 0.1% of those values, so that a few fireflies do not decide it.
  double relative_mse = 0;
  // Decibels, on sRGB values clipped to [0, 1], as a display shows them. Infinite if those are equal.
  double psnr = 0;
  float largest_alpha_difference = 0;
  size_t differing_pixels = 0;
  size_t non_finite_pixels = 0;
  std::vector<PixelError> worst;  // Worst first; only pixels whose colours differ.
};

// Throws Error if the sizes differ.
Comparison compare(const Image& image, const Image& reference, size_t worst_count = 5);

// |image - reference| in each colour channel, opaque. Magenta where either is NaN or infinite.
Image difference(const Image& image, const Image& reference);

}  // namespace lambent
