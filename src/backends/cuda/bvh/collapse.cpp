#include "backends/cuda/bvh/collapse.h"

#include <algorithm>

namespace lambent::cuda {
namespace {

// Of testing a primitive, where testing a node costs 1.
constexpr float kPrimitiveCost = 0.4f;

using Slots = std::array<const BinaryNode*, kBranching>;

bool is_leaf(const BinaryNode& node) { return node.children[0] == nullptr; }

// Splitting can leave a piece with nothing in it.
bool is_void(const Bounds& box) { return !(max_component(box.lower - box.upper) <= 0); }

float area(const Bounds& box) {
  const Vec3f size = box.size();
  return is_void(box) ? 0 : size.x * size.y + size.y * size.z + size.z * size.x;
}

struct Sharing {
  float cost;
  uint32_t first_slots;
};

// The cheapest way to share `slots` between a node's two children.
Sharing share(const BinaryNode& node, uint32_t slots) {
  Sharing best{INFINITY, slots / 2};
  for (uint32_t first = 1; first < slots; ++first) {
    const float cost = node.children[0]->costs[first - 1] + node.children[1]->costs[slots - first - 1];
    if (cost < best.cost) best = {cost, first};
  }
  return best;
}

float cost_as_leaf(const BinaryNode& node) {
  return node.leaves <= kLargestLeaf ? area(node.bounds) * to_float(node.leaves) * kPrimitiveCost : INFINITY;
}

bool becomes_leaf(const BinaryNode& node) {
  return is_leaf(node) || (node.leaves <= kLargestLeaf && cost_as_leaf(node) <= node.costs[0]);
}

// Dynamic programming from the leaves up.
void find_costs(BinaryNode& node) {
  if (is_leaf(node)) return node.costs.fill(cost_as_leaf(node));
  for (BinaryNode* child : node.children) find_costs(*child);
  node.leaves = node.children[0]->leaves + node.children[1]->leaves;
  node.costs[0] = min(cost_as_leaf(node), area(node.bounds) + share(node, kBranching).cost);
  for (uint32_t i = 1; i < node.costs.size(); ++i) {
    node.costs[i] = min(share(node, i + 1).cost, node.costs[i - 1]);
  }
}

// Adds the subtrees that stand for `node` in at most `slots` slots.
void gather(const BinaryNode& node, uint32_t slots, std::vector<const BinaryNode*>& subtrees) {
  if (is_void(node.bounds)) return;
  if (is_leaf(node) || slots == 1) return subtrees.push_back(&node);
  const Sharing sharing = share(node, slots);
  if (slots < kBranching && node.costs[0] < sharing.cost) return subtrees.push_back(&node);
  gather(*node.children[0], sharing.first_slots, subtrees);
  gather(*node.children[1], slots - sharing.first_slots, subtrees);
}

// Gives each subtree the slot of the corner that it lies towards, best match first.
Slots assign_slots(std::vector<const BinaryNode*> subtrees, const Vec3f& centre) {
  Slots slots{};
  while (!subtrees.empty()) {
    float best = -INFINITY;
    size_t best_subtree = 0, best_slot = std::ranges::find(slots, nullptr) - slots.begin();
    for (size_t i = 0; i < subtrees.size(); ++i) {
      const Vec3f offset = subtrees[i]->bounds.centre() - centre;
      for (size_t slot = 0; slot < kBranching; ++slot) {
        const float match =
            dot(offset, {slot & 1 ? 1.f : -1.f, slot & 2 ? 1.f : -1.f, slot & 4 ? 1.f : -1.f});
        if (slots[slot] != nullptr || !(match > best)) continue;
        best = match;
        best_subtree = i;
        best_slot = slot;
      }
    }
    slots[best_slot] = subtrees[best_subtree];
    subtrees.erase(subtrees.begin() + static_cast<ptrdiff_t>(best_subtree));
  }
  return slots;
}

void set_byte(SlotBytes& bytes, uint32_t slot, uint32_t value) { bytes[slot / 4] |= value << (slot % 4 * 8); }

// Lays the finest grid along one axis on which the padded boxes fit, and rounds them outwards to it.
void quantize(const Slots& slots, const Bounds& whole, int axis, Node& node) {
  const double lower = whole.lower[axis], upper = whole.upper[axis];
  const double extent = std::max({upper - lower, max_component(whole.size()) * 0x1p-16, 0x1p-60});
  int exponent = std::ilogb(extent) - 8;
  double cell = 0;
  float origin = 0;
  do {
    cell = std::ldexp(1.0, ++exponent);
    origin = std::nextafter(static_cast<float>(lower - 2 * kCellPadding * cell), -INFINITY);
  } while ((upper - origin) / cell + kCellPadding > 255);

  node.origin[axis] = origin;
  node.exponents_and_inner |= static_cast<uint32_t>(exponent + 127) << (8 * axis);
  for (uint32_t slot = 0; slot < kBranching; ++slot) {
    if (slots[slot] == nullptr) continue;
    const Bounds& box = slots[slot]->bounds;
    const double first = std::floor((double{box.lower[axis]} - origin) / cell - kCellPadding);
    const double last = std::ceil((double{box.upper[axis]} - origin) / cell + kCellPadding);
    set_byte(node.lower[axis], slot, static_cast<uint32_t>(first));
    set_byte(node.upper[axis], slot, static_cast<uint32_t>(last));
  }
}

// Adds each primitive below `node` once, though it may have been split into several of the leaves.
void list_primitives(const BinaryNode& node, std::vector<uint32_t>& list) {
  if (!is_leaf(node)) {
    for (const BinaryNode* child : node.children) list_primitives(*child, list);
  } else if (node.primitive != kNone && std::ranges::find(list, node.primitive) == list.end()) {
    list.push_back(node.primitive);
  }
}

uint32_t write_node(const BinaryNode& tree, std::span<const Primitive> primitives, uint32_t index, Bvh& bvh) {
  std::vector<const BinaryNode*> subtrees;
  gather(tree, kBranching, subtrees);
  if (subtrees.empty()) return 1;
  Bounds whole;
  for (const BinaryNode* subtree : subtrees) whole.grow(subtree->bounds);
  const Slots slots = assign_slots(subtrees, whole.centre());

  Node node{};
  node.first_child = static_cast<uint32_t>(bvh.nodes.size());
  node.first_primitive = static_cast<uint32_t>(bvh.primitives.size());
  for (int axis = 0; axis < 3; ++axis) quantize(slots, whole, axis, node);
  std::vector<const BinaryNode*> inner;
  for (uint32_t slot = 0; slot < kBranching; ++slot) {
    if (slots[slot] == nullptr) continue;
    if (becomes_leaf(*slots[slot])) {
      std::vector<uint32_t> list;
      list_primitives(*slots[slot], list);
      const auto offset = static_cast<uint32_t>(bvh.primitives.size()) - node.first_primitive;
      set_byte(node.contents, slot, ((1u << list.size()) - 1) << 5 | offset);
      for (const uint32_t primitive : list) bvh.primitives.push_back(primitives[primitive]);
    } else {
      set_byte(node.contents, slot, 1u << 5 | (kFirstChildBit + slot));
      node.exponents_and_inner |= 1u << (24 + slot);
      inner.push_back(slots[slot]);
    }
  }
  bvh.nodes[index] = node;
  bvh.nodes.resize(bvh.nodes.size() + inner.size());
  uint32_t depth = 0;
  for (uint32_t i = 0; i < inner.size(); ++i) {
    depth = max(depth, write_node(*inner[i], primitives, node.first_child + i, bvh));
  }
  return depth + 1;
}

}  // namespace

uint32_t collapse(BinaryNode& tree, std::span<const Primitive> primitives, uint32_t root, Bvh& bvh) {
  find_costs(tree);
  return write_node(tree, primitives, root, bvh);
}

}  // namespace lambent::cuda
