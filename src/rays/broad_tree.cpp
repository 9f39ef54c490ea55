#include "rays/broad_tree.h"

#include <algorithm>
#include <memory>

#include "base/diagnostics.h"
#include "base/memory.h"
#include "rays/splitting.h"

namespace lambent::rays {
namespace {

// A node or a leaf, as Embree's builder makes it.
struct Draft {
  Bounds bounds;
  uint32_t count = 0;
  bool is_leaf = false;
  std::array<Draft*, kBreadth> children{};
  std::array<uint32_t, kBreadth> triangles{};
};

Draft* new_draft(RTCThreadLocalAllocator allocator) {
  return new (rtcThreadLocalAlloc(allocator, sizeof(Draft), alignof(Draft))) Draft;
}

void set_callbacks(RTCBuildArguments& arguments) {
  arguments.splitPrimitive = [](const RTCBuildPrimitive* piece, unsigned dimension, float position,
                                RTCBounds* below, RTCBounds* above, void* triangles) {
    split_piece(*piece, &static_cast<const SourceTriangle*>(triangles)[piece->primID].corners, dimension,
                position, *below, *above);
  };
  arguments.createNode = [](RTCThreadLocalAllocator allocator, unsigned, void*) -> void* {
    return new_draft(allocator);
  };
  arguments.setNodeChildren = [](void* node, void** children, unsigned count, void*) {
    static_cast<Draft*>(node)->count = count;
    for (unsigned i = 0; i < count; ++i)
      static_cast<Draft*>(node)->children[i] = static_cast<Draft*>(children[i]);
  };
  arguments.setNodeBounds = [](void* node, const RTCBounds** bounds, unsigned count, void*) {
    for (unsigned i = 0; i < count; ++i) static_cast<Draft*>(node)->bounds.grow(from_embree(*bounds[i]));
  };
  arguments.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* pieces, size_t count,
                            void*) -> void* {
    Draft* leaf = new_draft(allocator);
    leaf->is_leaf = true;
    for (const RTCBuildPrimitive& piece : std::span(pieces, count)) {
      leaf->bounds.grow(from_embree(piece));
      leaf->triangles[leaf->count++] = piece.primID;
    }
    return leaf;
  };
}

uint32_t add_leaf(Draft& draft, std::span<const SourceTriangle> triangles, BroadTree& tree) {
  std::ranges::sort(std::span(draft.triangles).first(draft.count));
  BroadLeaf& leaf = tree.leaves.emplace_back();
  for (uint32_t i = 0; i < draft.count; ++i) {
    const SourceTriangle& triangle = triangles[draft.triangles[i]];
    leaf.tags[i] = draft.triangles[i] << kBroadIndexShift | packed_visibility(triangle.visibility);
    for (int k = 0; k < 9; ++k) leaf.corners[k / 3][k % 3][i] = triangle.corners[k % 3][k / 3];
  }
  return kBroadLeafBit | static_cast<uint32_t>(tree.leaves.size() - 1);
}

uint32_t add_node(Draft& draft, std::span<const SourceTriangle> triangles, BroadTree& tree) {
  // A shadow ray goes to the last child first, and a large leaf is the likeliest to stop it.
  std::ranges::stable_sort(std::span(draft.children).first(draft.count), {}, [](const Draft* child) {
    const Vec3f size = child->bounds.size();
    return std::pair(child->is_leaf, size.x * size.y + size.y * size.z + size.z * size.x);
  });
  const size_t index = tree.nodes.size();
  tree.nodes.emplace_back();
  for (uint32_t i = 0; i < kBreadth; ++i) {
    Draft* child = draft.children[i];
    const Bounds box = child != nullptr ? child->bounds : Bounds{};
    for (int plane = 0; plane < 6; ++plane)
      tree.nodes[index].planes[plane][i] = (plane % 2 == 0 ? box.lower : box.upper)[plane / 2];
    if (child == nullptr) continue;
    const uint32_t added =
        child->is_leaf ? add_leaf(*child, triangles, tree) : add_node(*child, triangles, tree);
    tree.nodes[index].children[i] = added;
  }
  return static_cast<uint32_t>(index);
}

}  // namespace

BroadTree build_broad_tree(RTCDevice device, std::span<const SourceTriangle> triangles) {
  BroadTree tree;
  if (triangles.empty()) return tree;
  std::vector<RTCBuildPrimitive> pieces(triangles.size() + triangles.size() / 2);
  tree.triangles.reserve(triangles.size());
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    Bounds box;
    for (const Vec3f& corner : triangles[i].corners) box.grow(corner);
    pieces[i] = {box.lower.x, box.lower.y, box.lower.z, 0, box.upper.x, box.upper.y, box.upper.z, i};
    tree.triangles.push_back({triangles[i].object, triangles[i].index});
  }
  const std::unique_ptr<RTCBVHTy, void (*)(RTCBVH)> memory(rtcNewBVH(device), rtcReleaseBVH);
  RTCBuildArguments arguments = rtcDefaultBuildArguments();
  arguments.buildQuality = RTC_BUILD_QUALITY_HIGH;
  arguments.maxBranchingFactor = arguments.sahBlockSize = arguments.minLeafSize = arguments.maxLeafSize =
      kBreadth;
  arguments.maxDepth = 64;
  arguments.bvh = memory.get();
  arguments.primitives = pieces.data();
  arguments.primitiveCount = triangles.size();
  arguments.primitiveArrayCapacity = pieces.size();
  arguments.userPtr = const_cast<SourceTriangle*>(triangles.data());
  set_callbacks(arguments);
  auto* root = static_cast<Draft*>(rtcBuildBVH(&arguments));
  if (root == nullptr)
    throw Error("cannot build the ray-tracing hierarchy: {}", rtcGetErrorString(rtcGetDeviceError(device)));

  Draft holder;
  add_node(holder, triangles, tree);  // kEmptyBroadNode.
  holder.children[0] = root;
  add_node(root->is_leaf ? holder : *root, triangles, tree);
  prefer_huge_pages(tree.nodes);
  prefer_huge_pages(tree.leaves);
  return tree;
}

}  // namespace lambent::rays
