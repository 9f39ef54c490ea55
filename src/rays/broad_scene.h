#pragma once

// A scene's shapes as a broad tree.

#include "rays/broad_tree.h"
#include "rays/shapes.h"

namespace lambent::rays {

// Those of the meshes in world space, without any that have no area.
std::vector<SourceTriangle> triangles_of(const Shapes& shapes);

// How many triangles and instances a broad tree over `shapes` holds; 0 if there can be none.
size_t broad_weight(const Shapes& shapes);

// For shapes with a broad_weight. It leaves out the quadrics. Throws Error.
BroadTree build_broad_tree(RTCDevice device, const Shapes& shapes);

}  // namespace lambent::rays
