#pragma once

// A compressed eight-wide hierarchy, after Ylitie, Karras and Laine 2017, "Efficient incoherent ray
// traversal on GPUs through compressed wide BVHs".

#include <vector>

#include "math/vector.h"

namespace lambent::cuda {

inline constexpr uint32_t kBranching = 8;
inline constexpr uint32_t kLargestLeaf = 3;
// In a mask of hits, the bits below this are primitives and the rest are inner children.
inline constexpr uint32_t kFirstChildBit = kBranching * kLargestLeaf;
// Entries in a ray's stack. The builder refuses a hierarchy that could need more.
inline constexpr uint32_t kStackSize = 64;
// Boxes are padded by this share of a grid cell, which is several times the rounding in their test.
inline constexpr double kCellPadding = 1 / 64.0;

// A byte for each of the eight slots, the first in the low byte of the first word.
using SlotBytes = std::array<uint32_t, 2>;

// Its children's boxes lie on a grid. Bit k of a child's slot says that it lies high along axis k, so
// that a ray's octant orders the slots from near to far.
struct alignas(16) Node {
  Vec3f origin;
  // Three bytes with the float exponents of a cell's sides, then a bit for each slot of an inner child.
  uint32_t exponents_and_inner;
  uint32_t first_child, first_primitive;
  // What a slot adds to a mask of hits: its top three bits, shifted by its low five.
  SlotBytes contents;
  std::array<SlotBytes, 3> lower, upper;
};
static_assert(sizeof(Node) == 80);

// Primitive::flags holds the object's visibility and these.
inline constexpr uint32_t kDeformsFlag =
    1u << 27;  // A triangle's corners are then the scene's, at the ray's time.
inline constexpr uint32_t kCullsClockwise = 1u
                                            << 28;  // As a ray sees a triangle wind in the mesh's own space.
inline constexpr uint32_t kCullsAnticlockwise = 1u << 29;
inline constexpr uint32_t kQuadricFlag = 1u << 30;
inline constexpr uint32_t kInstanceFlag = 1u << 31;

// World-space triangles, quadrics and instances share the top tree, so that a scene pays for
// instancing only where it uses it. Each instanced mesh has a tree of its own. What moves is boxed
// over its whole way.
struct alignas(16) Primitive {
  Vec3f a;
  uint32_t flags;
  Vec3f b;
  uint32_t object;
  Vec3f c;
  uint32_t index;  // Of a triangle in its mesh, of a quadric, or of an instance's root node.
};

struct BvhView {
  const Node* nodes;
  const Primitive* primitives;
};

// Node 0 is the root.
struct Bvh {
  std::vector<Node> nodes;
  std::vector<Primitive> primitives;
};

}  // namespace lambent::cuda
