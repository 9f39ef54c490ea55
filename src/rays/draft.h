#pragma once

// The shape of a broad tree, by the surface area heuristic over bins (Wald 2007, "On fast construction of
// SAH-based bounding volume hierarchies") and with spatial splits (Stich, Friedrich and Dietrich 2009).
// With those, Embree's builder takes four times as long over a tree that is no faster.

#include <tbb/parallel_for.h>

#include <algorithm>

#include "base/memory.h"
#include "rays/broad_tree.h"

namespace lambent::rays {

// A node or a leaf. It does not depend on the number of threads.
struct Draft {
  Bounds bounds;
  std::vector<Draft> children;
  std::array<uint32_t, kBreadth> items;  // Of a leaf, ascending.
  uint32_t item_count = 0;
  uint32_t nodes = 0, leaves = 0;  // Itself, and all below it.
};

// Each gives a node, and works on the calling thread's TBB arena.

// With `splits`, a triangle may lie in several leaves.
Draft draft_tree(const NamedTriangles& triangles, bool splits);
// `leaf_size` is a power of two.
Draft draft_tree(std::span<const SourceBox> boxes, uint32_t leaf_size);

// Returns the first of them.
template <class Row>
uint32_t add_rows(std::vector<Row>& table, size_t count) {
  const size_t first = table.size();
  if (first + count > table.capacity()) table.reserve(std::max(first + count + 1, 2 * first));
  grow_large(table, first + count);
  return static_cast<uint32_t>(first);
}

// Calls visit(i) for the children of a node, side by side if it has enough `leaves` below it.
template <class Visit>
void for_each_child(size_t leaves, uint32_t count, const Visit& visit) {
  constexpr size_t kFewestLeaves = 128;
  if (leaves >= kFewestLeaves) return tbb::parallel_for(0u, count, visit);
  for (uint32_t i = 0; i < count; ++i) visit(i);
}

}  // namespace lambent::rays
