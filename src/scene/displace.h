#pragma once

#include <functional>

#include "math/transform.h"
#include "scene/mesh.h"

namespace lambent {

// Halves edges until none is longer than `longest` after `to_world`. That depends on each edge alone, so
// neighbours agree and no crack opens. Throws Error past kMostRefinedTriangles, with the advice to raise
// `key`.
void split_long_edges(Mesh& mesh, const Transform& to_world, double longest, const char* key);

// Moves each vertex along its normal by height(vertex), which is called in parallel. Those at one position
// move by their mean, so seams stay closed. The normals then follow the winding, and are smooth wherever they
// were.
void displace(Mesh& mesh, const std::function<float(size_t)>& height);

}  // namespace lambent
