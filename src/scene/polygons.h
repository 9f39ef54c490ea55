#pragma once

#include <functional>
#include <span>

#include "scene/mesh.h"

namespace lambent {

// Polygons as lists of vertex indices, one after another.
struct Polygons {
  std::vector<uint32_t> sizes, corners;
};

// Those that the mesh's triangles were cut from. Where `face_sizes` does not fit them, the triangles
// themselves.
Polygons polygons_of(const Mesh& mesh);

// Notes that the last `corners` - 2 triangles of the mesh are one polygon.
void note_polygon(Mesh& mesh, size_t corners);

// For each vertex, the first that has the same position. Seams of uvs and normals part no surface this way.
std::vector<uint32_t> first_at_each_position(const Mesh& mesh);

// The same, among the vertices that `are_alike` too. `at_position` is the result of the above.
std::vector<uint32_t> first_alike(std::span<const uint32_t> at_position,
                                  const std::function<bool(uint32_t, uint32_t)>& are_alike);

// The same either way round.
inline uint64_t edge_key(uint32_t a, uint32_t b) { return uint64_t{min(a, b)} << 32 | max(a, b); }

}  // namespace lambent
