#include "rays/broad_tree.h"

#include "rays/draft.h"
#include "rays/strands.h"

namespace lambent::rays {
namespace {

// Depth first, from the rows `node` and `leaf` on. write_leaf(items, row) returns the child.
template <class WriteLeaf>
void write_node(const Draft& draft, uint32_t node, uint32_t leaf, BroadTree& tree,
                const WriteLeaf& write_leaf) {
  std::array<uint32_t, kBreadth + 1> nodes{node + 1}, leaves{leaf};
  for (size_t i = 0; i < draft.children.size(); ++i) {
    nodes[i + 1] = nodes[i] + draft.children[i].nodes;
    leaves[i + 1] = leaves[i] + draft.children[i].leaves;
  }
  for_each_child(draft.leaves, kBreadth, [&](uint32_t i) {
    if (i >= draft.children.size()) return tree.nodes[node].set(i, {}, kEmptyBroadNode);
    const Draft& child = draft.children[i];
    if (child.nodes > 0) write_node(child, nodes[i], leaves[i], tree, write_leaf);
    tree.nodes[node].set(
        i, child.bounds,
        child.nodes > 0 ? nodes[i] : write_leaf(std::span(child.items).first(child.item_count), leaves[i]));
  });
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

uint32_t add_broad_tree(const NamedTriangles& triangles, bool splits, BroadTree& tree) {
  if (triangles.tags.empty()) return kEmptyBroadNode;
  const Draft draft = draft_tree(triangles, splits);
  const uint32_t root = add_rows(tree.nodes, draft.nodes);
  write_node(draft, root, add_rows(tree.leaves, draft.leaves), tree,
             [&](std::span<const uint32_t> items, uint32_t row) {
               for (uint32_t i = 0; i < items.size(); ++i) triangles.write(items[i], tree.leaves[row], i);
               return kBroadLeafBit | row;
             });
  return root;
}

uint32_t add_broad_tree(std::span<const SourceBox> boxes, BroadTree& tree) {
  if (boxes.empty()) return kEmptyBroadNode;
  const Draft draft = draft_tree(boxes, 1);
  const uint32_t root = add_rows(tree.nodes, draft.nodes);
  write_node(draft, root, 0, tree,
             [&](std::span<const uint32_t> items, uint32_t /*row*/) { return boxes[items[0]].child; });
  return root;
}

uint32_t add_tree_of_strands(const NamedTriangles& triangles, BroadTree& tree) {
  if (triangles.tags.empty()) return kEmptyBroadNode;
  const Steps steps = add_steps(triangles, tree);
  const Draft draft = draft_tree(steps.boxes, kBreadth);
  const uint32_t root = add_rows(tree.nodes, draft.nodes);
  add_rows(tree.sheaf_lanes, draft.leaves);
  write_node(draft, root, add_rows(tree.sheaves, draft.leaves), tree,
             [&](std::span<const uint32_t> items, uint32_t row) {
               BroadSheaf& sheaf = tree.sheaves[row];
               sheaf.radii.fill(-1);
               for (uint32_t i = 0; i < items.size(); ++i) {
                 sheaf.set(i, steps.capsules[items[i]], steps.boxes[items[i]].child);
                 tree.sheaf_lanes[row][i] = steps.lanes[items[i]];
               }
               return kBroadSheafBit | row;
             });
  return root;
}

}  // namespace lambent::rays
