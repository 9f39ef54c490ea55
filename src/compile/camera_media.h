#pragma once

#include <span>

#include "compile/pieces.h"
#include "kernel/types/scene.h"

namespace lambent::compiler {

// Finds the absorbing objects that the camera stands in, once it and the materials are compiled.
void find_camera_media(std::span<const Piece> pieces, kernel::FlatScene& flat);

}  // namespace lambent::compiler
