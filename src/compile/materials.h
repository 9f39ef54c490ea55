#pragma once

#include "compile/pieces.h"
#include "compile/textures.h"

namespace lambent::compiler {

// Fills the material tables for the materials that are in use, and gives each object its finish (with
// no light yet) and its visibility.
void compile_materials(const Pieces& pieces, TextureTable& textures, kernel::FlatScene& flat);

}  // namespace lambent::compiler
