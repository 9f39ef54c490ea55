#pragma once

#include "transport/state.h"

namespace lambent::cpu {

// Shares out the coming samples in proportion to each pixel's relative error, which makes the
// image's least for their number. Call it whenever the samples have doubled.
void allocate_samples(const kernel::SceneView& scene, transport::RenderState& state);

}  // namespace lambent::cpu
