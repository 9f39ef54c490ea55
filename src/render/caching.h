#pragma once

#include "gather/gatherer.h"
#include "render/render.h"
#include "transport/iterations.h"

namespace lambent {

// Completes the caches as the first part of a render: under its progress, its `stop` and its time limit.
// Leaves in `limits` and `control` what remains for the samples. Returns false if `stop` cut it short.
bool complete_caches(Gatherer& gatherer, transport::Limits& limits, RenderControl& control);

}  // namespace lambent
