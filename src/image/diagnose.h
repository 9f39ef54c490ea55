#pragma once

#include <optional>
#include <string>

#include "image/image.h"

namespace lambent {

struct Diagnosis {
  std::string cause;  // "the image is upside down".
  double explained;   // The share of the squared error that undoing it removes.
};

// The common slip, if any, that explains nine tenths of the difference or more: a flip, swapped channels, a
// factor or a gamma. The images are of one size.
std::optional<Diagnosis> diagnose(const Image& image, const Image& reference);

}  // namespace lambent
