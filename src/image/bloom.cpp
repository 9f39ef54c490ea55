#include "image/bloom.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

namespace lambent {
namespace {

constexpr Vec4f kNothing{0, 0, 0, 0};

template <class Row>
void for_each_row(const Image& image, const Row& row) {
  tbb::parallel_for(0u, image.height, row);
}

// The sum of each channel, whatever the number of threads.
Vec3d total(const Image& image) {
  std::vector<Vec3d> rows(image.height, {0, 0, 0});
  for_each_row(image, [&](uint32_t y) {
    for (uint32_t x = 0; x < image.width; ++x) rows[y] += as<double>(image.at(x, y).xyz());
  });
  return std::accumulate(rows.begin(), rows.end(), Vec3d{0, 0, 0});
}

// With the weights 1 3 3 1, so that a glow does not jump as its source moves by a pixel.
Image halved(const Image& image) {
  Image half((image.width + 1) / 2, (image.height + 1) / 2);
  const auto blend = [](uint32_t centre, uint32_t count, const auto& at) {
    const auto tap = [&](uint32_t offset) { return at(std::clamp(2 * centre + offset, 1u, count) - 1); };
    return (tap(0) + tap(3)) * 0.125f + (tap(1) + tap(2)) * 0.375f;
  };
  for_each_row(half, [&](uint32_t y) {
    std::vector<Vec4f> row(image.width);
    for (uint32_t x = 0; x < image.width; ++x)
      row[x] = blend(y, image.height, [&](uint32_t i) { return image.at(x, i); });
    for (uint32_t x = 0; x < half.width; ++x)
      half.at(x, y) = blend(x, image.width, [&](uint32_t i) { return row[i]; });
  });
  return half;
}

// image = image x keep + the bilinear enlargement of `half`.
void add_doubled(const Image& half, float keep, Image& image) {
  const auto blend = [](uint32_t centre, uint32_t count, const auto& at) {
    return at(centre / 2) * 0.75f + at(std::clamp(centre / 2 + 2 * (centre % 2), 1u, count) - 1) * 0.25f;
  };
  for_each_row(image, [&](uint32_t y) {
    std::vector<Vec4f> row(half.width);
    for (uint32_t x = 0; x < half.width; ++x)
      row[x] = blend(y, half.height, [&](uint32_t i) { return half.at(x, i); });
    for (uint32_t x = 0; x < image.width; ++x)
      image.at(x, y) = image.at(x, y) * keep + blend(x, half.width, [&](uint32_t i) { return row[i]; });
  });
}

// Adds up blurs of 2, 4, 8... pixels with equal shares of the light, which fall off together as 1 / r^2.
void spread(Image& light, float own_share, float octaves) {
  Image half = halved(light);
  if (octaves > 1) {
    spread(half, 1, octaves - 1);
  } else {
    for (Vec4f& pixel : half.pixels) pixel = pixel * octaves;
  }
  add_doubled(half, own_share, light);
}

}  // namespace

void add_bloom(Image& image, const Bloom& bloom) {
  if (bloom.strength <= 0 || image.pixels.empty()) return;
  const auto strength = static_cast<float>(bloom.strength), threshold = static_cast<float>(bloom.threshold);
  Image glow(image.width, image.height, kNothing);
  for_each_row(image, [&](uint32_t y) {
    for (uint32_t x = 0; x < image.width; ++x) {
      const Color color = max(image.at(x, y).xyz(), {0, 0, 0});
      const float level = luminance(color);
      if (!(level > threshold && level < kHuge)) continue;
      const Color taken = color * (strength * (1 - threshold / level));
      glow.at(x, y) = {taken.x, taken.y, taken.z, 0};
      image.at(x, y) = image.at(x, y) - glow.at(x, y);
    }
  });
  const Vec3d taken = total(glow);
  if (taken == Vec3d{0, 0, 0}) return;
  const double pixels = bloom.radius * std::max(image.width, image.height);
  spread(glow, 0, std::max(static_cast<float>(std::log2(pixels)), 1.f));

  // This divides by the number of blurs, and makes up for the edges of levels whose size is odd.
  const Vec3d given = total(glow);
  Color gain{};
  for (int c = 0; c < 3; ++c) gain[c] = given[c] > 0 ? static_cast<float>(taken[c] / given[c]) : 0;
  for_each_row(image, [&](uint32_t y) {
    for (uint32_t x = 0; x < image.width; ++x) {
      const Color added = glow.at(x, y).xyz() * gain;
      image.at(x, y) = image.at(x, y) + Vec4f{added.x, added.y, added.z, 0};
    }
  });
}

}  // namespace lambent
