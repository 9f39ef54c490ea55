#pragma once

#include "compile/compile.h"
#include "compile/pieces.h"
#include "compile/textures.h"

namespace lambent::compiler {

// Lays out the film's layers, and adds a probe for each data pass that needs rays.
void compile_layers(const Scene& scene, const Pieces& pieces, TextureTable& textures, CompiledScene& flat);

}  // namespace lambent::compiler
