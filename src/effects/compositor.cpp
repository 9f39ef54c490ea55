#include "effects/compositor.h"

#include <tbb/concurrent_vector.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "effects/patterns.h"
#include "effects/splats.h"

namespace lambent::effects {
namespace {

constexpr uint32_t kSide = Tile::kSide;

// Calls visit(tile, order) for each tile that has splats, with only the tile's place set.
template <class Visit>
void for_each_tile(const Splats::Rows& rows, uint32_t width, const Visit& visit) {
  tbb::parallel_for(size_t{0}, rows.size(), [&](size_t row) {
    if (rows[row].empty()) return;
    std::vector<std::vector<uint32_t>> orders((width + kSide - 1) / kSide);
    for (const Splats::Entry& entry : rows[row]) {
      for (uint32_t column = entry.first_tile; column <= entry.last_tile; ++column)
        orders[column].push_back(entry.splat);
    }
    tbb::parallel_for(size_t{0}, orders.size(), [&](size_t column) {
      if (orders[column].empty()) return;
      Tile tile;
      tile.x = static_cast<int32_t>(column * kSide);
      tile.y = static_cast<int32_t>(row * kSide);
      visit(tile, orders[column]);
    });
  });
}

// Calls visit(index in the tile, x, y) for its pixels that lie in the image.
template <class Visit>
void for_each_pixel(const Tile& tile, const Image& image, const Visit& visit) {
  const uint32_t width = std::min(kSide, image.width - tile.x),
                 height = std::min(kSide, image.height - tile.y);
  for (uint32_t y = 0; y < height; ++y) {
    for (uint32_t x = 0; x < width; ++x) visit(Tile::index(x, y), tile.x + x, tile.y + y);
  }
}

class Compositor {
 public:
  Compositor(const Overlay& overlay, std::span<const float> depth, Image& image, SpriteLayers* layers)
      : routines_(*overlay.routines), splats_(overlay), depth_(depth.size()), image_(image), layers_(layers) {
    std::ranges::transform(depth, depth_.begin(), [](float z) { return z > 0 ? z : kHuge; });
  }

  void draw() {
    for_each_tile(splats_.seen, image_.width, [&](Tile& tile, const std::vector<uint32_t>& order) {
      clear(tile, 1);
      for_each_pixel(tile, image_,
                     [&](uint32_t i, uint32_t x, uint32_t y) { tile.depth[i] = depth_[pixel(x, y)]; });
      routines_.draw(tile, splats_.all.get(), order.data(), order.size());
      const auto& [red, green, blue, open, depths] = tile.sums;
      for_each_pixel(tile, image_, [&](uint32_t i, uint32_t x, uint32_t y) {
        const Vec4f over{red[i], green[i], blue[i], 1 - open[i]};
        image_.at(x, y) = over + image_.at(x, y) * open[i];
        depth_[pixel(x, y)] = tile.depth[i];
        if (layers_ == nullptr) return;
        record(0, x, y, std::array{over.x, over.y, over.z, over.w});
        record(1, x, y, std::array{ratio_or_zero(depths[i], over.w)});
      });
    });
  }

  void bend() {
    // Every tile reads the image as it was, so the changes wait.
    tbb::concurrent_vector<std::vector<std::pair<size_t, Vec4f>>> changes;
    for_each_tile(splats_.bending, image_.width, [&](Tile& tile, const std::vector<uint32_t>& order) {
      clear(tile, kHuge);
      for_each_pixel(tile, image_,
                     [&](uint32_t i, uint32_t x, uint32_t y) { tile.depth[i] = nearest_around(x, y); });
      routines_.bend(tile, splats_.all.get(), order.data(), order.size());
      const auto& [right, down, blur, heat, unused] = tile.sums;
      auto& changed = *changes.emplace_back();
      for_each_pixel(tile, image_, [&](uint32_t i, uint32_t x, uint32_t y) {
        if (layers_ != nullptr) record(2, x, y, std::array{right[i], down[i], blur[i]});
        constexpr float kUnseen = 0.01f;  // Pixels.
        if (abs(right[i]) + abs(down[i]) + blur[i] < kUnseen) return;
        changed.emplace_back(pixel(x, y),
                             bent(x, y, {right[i], down[i]}, blur[i], min(heat[i], tile.depth[i])));
      });
    });
    tbb::parallel_for(size_t{0}, changes.size(), [&](size_t i) {
      for (const auto& [index, value] : changes[i]) image_.pixels[index] = value;
    });
  }

 private:
  size_t pixel(uint32_t x, uint32_t y) const { return size_t{y} * image_.width + x; }

  static void clear(Tile& tile, float fourth) {
    tile.depth.fill(0);
    for (size_t i = 0; i < tile.sums.size(); ++i) tile.sums[i].fill(i == 3 ? fourth : 0);
  }

  template <size_t kCount>
  void record(size_t layer, uint32_t x, uint32_t y, const std::array<float, kCount>& values) {
    std::ranges::copy(values, (*layers_)[layer].data() + kCount * pixel(x, y));
  }

  // The depth is that of a pixel's centre, but the pixels beside an outline hold some of the object too.
  float nearest_around(uint32_t x, uint32_t y) const {
    const uint32_t left = x - (x > 0 ? 1 : 0), right = min(x + 1, image_.width - 1);
    const auto of_row = [&](uint32_t row) {
      return min(min(depth_[pixel(left, row)], depth_[pixel(x, row)]), depth_[pixel(right, row)]);
    };
    return min(min(of_row(y - (y > 0 ? 1 : 0)), of_row(y)), of_row(min(y + 1, image_.height - 1)));
  }

  // What shows at a pixel whose view is shifted and blurred. Whatever stands nearer than `heat` is not taken,
  // and the pixel's own colour stands in for it.
  Vec4f bent(uint32_t x, uint32_t y, const Vec2f& shift, float blur, float heat) const {
    const auto texel = [&](uint32_t i, uint32_t j) {
      return nearest_around(i, j) >= 0.98f * heat ? image_.at(i, j) : image_.at(x, y);
    };
    const auto bilinear = [&](const Vec2f& offset) {
      const float u = clamp(to_float(x) + offset.x, 0.f, to_float(image_.width - 1));
      const float v = clamp(to_float(y) + offset.y, 0.f, to_float(image_.height - 1));
      const uint32_t i = to_uint(u), j = to_uint(v);
      const uint32_t next_i = min(i + 1, image_.width - 1), next_j = min(j + 1, image_.height - 1);
      return mix(mix(texel(i, j), texel(next_i, j), u - floor(u)),
                 mix(texel(i, next_j), texel(next_i, next_j), u - floor(u)), v - floor(v));
    };
    // Taps on a Fermat spiral, which covers a disc evenly for any count.
    constexpr float kMostTaps = 24, kGoldenTurn = 0.381966f;
    const uint32_t taps = blur < 0.25f ? 1 : to_uint(min(3 + 2 * blur, kMostTaps));
    if (taps == 1) return bilinear(shift);
    Vec4f sum{0, 0, 0, 0};
    for (uint32_t tap = 0; tap < taps; ++tap) {
      const float turn = to_float(tap) * kGoldenTurn,
                  radius = blur * sqrt((to_float(tap) + 0.5f) / to_float(taps));
      sum = sum + bilinear(shift + Vec2f{wave(turn), wave(turn + 0.25f)} * radius);
    }
    return sum * (1 / to_float(taps));
  }

  const Routines& routines_;
  Splats splats_;
  std::vector<float> depth_;
  Image& image_;
  SpriteLayers* layers_;
};

}  // namespace

void composite(const Overlay& overlay, std::span<const float> depth, Image& image, SpriteLayers* layers) {
  const size_t count = image.pixels.size();
  if (layers != nullptr)
    *layers = {std::vector<float>(4 * count), std::vector<float>(count), std::vector<float>(3 * count)};
  if (overlay.sprites.empty()) return;
  if (image.width != overlay.window.width || image.height != overlay.window.height || depth.size() != count)
    throw Error("the sprites were made for a picture of another size; finish the whole render");
  Compositor compositor(overlay, depth, image, layers);
  compositor.draw();
  compositor.bend();
}

}  // namespace lambent::effects
