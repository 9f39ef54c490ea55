#pragma once

#include <optional>

#include "rays/broad_tree.h"
#include "rays/shapes.h"

namespace lambent::rays {

// A tree with neither instances nor spatial splits, fitted to where the triangles of the objects that have
// `moved` now lie. Those must have as many as before. Nothing if a triangle has gained or lost its area, or
// if the boxes have grown so much that a new tree would be better.
std::optional<BroadTree> refitted(const BroadTree& tree, const Shapes& shapes,
                                  const std::vector<bool>& moved);

}  // namespace lambent::rays
