#include "image/tone_map.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lambent {
namespace {

using Plane = std::vector<float>;

// Keeps black pixels in the log-average. CENG795's images need this very value.
constexpr double kLogOffset = 1e-6;

Vec3f usable(const Vec4f& pixel) {
  constexpr float kBrightest = 1e12f;
  const auto channel = [&](float c) { return c > 0 ? std::min(c, kBrightest) : 0; };
  return {channel(pixel.x), channel(pixel.y), channel(pixel.z)};
}

Plane scaled_luminance(const Image& image, double key) {
  Plane plane(image.pixels.size());
  double log_sum = 0;
  for (size_t i = 0; i < plane.size(); ++i) {
    plane[i] = luminance(usable(image.pixels[i]));
    log_sum += std::log(plane[i] + kLogOffset);
  }
  const auto scale = static_cast<float>(key / std::exp(log_sum / static_cast<double>(plane.size())));
  for (float& value : plane) value *= scale;
  return plane;
}

double white_point(Plane plane, double burn) {
  const auto rank = static_cast<ptrdiff_t>(static_cast<double>(plane.size()) * (1 - burn / 100));
  const auto white = plane.begin() + std::clamp<ptrdiff_t>(rank, 0, std::ssize(plane) - 1);
  std::ranges::nth_element(plane, white);
  return std::max<double>(*white, kLogOffset);
}

void compress_globally(Plane& plane, const ToneMap& settings) {
  const double white = white_point(plane, settings.burn);
  const auto film = [&](double l) {
    return settings.curve == ToneOperator::kAcesCurve
               ? l * (2.51 * l + 0.03) / (l * (2.43 * l + 0.59) + 0.14)
               : (l * (0.22 * l + 0.03) + 0.002) / (l * (0.22 * l + 0.3) + 0.06) - 1.0 / 30;
  };
  const double burning = settings.burn > 0 ? 1 / (white * white) : 0;
  for (float& l : plane) {
    l = static_cast<float>(settings.curve == ToneOperator::kPhotographic ? l * (1 + l * burning) / (1 + l)
                                                                         : film(l) / film(white));
  }
}

// Blurs the rows with exp(-x^2 / radius^2), integrated over each pixel, and transposes the result.
Plane blur_and_transpose(const Plane& plane, size_t width, double radius) {
  const auto reach = static_cast<size_t>(std::ceil(3 * radius));
  Plane weights(2 * reach + 1);
  for (size_t i = 0; i < weights.size(); ++i) {
    const double x = static_cast<double>(i) - static_cast<double>(reach);
    weights[i] = static_cast<float>(std::erf((x + 0.5) / radius) - std::erf((x - 0.5) / radius));
  }
  const float total = std::reduce(weights.begin(), weights.end());
  const size_t height = plane.size() / width;
  Plane result(plane.size());
  tbb::parallel_for(size_t{0}, height, [&](size_t y) {
    Plane row(width + 2 * reach), sums(width);
    for (size_t i = 0; i < row.size(); ++i)
      row[i] = plane[y * width + std::clamp(i, reach, reach + width - 1) - reach];
    for (size_t i = 0; i < weights.size(); ++i) {
      for (size_t x = 0; x < width; ++x) sums[x] += weights[i] * row[x + i];
    }
    for (size_t x = 0; x < width; ++x) result[x * height + y] = sums[x] / total;
  });
  return result;
}

// Dodging and burning: each pixel is divided by the mean of the largest surround that has no strong edge.
void compress_locally(Plane& plane, const Image& image, double key) {
  constexpr int kScales = 8;
  constexpr double kScaleRatio = 1.6, kCentreRadius = 0.35, kSharpening = 8, kEdgeThreshold = 0.05;
  const auto blurred = [&](double scale) {
    const double radius = kCentreRadius * scale;
    return blur_and_transpose(blur_and_transpose(plane, image.width, radius), image.height, radius);
  };
  Plane centre = blurred(1);
  Plane adaptation = centre;
  std::vector<bool> met_edge(plane.size());
  for (int step = 0; step < kScales; ++step) {
    const double scale = std::pow(kScaleRatio, step);
    Plane surround = blurred(scale * kScaleRatio);
    const double floor = std::exp2(kSharpening) * key / (scale * scale);
    for (size_t i = 0; i < plane.size(); ++i) {
      if (std::abs(centre[i] - surround[i]) > kEdgeThreshold * (floor + centre[i])) met_edge[i] = true;
      if (!met_edge[i]) adaptation[i] = centre[i];
    }
    centre = std::move(surround);
  }
  for (size_t i = 0; i < plane.size(); ++i) plane[i] /= 1 + adaptation[i];
}

}  // namespace

Image tone_map(const Image& image, const ToneMap& settings) {
  if (settings.curve == ToneOperator::kOff || image.pixels.empty()) return image;
  Plane shown = scaled_luminance(image, settings.key);
  if (settings.curve == ToneOperator::kPhotographicLocal) {
    compress_locally(shown, image, settings.key);
  } else {
    compress_globally(shown, settings);
  }
  Image result(image.width, image.height);
  const auto saturation = static_cast<float>(settings.saturation);
  tbb::parallel_for(size_t{0}, shown.size(), [&](size_t i) {
    const Vec3f color = usable(image.pixels[i]);
    const float level = luminance(color);
    const auto channel = [&](float c) { return level > 0 ? shown[i] * std::pow(c / level, saturation) : 0; };
    result.pixels[i] = {channel(color.x), channel(color.y), channel(color.z), image.pixels[i].w};
  });
  return result;
}

}  // namespace lambent
