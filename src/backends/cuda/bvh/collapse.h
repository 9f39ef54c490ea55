#pragma once

#include "backends/cuda/bvh/binary_tree.h"

namespace lambent::cuda {

// Turns a binary tree over `primitives` into the wide one of least cost. Its root goes to the node
// `root` of `bvh`, and the rest is appended. Returns its depth.
uint32_t collapse(BinaryNode& tree, std::span<const Primitive> primitives, uint32_t root, Bvh& bvh);

}  // namespace lambent::cuda
