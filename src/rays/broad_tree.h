#pragma once

// A hierarchy with sixteen children to a node and sixteen triangles to a leaf, for rays that have nothing in
// common; see rays/stream.h. Unlike Embree's watertight one, it has spatial splits.

#include <embree4/rtcore.h>

#include <span>
#include <vector>

#include "math/vector.h"

namespace lambent::rays {

inline constexpr uint32_t kBreadth = 16;
inline constexpr uint32_t kBroadLeafBit = 0x80000000u;
inline constexpr uint32_t kEmptyBroadNode = 0, kBroadRoot = 1;
// A triangle's tag holds its index above its visibility, of which 12 bits are in use.
inline constexpr int kBroadIndexShift = 12;
inline constexpr size_t kMostBroadTriangles = size_t{1} << (32 - kBroadIndexShift);

template <class U>
LM_INLINE U packed_visibility(U bits) {
  return (bits & 63u) | ((bits >> 2) & (63u << 6));
}

using BroadRow = std::array<float, kBreadth>;

struct alignas(64) BroadNode {
  std::array<BroadRow, 6> planes;  // The lower and the upper along x, then y, then z.
  std::array<uint32_t, kBreadth> children;
};

struct alignas(64) BroadLeaf {
  std::array<std::array<BroadRow, 3>, 3> corners;  // By axis, then by corner.
  std::array<uint32_t, kBreadth> tags;             // Ascending; 0 in a spare lane.
};

struct BroadTriangle {
  uint32_t object, index;
};

struct SourceTriangle {
  std::array<Vec3f, 3> corners;
  uint32_t object, index, visibility;
};

struct BroadTree {
  std::vector<BroadNode> nodes;
  std::vector<BroadLeaf> leaves;
  std::vector<BroadTriangle> triangles;
};

// Empty if there are no triangles. Throws Error.
BroadTree build_broad_tree(RTCDevice device, std::span<const SourceTriangle> triangles);

}  // namespace lambent::rays
