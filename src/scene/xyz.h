#pragma once

#include "math/transform.h"

namespace lambent {

// From CIE XYZ to linear Rec. 709.
inline constexpr Affine<double> kXyzToRec709{{3.240479, -0.969256, 0.055648},
                                             {-1.537150, 1.875991, -0.204043},
                                             {-0.498535, 0.041556, 1.057311},
                                             {0, 0, 0}};

}  // namespace lambent
