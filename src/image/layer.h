#pragma once

#include <string>
#include <vector>

namespace lambent {

// A pass's pixels. It has the size of the image that it goes with, and an EXR stores it as NAME.CHANNEL.
struct Layer {
  enum class Kind {
    kLight,  // Radiance in the working space.
    kData,   // Anything else that half precision is enough for.
    kExact,  // Always stored in 32 bits.
  };

  std::string name;
  std::vector<std::string> channels;
  std::vector<float> values;  // Pixel by pixel, top row first.
  Kind kind = Kind::kLight;
  std::string expression{};  // What it selects, with its dialect; empty for data.
  std::string dialect{};
};

}  // namespace lambent
