#pragma once

// What an environment's map needs before it is a texture.

#include "compile/textures.h"

namespace lambent::compiler {

// An environment's latitude-longitude map: white if it has none, or black if lights stand in for it.
// Throws Error.
std::shared_ptr<const TextureImage> read_map(const Light& source, const std::string& working_space,
                                             Memo& memo, Warnings& warnings);

// Appends the lights that stand in for the map, if `source` asks for any. `light` must have its frame and its
// emission.
kernel::LightRange add_extracted_lights(const Light& source, const std::shared_ptr<const TextureImage>& map,
                                        Memo& memo, const kernel::DistantLight& light,
                                        kernel::FlatScene& flat);

// Adds the levels that `lookup` reads, once the materials are compiled. Returns the first one's texture.
uint32_t add_blurred_maps(const Light& source, const std::shared_ptr<const TextureImage>& map,
                          TextureTable& textures, const kernel::FlatScene& flat);

}  // namespace lambent::compiler
