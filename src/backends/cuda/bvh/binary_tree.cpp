#include "backends/cuda/bvh/binary_tree.h"

#include "base/diagnostics.h"

namespace lambent::cuda {
namespace {

template <class Box>
Bounds from_embree(const Box& box) {
  return {{box.lower_x, box.lower_y, box.lower_z}, {box.upper_x, box.upper_y, box.upper_z}};
}

RTCBounds to_embree(const Bounds& box) {
  return {box.lower.x, box.lower.y, box.lower.z, 0, box.upper.x, box.upper.y, box.upper.z, 0};
}

BinaryNode* new_node(RTCThreadLocalAllocator allocator) {
  return new (rtcThreadLocalAlloc(allocator, sizeof(BinaryNode), alignof(BinaryNode))) BinaryNode;
}

// The bounds of a triangle's parts below and above a plane.
std::array<Bounds, 2> cut_triangle(const Primitive& triangle, int axis, float position) {
  std::array<Bounds, 2> parts;
  const std::array corners{triangle.a, triangle.b, triangle.c};
  for (size_t i = 0; i < 3; ++i) {
    const Vec3f from = corners[i], to = corners[(i + 1) % 3];
    if (from[axis] <= position) parts[0].grow(from);
    if (from[axis] >= position) parts[1].grow(from);
    if ((from[axis] < position) == (to[axis] < position)) continue;
    const double share = (double{position} - from[axis]) / (double{to[axis]} - from[axis]);
    const Vec3f crossing = as<float>(mix(as<double>(from), as<double>(to), share));
    const Vec3f rounding = abs(crossing) * (2 * kEpsilon);
    for (Bounds& part : parts) part.grow(Bounds{crossing - rounding, crossing + rounding});
  }
  return parts;
}

void split(const RTCBuildPrimitive* piece, unsigned dimension, float position, RTCBounds* below,
           RTCBounds* above, void* primitives) {
  const Primitive& primitive = static_cast<const Primitive*>(primitives)[piece->primID];
  const auto axis = static_cast<int>(dimension);
  const Bounds whole = from_embree(*piece);
  std::array parts{whole, whole};
  if (primitive.flags < kQuadricFlag) parts = cut_triangle(primitive, axis, position);
  parts[0].upper[axis] = min(parts[0].upper[axis], position);
  parts[1].lower[axis] = max(parts[1].lower[axis], position);
  for (Bounds& part : parts) part = {max(part.lower, whole.lower), min(part.upper, whole.upper)};
  *below = to_embree(parts[0]);
  *above = to_embree(parts[1]);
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
