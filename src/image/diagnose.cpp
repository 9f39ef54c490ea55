#include "image/diagnose.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "image/color.h"

namespace lambent {
namespace {

// Differences are measured on sRGB values, which are also what an 8-bit file stores.
Image encoded(Image image) {
  const auto encode = [](float c) { return c > 0 && std::isfinite(c) ? linear_to_srgb(c) : 0; };
  for (Vec4f& p : image.pixels) p = {encode(p.x), encode(p.y), encode(p.z), 1};
  return image;
}

bool is_clipped(float value) { return std::abs(value - 1) < 1e-5f; }

// The median of measure(value, truth) over the channels that are neither near black nor clipped.
template <class Measure>
float typical(const Image& image, const Image& reference, const Measure& measure) {
  std::vector<float> values;
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    for (int c = 0; c < 3; ++c) {
      const float value = image.pixels[i].xyz()[c], truth = reference.pixels[i].xyz()[c];
      if (std::min(value, truth) < 0.02f || is_clipped(value) || is_clipped(truth)) continue;
      values.push_back(measure(value, truth));
    }
  }
  if (values.empty()) return 1;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Against what predict(x, y, channel) says that the image holds. A clipped value stands for any above it.
template <class Predict>
double squared_error(const Image& image, const Predict& predict) {
  double sum = 0;
  for (uint32_t y = 0; y < image.height; ++y) {
    for (uint32_t x = 0; x < image.width; ++x) {
      for (int c = 0; c < 3; ++c) {
        const float value = image.at(x, y).xyz()[c], predicted = predict(x, y, c);
        const double difference = value - (is_clipped(value) ? std::min(predicted, 1.f) : predicted);
        sum += difference * difference;
      }
    }
  }
  return sum;
}

}  // namespace

std::optional<Diagnosis> diagnose(const Image& image, const Image& reference) {
  const Image seen = encoded(image), truth = encoded(reference);
  const auto at = [&](uint32_t x, uint32_t y, int c) { return truth.at(x, y).xyz()[c]; };
  const double error = squared_error(seen, at);
  if (error == 0) return {};

  std::optional<Diagnosis> best;
  const auto suppose = [&](std::string cause, const auto& predict) {
    const double explained = 1 - squared_error(seen, predict) / error;
    if (explained > (best ? best->explained : 0.9)) best = {std::move(cause), explained};
  };
  const uint32_t right = image.width - 1, bottom = image.height - 1;
  suppose("the image is flipped upside down", [&](auto x, auto y, int c) { return at(x, bottom - y, c); });
  suppose("the image is flipped left to right", [&](auto x, auto y, int c) { return at(right - x, y, c); });
  suppose("the image is flipped both ways",
          [&](auto x, auto y, int c) { return at(right - x, bottom - y, c); });
  suppose("red and blue are swapped", [&](auto x, auto y, int c) { return at(x, y, 2 - c); });

  // Where the reference is clipped, a darker image may hold anything.
  const auto suppose_curve = [&](std::string cause, const auto& curve) {
    suppose(std::move(cause), [&](uint32_t x, uint32_t y, int c) {
      const float predicted = curve(at(x, y, c));
      return is_clipped(at(x, y, c)) ? std::max(predicted, seen.at(x, y).xyz()[c]) : predicted;
    });
  };
  const float gain =
      typical(seen, truth, [](float a, float b) { return srgb_to_linear(a) / srgb_to_linear(b); });
  suppose_curve(fmt::format("a scale error: the image's light is {:.3g} times the reference's", gain),
                [&](float v) { return linear_to_srgb(gain * srgb_to_linear(v)); });
  const float factor = typical(seen, truth, [](float a, float b) { return a / b; });
  suppose_curve(
      fmt::format("a scale error: the image's 8-bit values are {:.3g} times the reference's", factor),
      [&](float v) { return factor * v; });
  const float power = typical(seen, truth, [](float a, float b) { return std::log(a) / std::log(b); });
  suppose_curve(fmt::format("a gamma error: the image {1} gamma correction of {0:.2g}",
                            std::max(power, 1 / power), power < 1 ? "has an extra" : "lacks a"),
                [&](float v) { return std::pow(v, power); });
  return best;
}

}  // namespace lambent
