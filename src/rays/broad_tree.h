#pragma once

// A hierarchy with sixteen children to a node and sixteen triangles to a leaf; see rays/broad_walk.h and
// rays/bundle.h. Unlike Embree's watertight one, it can have spatial splits.

#include <span>
#include <vector>

#include "math/transform.h"
#include "rays/shapes.h"

namespace lambent::rays {

inline constexpr uint32_t kBreadth = 16;
// A child is the index of a node, or one of these with that of a leaf, an instance or a sheaf.
inline constexpr uint32_t kBroadLeafBit = 1u << 31, kBroadInstanceBit = 1u << 30, kBroadSheafBit = 1u << 29;
inline constexpr uint32_t kEmptyBroadNode = 0;
// A triangle's tag holds its index above its class.
inline constexpr int kBroadIndexShift = 5;
inline constexpr uint32_t kMostBroadClasses = 1 << kBroadIndexShift;

using BroadRow = std::array<float, kBreadth>;

struct alignas(64) BroadNode {
  std::array<BroadRow, 6> planes;  // The lower and the upper along x, then y, then z.
  std::array<uint32_t, kBreadth> children;

  Bounds box(uint32_t i) const {
    return {{planes[0][i], planes[2][i], planes[4][i]}, {planes[1][i], planes[3][i], planes[5][i]}};
  }
  void set(uint32_t i, const Bounds& bounds, uint32_t child) {
    for (int plane = 0; plane < 6; ++plane)
      planes[plane][i] = (plane % 2 == 0 ? bounds.lower : bounds.upper)[plane / 2];
    children[i] = child;
  }
};

// Spare lanes are all zero.
struct alignas(64) BroadLeaf {
  std::array<std::array<BroadRow, 3>, 3> corners;  // By axis, then by corner.
  std::array<uint32_t, kBreadth> tags;             // Ascending.

  void set(uint32_t i, const std::array<Vec3f, 3>& points) {
#pragma GCC unroll 9
    for (int k = 0; k < 9; ++k) corners[k / 3][k % 3][i] = points[k % 3][k / 3];
  }
};

struct Capsule {
  Vec3f from, to;
  float radius;
};

// Sixteen capsules, each around some triangles of a leaf; see rays/strands.h. The rows of an axis start where
// they do in a leaf. Spare lanes have a negative radius, and kEmptyBroadNode.
struct alignas(64) BroadSheaf {
  std::array<BroadRow, 2> x;
  BroadRow radii;
  std::array<BroadRow, 2> y;
  std::array<uint32_t, kBreadth> children;
  std::array<BroadRow, 2> z;

  void set(uint32_t i, const Capsule& capsule, uint32_t child) {
    for (int end = 0; end < 2; ++end) {
      const Vec3f& point = end == 0 ? capsule.from : capsule.to;
      x[end][i] = point.x;
      y[end][i] = point.y;
      z[end][i] = point.z;
    }
    radii[i] = capsule.radius;
    children[i] = child;
  }
};

// Where a capsule's triangles lie in their leaf.
struct LeafLanes {
  uint8_t first, count;
};

struct BroadTriangle {
  uint32_t object, index;  // In an instance, `object` counts from its first.
};

// What the objects of a class have in common; see ObjectGeometry.
struct BroadClass {
  uint32_t visibility;
  float culled_side;

  bool operator==(const BroadClass&) const = default;
};

// Objects that follow each other and have one pose, such as the trunk and the leaves of a tree. It is a
// record.
template <class F>
struct alignas(kRecordAlignment<F>) BroadInstance {
  Affine<F> to_local;  // Its `origin` is in world space, and is subtracted first to keep precision.
  Uint<F> root, first_object;
  Vec2<F> unused;
};

// The triangles of one tree, which stay in their meshes while it is built.
struct NamedTriangles {
  const Shapes& shapes;
  uint32_t first_object;
  std::span<const BroadTriangle> names;  // By the index in a tag.
  std::span<const uint32_t> tags;

  std::array<Vec3f, 3> corners(size_t i) const {
    const BroadTriangle& name = names[tags[i] >> kBroadIndexShift];
    return shapes.corners(first_object + name.object, name.index);
  }
  void write(size_t i, BroadLeaf& leaf, uint32_t lane) const {
    leaf.set(lane, corners(i));
    leaf.tags[lane] = tags[i];
  }
};

struct SourceBox {
  Bounds bounds;
  uint32_t child;
};

struct BroadView {
  const BroadNode* nodes;  // Null if there is no tree.
  const BroadLeaf* leaves;
  const BroadSheaf* sheaves;  // Null if there are none.
  const BroadTriangle* triangles;
  const BroadInstance<float>* instances;  // Null if there are none.
  const BroadClass* classes;
  uint32_t class_count, root;
};

// The world's triangles, those of each instanced mesh, and the instances each have a tree in these tables.
struct BroadTree {
  std::vector<BroadNode> nodes;
  std::vector<BroadLeaf> leaves;
  std::vector<BroadSheaf> sheaves;
  std::vector<std::array<LeafLanes, kBreadth>> sheaf_lanes;
  std::vector<BroadTriangle> triangles;
  std::vector<BroadInstance<float>> instances;
  std::vector<BroadClass> classes;
  uint32_t root = kEmptyBroadNode;
  std::vector<float> built_areas{};  // Of the nodes' boxes, if it has since been refitted.

  BroadView view() const {
    return {nodes.data(),
            leaves.data(),
            sheaves.empty() ? nullptr : sheaves.data(),
            triangles.data(),
            instances.empty() ? nullptr : instances.data(),
            classes.data(),
            static_cast<uint32_t>(classes.size()),
            root};
  }
};

// Each adds nodes and leaves, and returns the node at their root. A node holds up to kBreadth boxes.
uint32_t add_broad_node(std::span<const SourceBox> boxes, BroadTree& tree);
uint32_t add_broad_tree(const NamedTriangles& triangles, bool splits, BroadTree& tree);
uint32_t add_broad_tree(std::span<const SourceBox> boxes, BroadTree& tree);
uint32_t add_tree_of_strands(const NamedTriangles& triangles, BroadTree& tree);

}  // namespace lambent::rays
