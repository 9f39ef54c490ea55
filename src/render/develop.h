#pragma once

#include "compile/compile.h"
#include "render/render.h"
#include "transport/state.h"

namespace lambent {

// Turns a render's sums into its image and layers. The layers take over the state's memory.
void develop(const CompiledScene& scene, transport::RenderState state, RenderResult& result);

}  // namespace lambent
