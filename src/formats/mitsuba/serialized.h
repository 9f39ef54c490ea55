#pragma once

#include <filesystem>

#include "base/diagnostics.h"
#include "scene/mesh.h"

namespace lambent::mitsuba {

// How many meshes the file says that it holds. Throws Error.
uint32_t count_serialized(const std::filesystem::path& file);

// One mesh, counted from 0, of a .serialized file of version 3 or 4. Normals and uvs are as in the file.
// Safe to call from several threads. Throws Error.
Mesh read_serialized(const std::filesystem::path& file, uint32_t shape_index);

}  // namespace lambent::mitsuba
