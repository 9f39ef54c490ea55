#include "image/compare.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/diagnostics.h"
#include "image/color.h"

namespace lambent {
namespace {

void check_sizes(const Image& a, const Image& b) {
  if (a.width == b.width && a.height == b.height) return;
  throw Error("cannot compare an image of {}x{} with one of {}x{}; render both at one resolution", a.width,
              a.height, b.width, b.height);
}

double displayed(float linear) { return linear_to_srgb(std::clamp(linear, 0.f, 1.f)); }

double squared(double value) { return value * value; }

void rank(const PixelError& pixel, std::vector<PixelError>& worst, size_t count) {
  const auto error = &PixelError::relative_squared_error;
  worst.insert(std::ranges::upper_bound(worst, pixel.*error, std::greater{}, error), pixel);
  if (worst.size() > count) worst.pop_back();
}

}  // namespace

Comparison compare(const Image& image, const Image& reference, size_t worst_count) {
  check_sizes(image, reference);
  Comparison result;
  std::vector<double> errors;
  errors.reserve(3 * image.pixels.size());
  double display_error = 0;
  for (uint32_t y = 0; y < image.height; ++y) {
    for (uint32_t x = 0; x < image.width; ++x) {
      const Color value = image.at(x, y).xyz();
      const Color truth = reference.at(x, y).xyz();
      if (!is_finite(value) || !is_finite(truth)) {
        ++result.non_finite_pixels;
        continue;
      }
      double error = 0;
      for (int c = 0; c < 3; ++c) {
        errors.push_back(squared(double{value[c]} - truth[c]) / (squared(truth[c]) + 0.01));
        error += errors.back() / 3;
        display_error += squared(displayed(value[c]) - displayed(truth[c]));
      }
      if (error > 0) rank({x, y, error}, result.worst, worst_count);
      const float alpha_difference = std::abs(image.at(x, y).w - reference.at(x, y).w);
      result.largest_alpha_difference = std::max(result.largest_alpha_difference, alpha_difference);
      if (error > 0 || alpha_difference > 0) ++result.differing_pixels;
    }
  }

  const auto count = static_cast<double>(errors.size());
  const auto kept = errors.end() - std::ssize(errors) / 1000;
  std::ranges::nth_element(errors, kept);
  result.relative_mse =
      std::accumulate(errors.begin(), kept, 0.0) / static_cast<double>(kept - errors.begin());
  result.psnr = -10 * std::log10(display_error / count);
  return result;
}

Image difference(const Image& image, const Image& reference) {
  check_sizes(image, reference);
  Image result(image.width, image.height);
  std::ranges::transform(image.pixels, reference.pixels, result.pixels.begin(),
                         [](const Vec4f& a, const Vec4f& b) {
                           const Color d = abs(a.xyz() - b.xyz());
                           return is_finite(d) ? Vec4f{d.x, d.y, d.z, 1} : Vec4f{1, 0, 1, 1};
                         });
  return result;
}

}  // namespace lambent
