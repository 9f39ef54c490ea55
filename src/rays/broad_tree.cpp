#include "rays/broad_tree.h"

#include <algorithm>
#include <memory>

#include "base/diagnostics.h"
#include "rays/splitting.h"

namespace lambent::rays {
namespace {

// A node or a leaf, as Embree's builder makes it.
struct Draft {
  Bounds bounds;
  uint32_t count = 0;
  bool is_leaf = false;
  std::array<Draft*, kBreadth> children{};
  std::array<uint32_t, kBreadth> items{};
};

Draft* new_draft(RTCThreadLocalAllocator allocator) {
  return new (rtcThreadLocalAlloc(allocator, sizeof(Draft), alignof(Draft))) Draft;
}

void set_callbacks(RTCBuildArguments& arguments) {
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
      leaf->items[leaf->count++] = piece.primID;
    }
    return leaf;
  };
}

uint32_t add_leaf(std::span<const uint32_t> items, std::span<const SourceTriangle> triangles,
                  BroadTree& tree) {
  BroadLeaf& leaf = tree.leaves.emplace_back();
  for (uint32_t i = 0; i < items.size(); ++i) {
    const SourceTriangle& triangle = triangles[items[i]];
    leaf.tags[i] = triangle.tag;
    for (int k = 0; k < 9; ++k) leaf.corners[k / 3][k % 3][i] = triangle.corners[k % 3][k / 3];
  }
  return kBroadLeafBit | static_cast<uint32_t>(tree.leaves.size() - 1);
}

uint32_t add_leaf(std::span<const uint32_t> items, std::span<const SourceBox> boxes, BroadTree& tree) {
  std::array<SourceBox, kBreadth> own;
  std::ranges::transform(items, own.begin(), [&](uint32_t item) { return boxes[item]; });
  return items.size() == 1 ? own[0].child : add_broad_node(std::span(own).first(items.size()), tree);
}

template <class Source>
uint32_t add_draft(Draft& draft, std::span<const Source> sources, BroadTree& tree) {
  if (draft.is_leaf) {
    const std::span items = std::span(draft.items).first(draft.count);
    std::ranges::sort(items);
    return add_leaf(items, sources, tree);
  }
  // A shadow ray goes to the last child first, and a large leaf is the likeliest to stop it.
  std::ranges::stable_sort(std::span(draft.children).first(draft.count), {}, [](const Draft* child) {
    const Vec3f size = child->bounds.size();
    return std::pair(child->is_leaf, size.x * size.y + size.y * size.z + size.z * size.x);
  });
  const uint32_t index = add_broad_node({}, tree);
  for (uint32_t i = 0; i < draft.count; ++i) {
    const uint32_t child = add_draft(*draft.children[i], sources, tree);
    tree.nodes[index].set(i, draft.children[i]->bounds, child);
  }
  return index;
}

Bounds bounds_of(const SourceBox& box) { return box.bounds; }

Bounds bounds_of(const SourceTriangle& triangle) {
  Bounds box;
  for (const Vec3f& corner : triangle.corners) box.grow(corner);
  return box;
}

template <class Source>
uint32_t build(RTCDevice device, std::span<const Source> sources, BroadTree& tree) {
  if (sources.empty()) return kEmptyBroadNode;
  constexpr bool kSplits = std::is_same_v<Source, SourceTriangle>;
  std::vector<RTCBuildPrimitive> pieces(sources.size() + (kSplits ? sources.size() / 2 : 0));
  for (uint32_t i = 0; i < sources.size(); ++i) {
    const Bounds box = bounds_of(sources[i]);
    pieces[i] = {box.lower.x, box.lower.y, box.lower.z, 0, box.upper.x, box.upper.y, box.upper.z, i};
  }
  const std::unique_ptr<RTCBVHTy, void (*)(RTCBVH)> memory(rtcNewBVH(device), rtcReleaseBVH);
  RTCBuildArguments arguments = rtcDefaultBuildArguments();
  arguments.maxBranchingFactor = arguments.sahBlockSize = arguments.minLeafSize = arguments.maxLeafSize =
      kBreadth;
  arguments.maxDepth = 64;
  arguments.bvh = memory.get();
  arguments.primitives = pieces.data();
  arguments.primitiveCount = sources.size();
  arguments.primitiveArrayCapacity = pieces.size();
  arguments.userPtr = const_cast<Source*>(sources.data());
  set_callbacks(arguments);
  if constexpr (kSplits) {
    arguments.buildQuality = RTC_BUILD_QUALITY_HIGH;
    arguments.splitPrimitive = [](const RTCBuildPrimitive* piece, unsigned dimension, float position,
                                  RTCBounds* below, RTCBounds* above, void* triangles) {
      split_piece(*piece, &static_cast<const SourceTriangle*>(triangles)[piece->primID].corners, dimension,
                  position, *below, *above);
    };
  }
  auto* root = static_cast<Draft*>(rtcBuildBVH(&arguments));
  if (root == nullptr)
    throw Error("cannot build the ray-tracing hierarchy: {}", rtcGetErrorString(rtcGetDeviceError(device)));
  const uint32_t top = add_draft(*root, sources, tree);
  return top < kBroadInstanceBit ? top : add_broad_node(std::array{SourceBox{root->bounds, top}}, tree);
}

}  // namespace

uint32_t add_broad_node(std::span<const SourceBox> boxes, BroadTree& tree) {
  BroadNode& node = tree.nodes.emplace_back();
  for (uint32_t i = 0; i < kBreadth; ++i) {
    const SourceBox box = i < boxes.size() ? boxes[i] : SourceBox{{}, kEmptyBroadNode};
    node.set(i, box.bounds, box.child);
  }
  return static_cast<uint32_t>(tree.nodes.size() - 1);
}

uint32_t add_broad_tree(RTCDevice device, std::span<const SourceTriangle> triangles, BroadTree& tree) {
  return build(device, triangles, tree);
}

uint32_t add_broad_tree(RTCDevice device, std::span<const SourceBox> boxes, BroadTree& tree) {
  return build(device, boxes, tree);
}

}  // namespace lambent::rays
