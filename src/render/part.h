#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lambent {

// One of several shares of a frame: small blocks of pixels from all over it, each with all its samples. So
// parts take about equally long, and a pixel's samples are as well stratified as in one render.
struct Part {
  uint32_t number = 1;  // From 1.
  uint32_t count = 1;

  friend bool operator==(const Part&, const Part&) = default;
};

// Whether 1 <= number <= count <= kMostParts.
bool is_valid(const Part& part);

// "2/8".
std::string to_string(const Part& part);

// Pixels that follow one another in a row. `first` counts row by row from the top left.
struct PixelRun {
  uint32_t first, length;
};

// Stored parts and checkpoints rely on which pixels these are, and on their order. Throws Error.
std::vector<PixelRun> pixels_of(const Part& part, uint32_t width, uint32_t height);

size_t count_pixels(std::span<const PixelRun> runs);

}  // namespace lambent
