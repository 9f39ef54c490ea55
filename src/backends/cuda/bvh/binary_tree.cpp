#include "backends/cuda/bvh/binary_tree.h"

#include "base/diagnostics.h"
#include "rays/splitting.h"

namespace lambent::cuda {
namespace {

using rays::from_embree;

BinaryNode* new_node(RTCThreadLocalAllocator allocator) {
  return new (rtcThreadLocalAlloc(allocator, sizeof(BinaryNode), alignof(BinaryNode))) BinaryNode;
}

void split(const RTCBuildPrimitive* piece, unsigned dimension, float position, RTCBounds* below,
           RTCBounds* above, void* primitives) {
  const Primitive& primitive = static_cast<const Primitive*>(primitives)[piece->primID];
  const std::array corners{primitive.a, primitive.b, primitive.c};
  rays::split_piece(*piece, primitive.flags < kQuadricFlag ? &corners : nullptr, dimension, position, *below,
                    *above);
}

}  // namespace

BinaryTree::BinaryTree(RTCDevice device, std::span<const Primitive> primitives, std::span<const Bounds> boxes,
                       bool splits)
    : memory_(rtcNewBVH(device), rtcReleaseBVH) {
  std::vector<RTCBuildPrimitive> pieces(boxes.size() + (splits ? boxes.size() / 2 : 0));
  for (uint32_t i = 0; i < boxes.size(); ++i) {
    const auto& [lower, upper] = boxes[i];
    pieces[i] = {lower.x, lower.y, lower.z, 0, upper.x, upper.y, upper.z, i};
  }
  RTCBuildArguments arguments = rtcDefaultBuildArguments();
  arguments.buildQuality = splits ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM;
  arguments.maxDepth = 128;
  arguments.maxLeafSize = 1;
  arguments.bvh = memory_.get();
  arguments.primitives = pieces.data();
  arguments.primitiveCount = boxes.size();
  arguments.primitiveArrayCapacity = pieces.size();
  arguments.userPtr = const_cast<Primitive*>(primitives.data());
  arguments.splitPrimitive = split;
  arguments.createNode = [](RTCThreadLocalAllocator allocator, unsigned, void*) -> void* {
    return new_node(allocator);
  };
  arguments.setNodeChildren = [](void* node, void** children, unsigned, void*) {
    static_cast<BinaryNode*>(node)->children = {static_cast<BinaryNode*>(children[0]),
                                                static_cast<BinaryNode*>(children[1])};
  };
  arguments.setNodeBounds = [](void* node, const RTCBounds** bounds, unsigned count, void*) {
    for (unsigned i = 0; i < count; ++i) static_cast<BinaryNode*>(node)->bounds.grow(from_embree(*bounds[i]));
  };
  arguments.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* piece, size_t count,
                            void*) -> void* {
    BinaryNode* leaf = new_node(allocator);
    leaf->leaves = static_cast<uint32_t>(count);
    if (count == 0) return leaf;
    leaf->bounds = from_embree(*piece);
    leaf->primitive = piece->primID;
    return leaf;
  };
  root_ = static_cast<BinaryNode*>(rtcBuildBVH(&arguments));
  if (root_ == nullptr) {
    throw Error("cannot build the GPU's ray-tracing hierarchy: {}",
                rtcGetErrorString(rtcGetDeviceError(device)));
  }
}

}  // namespace lambent::cuda
