#pragma once

// The usual binary layouts, read in parallel. Each function returns the bytes that it took, or 0 for any
// other layout and for data that needs a message; the caller then reads the rows one by one.

#include <span>

#include "formats/ply/header.h"
#include "scene/mesh.h"

namespace lambent::ply {

// `columns` are those of the positions, and then of the normals and of the uvs if there are such.
size_t read_packed_vertices(std::string_view bytes, const Element& element, std::span<const size_t> columns,
                            Mesh& mesh);

// Into a mesh that has none yet.
size_t read_packed_triangles(std::string_view bytes, const Element& element, uint32_t vertex_count,
                             Mesh& mesh);

}  // namespace lambent::ply
