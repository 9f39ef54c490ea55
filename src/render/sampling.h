#pragma once

#include "compile/compile.h"
#include "render/render.h"
#include "transport/iterations.h"

namespace lambent {

// Runs a render's iterations as `control` asks: for its part, from its checkpoint, and with its callbacks.
// `state` is a new one. Returns false if `control.stop` ended it. Throws Error.
bool take_samples(const CompiledScene& scene, transport::Launcher& launcher, transport::RenderState& state,
                  const transport::Limits& limits, const RenderControl& control);

}  // namespace lambent
