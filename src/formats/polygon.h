#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/diagnostics.h"
#include "scene/mesh.h"

namespace lambent {

// Cutting up a concave polygon takes time that grows with the square of its corners.
inline constexpr size_t kMostConcaveCorners = 10'000;

// Replaces `triangles` by those that cover a polygon and wind as it does, as indices into `corners`.
// A convex polygon becomes a fan about its first corner. Throws Error at `where` past the limit.
void triangulate(std::span<const Vec3f> corners, const Location& where,
                 std::vector<std::array<uint32_t, 3>>& triangles);

// Adds polygons to a mesh that has its positions, as triangles that remember them. `corners` has the vertex
// indices of one after another, which must be in range; no size may be below 3. Throws Error at `where`.
void add_polygons(std::span<const uint32_t> sizes, std::span<const uint32_t> corners, const Location& where,
                  Mesh& mesh);

}  // namespace lambent
