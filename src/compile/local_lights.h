#pragma once

#include "compile/pieces.h"
#include "compile/textures.h"

namespace lambent::compiler {

// Adds the point, spot, ambient and background lights, and a light for each emissive shape or triangle. The
// geometry, the finishes and the distant lights must be there already.
void add_local_lights(const Scene& scene, const Pieces& pieces, TextureTable& textures,
                      kernel::FlatScene& flat, LightSources& sources);

// Builds their tree or, for Whitted, their lamps, once the textures are loaded.
void index_local_lights(kernel::FlatScene& flat);

}  // namespace lambent::compiler
