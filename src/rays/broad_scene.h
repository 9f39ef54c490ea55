#pragma once

// A scene's shapes as a broad tree.

#include "rays/broad_tree.h"
#include "rays/shapes.h"

namespace lambent::rays {

// What a broad tree over `shapes` costs to build, in triangles; 0 if there can be none.
size_t broad_weight(const Shapes& shapes);

// For shapes with a broad_weight. It leaves out the quadrics. Spatial `splits` take longer to build, and make
// rays faster.
BroadTree build_broad_tree(const Shapes& shapes, bool splits);

}  // namespace lambent::rays
