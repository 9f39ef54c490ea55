#pragma once

#include "image/image.h"

namespace lambent {

enum class ToneOperator { kOff, kPhotographic, kPhotographicLocal, kFilmicCurve, kAcesCurve };

// Operators that scale an image by its own log-average luminance and then compress it: Reinhard, Stark,
// Shirley and Ferwerda, "Photographic Tone Reproduction for Digital Images" (2002), and two other curves.
struct ToneMap {
  ToneOperator curve = ToneOperator::kOff;
  double key = 0.18;      // What the log-average luminance becomes before the curve.
  double burn = 0;        // The percentage of pixels that reach white. The local operator has none.
  double saturation = 1;  // The exponent of each channel's ratio to the luminance.
};

// Linear values in which 1 is white. Luminance is Rec. 709's; alpha is kept.
Image tone_map(const Image& image, const ToneMap& settings);

}  // namespace lambent
