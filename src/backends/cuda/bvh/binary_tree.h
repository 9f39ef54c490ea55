#pragma once

#include <embree4/rtcore.h>

#include <memory>
#include <span>

#include "backends/cuda/bvh/bvh.h"

namespace lambent::cuda {

struct BinaryNode {
  std::array<BinaryNode*, 2> children{};  // Null in a leaf.
  Bounds bounds;
  uint32_t primitive = kNone;  // Of a leaf.

  // Filled in by `collapse`: how many leaves lie below, and the least cost of standing for them with
  // at most i + 1 slots of a wide node.
  uint32_t leaves = 1;
  std::array<float, kBranching - 1> costs{};
};

// Embree's binary hierarchy by the surface area heuristic, with one primitive in each leaf.
class BinaryTree {
 public:
  // `boxes` bounds each of `primitives`, which is not empty. With `splits`, one primitive may be shared
  // out among several leaves. Throws Error.
  BinaryTree(RTCDevice device, std::span<const Primitive> primitives, std::span<const Bounds> boxes,
             bool splits);

  BinaryNode& root() { return *root_; }

 private:
  std::unique_ptr<RTCBVHTy, void (*)(RTCBVH)> memory_;
  BinaryNode* root_;
};

}  // namespace lambent::cuda
