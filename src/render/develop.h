#pragma once

#include "compile/compile.h"
#include "render/render.h"
#include "transport/state.h"

namespace lambent {

// Turns a render's sums into its image and layers. The layers take over the state's memory.
void develop(const CompiledScene& scene, transport::RenderState state, RenderResult& result);

// The same without the layers, which leaves the state as it is.
void develop_beauty(const CompiledScene& scene, const transport::RenderState& state, RenderResult& result);

}  // namespace lambent
