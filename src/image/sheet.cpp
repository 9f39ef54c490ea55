#include "image/sheet.h"

#include <algorithm>
#include <cmath>

#include "image/label.h"

namespace lambent {
namespace {

constexpr uint32_t kLongestSide = 480;
constexpr uint32_t kGap = 8;
constexpr size_t kLongestTitle = 64;

// A box filter. A small picture is enlarged by a whole factor, so that its pixels stay square.
Image thumbnail_of(const Image& picture) {
  const uint32_t longest = std::max(picture.width, picture.height);
  const auto scaled = [&](uint32_t side) {
    return longest <= kLongestSide ? side * (kLongestSide / longest)
                                   : std::max(1u, side * kLongestSide / longest);
  };
  const auto covered = [](uint32_t i, uint32_t from, uint32_t to) {
    return std::pair{i * from / to, std::max(i * from / to + 1, (i + 1) * from / to)};
  };
  Image small(scaled(picture.width), scaled(picture.height));
  for (uint32_t y = 0; y < small.height; ++y) {
    const auto [top, bottom] = covered(y, picture.height, small.height);
    for (uint32_t x = 0; x < small.width; ++x) {
      const auto [left, right] = covered(x, picture.width, small.width);
      Color sum{0, 0, 0};
      for (uint32_t v = top; v < bottom; ++v) {
        for (uint32_t u = left; u < right; ++u) sum += picture.at(u, v).xyz();
      }
      sum = sum / static_cast<float>((bottom - top) * (right - left));
      small.at(x, y) = {sum.x, sum.y, sum.z, 1};
    }
  }
  return small;
}

uint32_t width_of(const std::string& text) { return static_cast<uint32_t>(text.size()) * kCharacterWidth; }

}  // namespace

void Sheet::add(const Image& picture, const View& view, std::string title, std::string note) {
  Image thumbnail = thumbnail_of(picture);
  transform_pixels(thumbnail, view.transform);
  for (Vec4f& p : thumbnail.pixels) p = {srgb_to_linear(p.x), srgb_to_linear(p.y), srgb_to_linear(p.z), 1};
  if (title.size() > kLongestTitle) title = title.substr(0, kLongestTitle - 3) + "...";
  tiles_.push_back({std::move(thumbnail), std::move(title), note.empty() ? "" : "  " + std::move(note)});
}

Image Sheet::image() const {
  uint32_t cell_width = 0;
  uint32_t cell_height = 0;
  for (const Tile& tile : tiles_) {
    cell_width = std::max({cell_width, tile.thumbnail.width + kGap, width_of(tile.title + tile.note) + kGap});
    cell_height = std::max(cell_height, tile.thumbnail.height + kCharacterHeight + 3 * kGap);
  }
  // About the shape of a screen, with the rows as full as they can be.
  const auto count = static_cast<uint32_t>(tiles_.size());
  const auto rows =
      std::clamp(uint32_t(std::lround(std::sqrt(count * 0.625 * cell_width / cell_height))), 1u, count);
  const uint32_t columns = (count + rows - 1) / rows;

  Image sheet(columns * cell_width + kGap, (count + columns - 1) / columns * cell_height + kGap,
              {0.02f, 0.02f, 0.02f, 1});
  for (uint32_t i = 0; i < count; ++i) {
    const auto& [thumbnail, title, note] = tiles_[i];
    const uint32_t left = i % columns * cell_width + kGap;
    const uint32_t top = i / columns * cell_height + kGap;
    for (uint32_t y = 0; y < thumbnail.height; ++y) {
      std::copy_n(&thumbnail.at(0, y), thumbnail.width, &sheet.at(left, top + y));
    }
    const uint32_t line = top + thumbnail.height + kGap * 3 / 4;
    draw_text(sheet, left, line, title, {0.9f, 0.9f, 0.9f, 1});
    draw_text(sheet, left + width_of(title), line, note, {0.35f, 0.35f, 0.35f, 1});
  }
  return sheet;
}

}  // namespace lambent
