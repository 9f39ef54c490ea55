#pragma once

// Hair, grass and wires are slivers, whose boxes are nearly empty. A broad tree bounds each step along such a
// strand by a capsule, so that a ray reaches few triangles besides those that it meets.

#include "rays/broad_tree.h"

namespace lambent::rays {

// Whether it is large, and nearly all its triangles are slivers that lie along their neighbours in its order.
bool is_of_strands(const MeshBuffers& mesh);

// Tight if they lie along the first.
Capsule capsule_around(std::span<const std::array<Vec3f, 3>> triangles);

struct Steps {
  std::vector<Capsule> capsules;
  std::vector<LeafLanes> lanes;
  std::vector<SourceBox> boxes;  // Of the same triangles, with the leaf that has them.
};

// Adds the leaves. It is right for any triangles, and fast for strands.
Steps add_steps(const NamedTriangles& triangles, BroadTree& tree);

}  // namespace lambent::rays
