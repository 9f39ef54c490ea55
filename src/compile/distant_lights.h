#pragma once

#include "compile/pieces.h"
#include "compile/textures.h"

namespace lambent::compiler {

// Adds the environments, skies and directional lights, once the film and the materials are compiled. Throws
// Error.
void add_distant_lights(const Scene& scene, TextureTable& textures, kernel::FlatScene& flat,
                        LightSources& sources, Warnings& warnings);

// Builds their sampling tables and shares out the light samples, once the textures are loaded and
// the light tree is built.
void index_distant_lights(MapSampling sampling, kernel::FlatScene& flat, Memo& memo);

}  // namespace lambent::compiler
