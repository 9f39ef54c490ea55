#pragma once

#include "compile/pieces.h"
#include "compile/textures.h"

namespace lambent::compiler {

// For each of the kernel's materials and each of its lobes.
using LobeLabels = std::vector<std::vector<std::vector<std::string>>>;

// Fills the material tables for the materials that are in use, and gives each object its finish (with
// no light yet) and its visibility.
LobeLabels compile_materials(const Pieces& pieces, TextureTable& textures, kernel::FlatScene& flat);

// Has every reflection that is not sharp sampled evenly over the hemisphere.
void sample_uniformly(kernel::FlatScene& flat);

}  // namespace lambent::compiler
