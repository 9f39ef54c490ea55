#pragma once

#include "math/warp.h"

namespace lambent::kernel {

// Bends the first turns of a walk down a binary tree by what has been learned. The root is node 1, and node n
// has the children 2n and 2n + 1. A node's *leaning* is the chance of its first child where the walk itself
// has no preference. A row of the table holds three: in row n, that of node n and those of its children. Only
// every other level has rows, counted from the bottom.
template <class F>
struct Steering {
  const Vec4f* table = nullptr;
  Uint<F> first_row = 0u;
  uint32_t turns = 0;  // That are left. With none, it changes nothing.
  Uint<F> node = 1u;
  F boost = 1.f;  // The chance of the turns so far, over what it would have been.
  Vec4<F> row{};

  Steering() = default;
  LM_INLINE Steering(const Vec4f* leanings, Uint<F> first, uint32_t count)
      : table(leanings), first_row(first), turns(count) {
    if (turns % 2 == 1) row = fetch<F>(table, first_row);
  }

  // Bends `p`, the chance of the first child, and takes that child where decide(p) says so.
  template <class Decide>
  LM_INLINE Mask<F> turn(F& p, const Mask<F>& active, Decide&& decide) {
    if (turns == 0) return decide(p);
    if (turns % 2 == 0) row = fetch<F>(table, first_row + node);
    const F leaning = turns-- % 2 == 0 ? row.x : select((node & 1u) == 0u, row.y, row.z);
    const F total = p * leaning + (1.f - p) * (1.f - leaning);
    p = p * leaning / total;
    const Mask<F> first = decide(p);
    boost = select(active, boost * select(first, leaning, 1.f - leaning) / total, boost);
    node = select(active && !first, node + node + 1u, node + node);
    return first;
  }

  // The node of the last level that the walk came to. One that ends early counts as taking first children.
  LM_INLINE Uint<F> leaf() const { return node << static_cast<int>(turns); }
};

}  // namespace lambent::kernel
