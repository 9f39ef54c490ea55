#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

// What an EXR holds beside its pixels.
namespace lambent {

// Row by row.
using Matrix3 = std::array<float, 9>;
using Matrix4 = std::array<float, 16>;

struct Attribute {
  std::string name;
  std::variant<std::string, int, float, std::vector<float>, Matrix3, Matrix4> value;
};

// Where an image lies in a larger frame, from the top left.
struct Crop {
  std::array<uint32_t, 2> origin;
  std::array<uint32_t, 2> frame;
};

}  // namespace lambent
