#pragma once

#include "compile/pieces.h"
#include "compile/textures.h"

namespace lambent::compiler {

// Adds the environments, skies and directional lights.
void add_distant_lights(const Scene& scene, TextureTable& textures, kernel::FlatScene& flat,
                        LightSources& sources);

// Builds their sampling tables and shares out the light samples, once the textures are loaded and
// the light tree is built.
void index_distant_lights(kernel::FlatScene& flat);

}  // namespace lambent::compiler
