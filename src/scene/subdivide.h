#pragma once

#include "scene/scene.h"

namespace lambent {

inline constexpr uint32_t kMostSubdivisions = 10;
// Of one mesh, after subdivision or the splitting of its edges.
inline constexpr double kMostRefinedTriangles = 5e7;

// A group's refinement holds for the shapes below it that have none of their own.
inline bool can_refine(const Object& object) {
  return object.shape == Shape::kMesh || object.shape == Shape::kRectangle || object.shape == Shape::kCube ||
         object.shape == Shape::kGroup;
}

// Catmull-Clark subdivision of a valid mesh's polygons, with the vertices moved to the limit surface.
// Vertices at one position count as one, and uvs and attributes keep their seams. Creases are the mesh's own,
// and the edges where faces meet at more than `crease_angle` degrees. Throws Error.
Mesh subdivided(const Mesh& mesh, uint32_t levels, double crease_angle = 180);

}  // namespace lambent
