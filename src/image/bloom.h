#pragma once

#include "image/image.h"

namespace lambent {

// The glow that a lens spreads around bright pixels.
struct Bloom {
  double strength = 0;   // The share of the light above the threshold that is spread. 0 is no bloom.
  double radius = 0.05;  // Of the widest part of the glow, as a share of the image's longer side.
  double threshold = 1;  // A luminance.
};

// Moves light and adds none: the sum of each channel is kept, at the edges too. So is alpha.
void add_bloom(Image& image, const Bloom& bloom);

}  // namespace lambent
