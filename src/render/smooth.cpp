// The filter is an edge-avoiding a-trous wavelet (Dammertz et al. 2010) that follows the variance (Schied et
// al. 2017, "Spatiotemporal variance-guided filtering"). Here a weight is the same both ways, so each pixel
// takes what another gives: a bright speck spreads, and no light is lost.

#include "render/smooth.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <memory>

#include "base/memory.h"
#include "render/layers.h"

namespace lambent {
namespace {

constexpr int kWidestStep = 8;
// Each squared difference counts so many times, and pixels whose sum reaches 1 share nothing.
constexpr float kNormalCost = 5, kAlbedoCost = 12, kAlphaCost = 2500, kNoiseCost = 1.f / 16;

struct Tap {
  int x, y;
  float weight;
};
constexpr std::array<Tap, 8> kTaps{{{-1, -1, 0.36f},
                                    {0, -1, 0.6f},
                                    {1, -1, 0.36f},
                                    {-1, 0, 0.6f},
                                    {1, 0, 0.6f},
                                    {-1, 1, 0.36f},
                                    {0, 1, 0.6f},
                                    {1, 1, 0.36f}}};

// Channels of an image, each with its pixels in a row, so that loops over pixels are vectorised.
class Planes {
 public:
  Planes(size_t count, size_t pixels)
      : count_(count), pixels_(pixels), values_(std::make_unique_for_overwrite<float[]>(count * pixels)) {
    provide_pages(values_.get(), count * pixels * sizeof(float));
  }

  size_t count() const { return count_; }
  float* operator[](size_t plane) const { return &values_[plane * pixels_]; }

  Vec3f three(size_t first, size_t i) const {
    return {(*this)[first][i], (*this)[first + 1][i], (*this)[first + 2][i]};
  }
  void set_three(size_t first, size_t i, const Vec3f& values) const {
    for (int c = 0; c < 3; ++c) (*this)[first + c][i] = values[c];
  }

 private:
  size_t count_, pixels_;
  std::unique_ptr<float[]> values_;
};

enum SurfacePlane : size_t { kNormal = 0, kAlbedo = 3, kAlpha = 6, kSurfacePlanes };
enum LightPlane : size_t { kVariance, kBeauty, kPasses = kBeauty + 3 };

// The pixels of a row whose neighbour at a tap is in the image, and how far on that is.
struct Overlap {
  ptrdiff_t begin, end, offset;
};

struct Grid {
  ptrdiff_t width, height;

  Overlap overlap(ptrdiff_t row, const Tap& tap, ptrdiff_t step) const {
    const ptrdiff_t x = tap.x * step, y = tap.y * step;
    if (row + y < 0 || row + y >= height) return {};
    return {std::max<ptrdiff_t>(-x, 0), std::min(width - x, width), y * width + x};
  }
};

struct Block {
  float mean = 0;
  float speck = 0;  // The most variance that shows as a pixel above all its neighbours but one.
};
constexpr ptrdiff_t kBlockSide = 16;

Block measure_block(const Grid& grid, ptrdiff_t left, ptrdiff_t top, const float* light,
                    const float* variance) {
  const ptrdiff_t right = std::min(left + kBlockSide, grid.width),
                  bottom = std::min(top + kBlockSide, grid.height);
  Block block;
  for (ptrdiff_t y = top; y < bottom; ++y) {
    const float* own = light + y * grid.width;
    std::array<float, kBlockSide> first{}, second{};
    for (const Tap& tap : kTaps) {
      const auto [begin, end, offset] = grid.overlap(y, tap, 1);
      for (ptrdiff_t x = std::max(begin, left); x < std::min(end, right); ++x) {
        second[x - left] = max(second[x - left], min(first[x - left], own[x + offset]));
        first[x - left] = max(first[x - left], own[x + offset]);
      }
    }
    for (ptrdiff_t x = left; x < right; ++x) {
      block.mean += own[x];
      block.speck =
          max(block.speck, min(square(max(own[x] - second[x - left], 0.f)), variance[y * grid.width + x]));
    }
  }
  block.mean /= to_float((right - left) * (bottom - top));
  return block;
}

// The edge of a lamp or a highlight has a great variance too, and would be copied all around it. Noise is
// told by its specks, which are in most of the blocks nearby.
void limit_variance(const Grid& grid, const float* light, float* variance) {
  const Grid coarse{(grid.width + kBlockSide - 1) / kBlockSide, (grid.height + kBlockSide - 1) / kBlockSide};
  std::vector<Block> blocks(coarse.width * coarse.height);
  tbb::parallel_for(ptrdiff_t{0}, std::ssize(blocks), [&](ptrdiff_t i) {
    blocks[i] =
        measure_block(grid, i % coarse.width * kBlockSide, i / coarse.width * kBlockSide, light, variance);
  });
  tbb::parallel_for(ptrdiff_t{0}, std::ssize(blocks), [&](ptrdiff_t i) {
    const ptrdiff_t column = i % coarse.width, row = i / coarse.width;
    std::vector<float> specks{blocks[i].speck};
    float darkest = blocks[i].mean;
    for (const Tap& tap : kTaps) {
      const auto [begin, end, offset] = coarse.overlap(row, tap, 1);
      if (column < begin || column >= end) continue;
      specks.push_back(blocks[i + offset].speck);
      darkest = min(darkest, blocks[i + offset].mean);
    }
    std::ranges::sort(specks);
    // The second term is for a narrow penumbra on a clean wall.
    const float most = 2 * specks[(specks.size() - 1) / 2] + 8 * square(darkest);
    for (ptrdiff_t y = row * kBlockSide; y < std::min((row + 1) * kBlockSide, grid.height); ++y) {
      for (ptrdiff_t x = column * kBlockSide; x < std::min((column + 1) * kBlockSide, grid.width); ++x)
        variance[y * grid.width + x] = min(variance[y * grid.width + x], most);
    }
  });
}

// A few samples that all miss the light look clean, so a pixel is at least as noisy as its surroundings.
void widen_variance(const Grid& grid, const float* from, float* to) {
  constexpr float kTotal = 4.84f;
  tbb::parallel_for(ptrdiff_t{0}, grid.height, [&](ptrdiff_t row) {
    const float* own = from + row * grid.width;
    float* sum = std::copy_n(own, grid.width, to + row * grid.width) - grid.width;
    for (const Tap& tap : kTaps) {
      const auto [begin, end, offset] = grid.overlap(row, tap, 1);
      for (ptrdiff_t x = begin; x < end; ++x) sum[x] += tap.weight * own[x + offset];
    }
    for (ptrdiff_t x = 0; x < grid.width; ++x) sum[x] = max(own[x], sum[x] / kTotal);
  });
}

// One step of the filter.
class Exchange {
 public:
  Exchange(const Grid& grid, const Planes& surfaces)
      : grid_(grid), surfaces_(surfaces), weights_(kForward + 1, grid.width * grid.height) {}

  void run(ptrdiff_t step, const Planes& from, const Planes& to) {
    step_ = step;
    tbb::parallel_for(ptrdiff_t{0}, grid_.height, [&](ptrdiff_t row) {
      for (size_t t = kForward; t < kTaps.size(); ++t) weigh(row, kTaps[t], from, weights_[t - kForward]);
    });
    tbb::parallel_for(ptrdiff_t{0}, grid_.height, [&](ptrdiff_t row) { add_up(row); });
    tbb::parallel_for(tbb::blocked_range<ptrdiff_t>(0, grid_.height), [&](const auto& rows) {
      const Planes shares(kTaps.size() + 1, grid_.width);
      for (ptrdiff_t row = rows.begin(); row < rows.end(); ++row) filter(row, from, to, shares);
    });
  }

 private:
  // The taps from this one on keep the weights. Those before it are their opposites, in reverse.
  static constexpr size_t kForward = kTaps.size() / 2;

  float* totals() const { return weights_[kForward]; }

  // Calls visit(x, the neighbour's pixel, the weight).
  void for_each_pair(ptrdiff_t row, size_t t, const auto& visit) const {
    const auto [begin, end, offset] = grid_.overlap(row, kTaps[t], step_);
    const ptrdiff_t start = row * grid_.width, keeper = start + (t < kForward ? offset : 0);
    const float* weights = weights_[t < kForward ? kForward - 1 - t : t - kForward];
    for (ptrdiff_t x = begin; x < end; ++x) visit(x, start + x + offset, weights[keeper + x]);
  }

  void weigh(ptrdiff_t row, Tap tap, const Planes& light, float* __restrict weights) const {
    const auto [begin, end, offset] = grid_.overlap(row, tap, step_);
    for (ptrdiff_t p = row * grid_.width + begin, last = p - begin + end; p < last; ++p) {
      const ptrdiff_t q = p + offset;
      const float cost =
          kNormalCost * length_squared(surfaces_.three(kNormal, p) - surfaces_.three(kNormal, q)) +
          kAlbedoCost * length_squared(surfaces_.three(kAlbedo, p) - surfaces_.three(kAlbedo, q)) +
          kAlphaCost * square(surfaces_[kAlpha][p] - surfaces_[kAlpha][q]) +
          kNoiseCost * square(luminance(light.three(kBeauty, p) - light.three(kBeauty, q))) /
              (light[kVariance][p] + light[kVariance][q] + kTiny);
      weights[p] = tap.weight * square(square(cost < 1 ? 1 - cost : 0));
    }
  }

  void add_up(ptrdiff_t row) const {
    float* total = totals() + row * grid_.width;
    std::fill_n(total, grid_.width, 1.f);
    for (size_t t = 0; t < kTaps.size(); ++t)
      for_each_pair(row, t, [&](ptrdiff_t x, ptrdiff_t /*other*/, float weight) { total[x] += weight; });
  }

  // `shares` has a plane for each tap, and one for what a pixel keeps.
  void filter(ptrdiff_t row, const Planes& from, const Planes& to, const Planes& shares) const {
    const ptrdiff_t start = row * grid_.width, width = grid_.width;
    const float* total = totals();
    float* kept = shares[kTaps.size()];
    std::fill_n(kept, width, 1.f);
    for (size_t t = 0; t < kTaps.size(); ++t) {
      for_each_pair(row, t, [&, share = shares[t]](ptrdiff_t x, ptrdiff_t other, float weight) {
        share[x] = weight / max(total[start + x], total[other]);
        kept[x] -= share[x];
      });
    }
    for (size_t plane = 0; plane < from.count(); ++plane) {
      const auto factor = [is_variance = plane == kVariance](float share) {
        return is_variance ? square(share) : share;
      };
      const float* values = from[plane];
      float* sum = to[plane] + start;
      for (ptrdiff_t x = 0; x < width; ++x) sum[x] = factor(kept[x]) * values[start + x];
      for (size_t t = 0; t < kTaps.size(); ++t) {
        for_each_pair(row, t, [&, share = shares[t]](ptrdiff_t x, ptrdiff_t other, float /*weight*/) {
          sum[x] += factor(share[x]) * values[other];
        });
      }
    }
  }

  Grid grid_;
  const Planes& surfaces_;
  Planes weights_;
  ptrdiff_t step_ = 0;
};

}  // namespace

void smooth(RenderResult& result, const Guides& guides) {
  const Layer& albedo = guide_layer(result, guides.albedo, 3);
  const Layer& normal = guide_layer(result, guides.normal, 3);
  const Layer& variance = guide_layer(result, guides.variance, 1);
  std::vector<Layer*> passes;
  for (Layer& layer : result.layers) {
    if (is_light_pass(layer)) passes.push_back(&layer);
  }
  std::vector<Vec4f>& pixels = result.image.pixels;
  const Grid grid{result.image.width, result.image.height};
  // Light is filtered without the surface's colour. A tenth is added, for dark surfaces that shine.
  const auto tint = [&](size_t i) {
    return max(color_at(albedo, i), all_three(0.f)) * 10.f + all_three(1.f);
  };

  const Planes surfaces(kSurfacePlanes, pixels.size());
  Planes light(kPasses + 3 * passes.size(), pixels.size()), next(light.count(), pixels.size());
  float* brightness = next[kBeauty];  // That plane is not yet in use.
  tbb::parallel_for(size_t{0}, pixels.size(), [&](size_t i) {
    const Color own = tint(i);
    surfaces.set_three(kNormal, i, color_at(normal, i));
    for (int c = 0; c < 3; ++c) surfaces[kAlbedo + c][i] = sqrt((own[c] - 1) / 10);
    surfaces[kAlpha][i] = pixels[i].w;
    next[kVariance][i] = min(variance.values[i] / square(luminance(own)), kHuge / 16);
    light.set_three(kBeauty, i, pixels[i].xyz() / own);
    brightness[i] = luminance(light.three(kBeauty, i));
    for (size_t p = 0; p < passes.size(); ++p)
      light.set_three(kPasses + 3 * p, i, color_at(*passes[p], i) / own);
  });
  limit_variance(grid, brightness, next[kVariance]);
  widen_variance(grid, next[kVariance], light[kVariance]);

  Exchange exchange(grid, surfaces);
  for (ptrdiff_t step = 1; step <= kWidestStep; step *= 2) {
    exchange.run(step, light, next);
    std::swap(light, next);
  }

  tbb::parallel_for(size_t{0}, pixels.size(), [&](size_t i) {
    if (pixels[i].w == 0) return;  // Light that bled here would glow over the plate.
    const Color own = tint(i), beauty = light.three(kBeauty, i) * own;
    pixels[i] = {beauty.x, beauty.y, beauty.z, pixels[i].w};
    for (size_t p = 0; p < passes.size(); ++p) {
      for (int c = 0; c < 3; ++c) passes[p]->values[3 * i + c] = light[kPasses + 3 * p + c][i] * own[c];
    }
  });
}

}  // namespace lambent
