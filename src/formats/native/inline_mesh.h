#pragma once

#include "formats/native/document.h"
#include "scene/mesh.h"

namespace lambent::native {

// From the keys `vertices`, `faces`, `normals` and `uvs`. Throws Error.
Mesh read_inline_mesh(Table& table, const std::string& working_space);

}  // namespace lambent::native
