#pragma once

#include "render/denoise.h"

namespace lambent {

// Pixels on one surface share their light where it differs by no more than its noise. Textures stay sharp.
// The beauty alone decides the weights, and each light pass gets the same, so that sets still add up. Alpha
// stays as it is. Throws Error or std::bad_alloc, and then leaves `result` unchanged.
void smooth(RenderResult& result, const Guides& guides);

}  // namespace lambent
