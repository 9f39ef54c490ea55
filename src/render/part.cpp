#include "render/part.h"

#include <algorithm>

#include "scene/settings.h"

namespace lambent {

bool is_valid(const Part& part) {
  return part.number >= 1 && part.number <= part.count && part.count <= kMostParts;
}

std::string to_string(const Part& part) { return fmt::format("{}/{}", part.number, part.count); }

std::vector<PixelRun> pixels_of(const Part& part, uint32_t width, uint32_t height) {
  if (!is_valid(part))
    throw Error("there is no part {}; a part is I/N with 1 <= I <= N <= {}", to_string(part), kMostParts);
  // Large blocks fill the launcher's tiles, and many even out the work.
  constexpr uint32_t kSmallestSide = 8, kAmpleBlocks = 64;
  uint32_t side = 32;
  const auto across = [&](uint32_t pixels) { return (pixels + side - 1) / side; };
  while (side > kSmallestSide && across(width) * across(height) < kAmpleBlocks * part.count) side /= 2;

  // Each round deals the next blocks, one to each part. It starts with the part that the golden ratio gives,
  // so that no part keeps to a column.
  const uint32_t columns = across(width), blocks = columns * across(height);
  std::vector<PixelRun> runs;
  for (uint32_t round = 0; round * part.count < blocks; ++round) {
    const uint32_t fraction = round * 0x9e3779b9u;
    const auto turn = static_cast<uint32_t>(uint64_t{fraction} * part.count >> 32);
    const uint32_t block = round * part.count + (part.number - 1 + turn) % part.count;
    const uint32_t x = block % columns * side, top = block / columns * side;
    for (uint32_t y = top; y < std::min(top + side, height); ++y)
      runs.push_back({y * width + x, std::min(side, width - x)});
  }
  return runs;
}

size_t count_pixels(std::span<const PixelRun> runs) {
  size_t count = 0;
  for (const PixelRun& run : runs) count += run.length;
  return count;
}

}  // namespace lambent
