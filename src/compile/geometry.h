#pragma once

#include <span>

#include "base/memo.h"
#include "compile/pieces.h"
#include "kernel/types/scene.h"

namespace lambent::compiler {

// Fills the geometry tables. They depend on no material, light or camera. For `memo` and `previous`, see
// store_meshes. Throws Error.
void compile_geometry(std::span<const Piece> pieces, kernel::FlatScene& flat, Memo& memo,
                      kernel::FlatScene* previous);

// Adds the poses of a camera that moves, once the film and the geometry are compiled.
void compile_camera_blur(const Camera& camera, kernel::FlatScene& flat);

// Adds what textures in object space need.
void compile_object_spaces(std::span<const Piece> pieces, kernel::FlatScene& flat);

// Appends a row per vertex to the attributes, `otherwise` on the meshes that lack this one. Returns the
// first.
uint32_t add_attribute(const std::string& name, float otherwise, std::span<const Piece> pieces,
                       kernel::FlatScene& flat);

}  // namespace lambent::compiler
