#pragma once

// Ray queries for many packets at once, whose rays go every way.
//
// Traced one by one, such rays wait on mispredicted branches and on memory. Here the lanes are a node's
// sixteen children or a leaf's sixteen triangles, and a few hundred rays take a step each in turn: all pop,
// then those at nodes open them, then those at leaves test them. No step branches on its result, and what it
// reads was prefetched a few rays earlier. Where there is no broad tree, each packet goes to rays/query.h.

#include <bit>

#include "rays/query.h"

namespace lambent::rays {

template <class F>
struct Query {
  const Ray<F>& ray;
  Uint<F> visibility;
  Mask<F> active;
};

// query_of(item) gives an item's Query, and done(item, result) is called in order for those with any rays.
template <class F>
class Stream {
 public:
  template <class Item, class QueryOf, class Done>
  void closest_hits(const HierarchyView& hierarchy, std::span<Item> items, QueryOf&& query_of, Done&& done) {
    each<true>(hierarchy, items, query_of, [&](Item& item, const Query<F>& query, const Walk<float>* walks) {
      if constexpr (kIsBroad) {
        if (walks != nullptr) return done(item, hits_of(hierarchy, query, walks));
      }
      done(item, closest_hit(hierarchy, query.ray, query.visibility, query.active));
    });
  }

  template <class Item, class QueryOf, class Done>
  void unblocked(const HierarchyView& hierarchy, std::span<Item> items, uint32_t visibility,
                 QueryOf&& query_of, Done&& done) {
    each<false>(hierarchy, items, query_of, [&](Item& item, const Query<F>& query, const Walk<float>* walks) {
      if (walks == nullptr)
        return done(item, rays::unblocked(hierarchy, query.ray, visibility, query.active));
      const Mask<F> open = query.active && fetch<F>(walks, Lanes<F>::lane_numbers()).tag == kNone;
      done(item, open && search<false>(hierarchy.list, query.ray, query.visibility).object == kNone);
    });
  }

 private:
  static constexpr uint32_t kWidth = Lanes<F>::kWidth;
  static constexpr bool kIsBroad = kWidth == kBreadth;
  static constexpr uint32_t kPackets = 16, kRays = kPackets * kWidth;
  static constexpr uint32_t kAhead = 5;  // Rays by which prefetching leads.
  static constexpr uint32_t kStackSize =
      9 * kBreadth;  // Not a power of two, so that stacks spread over the cache.
  // Boxes are tested with more slack than any rounding needs, so that ties never depend on the tree's shape.
  static constexpr float kSlack = 1 + 0x1p-17f;

  // One ray's part. It is a record.
  template <class T>
  struct alignas(kRecordAlignment<T>) Walk {
    Vec3<T> origin, inverse;
    Vec2<T> shear;     // The direction along the two lesser axes, over that along the greatest.
    Uint<T> axis;      // The greatest.
    Uint<T> negative;  // A bit per axis.
    Uint<T> visibility;
    Uint<T> height;  // Of its stack.
    Uint<T> target;  // The node or leaf that it has popped.
    T reach;
    Uint<T> tag, place;  // Of the nearest triangle so far: its tag, and its leaf x kBreadth + its lane.
  };

  struct Stack {
    std::array<float, kStackSize> distances, targets;  // A target's bits are moved as a float's.
  };

  template <bool Nearest, class Item, class QueryOf, class Finish>
  void each(const HierarchyView& hierarchy, std::span<Item> items, QueryOf& query_of, Finish&& finish) {
    for (size_t first = 0; first < items.size(); first += kPackets) {
      const std::span<Item> group = items.subspan(first, std::min<size_t>(kPackets, items.size() - first));
      bool walked = false;
      if constexpr (kIsBroad) {
        if (hierarchy.broad_nodes != nullptr) {
          node_count_ = 0;
          for (uint32_t i = 0; i < group.size(); ++i) start(query_of(group[i]), i * kWidth);
          walked = walk<Nearest>(hierarchy);
        }
      }
      for (uint32_t i = 0; i < group.size(); ++i) {
        const Query<F> query = query_of(group[i]);
        if (any(query.active)) finish(group[i], query, walked ? &walks_[i * kWidth] : nullptr);
      }
    }
  }

  void start(const Query<F>& query, uint32_t first) {
    if (!any(query.active)) return;
    const Vec3<F>& d = query.ray.direction;
    const Vec3<F> size = abs(d);
    const Mask<F> along_x = size.x >= max(size.y, size.z), along_y = !along_x && size.y >= size.z;
    const Vec3<F> turned =
        select(along_x, Vec3<F>{d.y, d.z, d.x}, select(along_y, Vec3<F>{d.z, d.x, d.y}, d));
    const auto invert = [](F x) { return 1.f / copysign(max(abs(x), 1e-18f), x); };
    const Walk<F> walk{query.ray.origin,
                       {invert(d.x), invert(d.y), invert(d.z)},
                       {turned.x / turned.z, turned.y / turned.z},
                       select(along_x, 0u, select(along_y, 1u, 2u)),
                       (bits_of(d.x) >> 31) | (bits_of(d.y) >> 31 << 1) | (bits_of(d.z) >> 31 << 2),
                       packed_visibility(query.visibility),
                       0u,
                       kBroadRoot,
                       query.ray.reach,
                       kNone,
                       0u};
    put(&walks_[first], walk);
    for_each_lane(query.active, [&](uint32_t i) { at_nodes_[node_count_++] = first + i; });
  }

  const BroadLeaf& leaf_of(const HierarchyView& hierarchy, uint32_t ray) const {
    return hierarchy.broad_leaves[walks_[ray].target ^ kBroadLeafBit];
  }

  template <class Block>
  LM_INLINE static void prefetch(const Block& block) {
#pragma GCC unroll 10
    for (size_t offset = 0; offset < sizeof block; offset += 64)
      __builtin_prefetch(reinterpret_cast<const char*>(&block) + offset);
  }

  // Returns false if a stack would overflow, which takes a pile of boxes that no sound scene has.
  template <bool Nearest>
  bool walk(const HierarchyView& hierarchy) {
    for (uint32_t leaf_count = 0; node_count_ + leaf_count > 0;) {
      uint32_t going = 0, highest = 0;
      for (uint32_t i = 0; i < min(kAhead, leaf_count); ++i) prefetch(leaf_of(hierarchy, at_leaves_[i]));
      for (uint32_t i = 0; i < node_count_; ++i) {
        prefetch(hierarchy.broad_nodes[walks_[at_nodes_[min(i + kAhead, node_count_ - 1)]].target]);
        const uint32_t ray = at_nodes_[i];
        Walk<float>& walk = walks_[ray];
        open<Nearest>(hierarchy.broad_nodes[walk.target], walk, stacks_[ray]);
        highest = max(highest, walk.height);
        going_[going] = ray;
        going += walk.height > 0 ? 1 : 0;
      }
      if (highest + kBreadth > kStackSize) return false;
      for (uint32_t i = 0; i < leaf_count; ++i) {
        prefetch(leaf_of(hierarchy, at_leaves_[min(i + kAhead, leaf_count - 1)]));
        const uint32_t ray = at_leaves_[i];
        Walk<float>& walk = walks_[ray];
        test<Nearest>(leaf_of(hierarchy, ray), walk);
        going_[going] = ray;
        going += static_cast<uint32_t>(walk.height > 0) & static_cast<uint32_t>(Nearest || walk.tag == kNone);
      }
      uint32_t nodes = 0;
      leaf_count = 0;
      for (const uint32_t ray : std::span(going_).first(going)) {
        Walk<float>& walk = walks_[ray];
        const uint32_t target = walk.target = pop<Nearest>(walk, stacks_[ray]);
        at_nodes_[nodes] = at_leaves_[leaf_count] = ray;
        leaf_count += target >> 31;
        nodes += static_cast<uint32_t>(target < kBroadLeafBit) &
                 static_cast<uint32_t>(target != kEmptyBroadNode || walk.height > 0);
      }
      node_count_ = nodes;
    }
    return true;
  }

  template <bool Nearest>
  LM_INLINE static void open(const BroadNode& node, Walk<float>& walk, Stack& stack) {
    F enter = 0.f, leave = walk.reach;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const uint32_t near = 2 * axis + (walk.negative >> axis & 1);
      const auto reaches = [&](uint32_t plane) {
        return (Lanes<F>::load_floats(node.planes[plane].data()) - walk.origin[axis]) * walk.inverse[axis];
      };
      enter = max(reaches(near), enter);
      leave = min(reaches(near ^ 1), leave);
    }
    const Mask<F> met = enter <= leave * kSlack;
    if constexpr (Nearest) store_packed(&stack.distances[walk.height], enter, met);
    store_packed(&stack.targets[walk.height], float_from_bits(Lanes<F>::load(node.children.data())), met);
    walk.height += std::popcount(lane_bits(met));
  }

  // For the nearest hit, takes the nearest of the top sixteen, and drops those of them that are out of reach.
  template <bool Nearest>
  LM_INLINE static uint32_t pop(Walk<float>& walk, Stack& stack) {
    if constexpr (!Nearest) return bits_of(stack.targets[--walk.height]);
    const uint32_t base = max(walk.height, kBreadth) - kBreadth;
    const F distances = Lanes<F>::load_floats(&stack.distances[base]);
    const Mask<F> wanted = Lanes<F>::lane_numbers() < walk.height - base && distances <= walk.reach * kSlack;
    // With the lane in its low bits, each key is unique. They are kept clear of the denormals.
    const F keys = float_from_bits((bits_of(max(distances, kTiny)) & ~15u) | Lanes<F>::lane_numbers());
    const float nearest = least(select(wanted, keys, 3e38f));
    const uint32_t target = bits_of(stack.targets[base + (bits_of(nearest) & 15)]);
    const Mask<F> kept = wanted && keys != nearest;
    store_packed(&stack.targets[base], Lanes<F>::load_floats(&stack.targets[base]), kept);
    store_packed(&stack.distances[base], distances, kept);
    walk.height = base + std::popcount(lane_bits(kept));
    return target & -static_cast<uint32_t>(any(wanted));
  }

  // Watertight: Woop, Benthin and Wald 2013. Their edge functions are compared term against term, which no
  // fused multiply can upset, and the distance is the plane's, whose rounding a surface's margin allows for.
  template <bool Nearest>
  LM_INLINE static void test(const BroadLeaf& leaf, Walk<float>& walk) {
    const uint32_t kz = walk.axis, kx = (9 >> 2 * kz) & 3, ky = 3 - kx - kz;
    const auto* origins = reinterpret_cast<const float*>(&walk.origin);
    const Vec3<F> origin{origins[kx], origins[ky], origins[kz]};
    const auto corner = [&](int i) -> Vec3<F> {
      return {Lanes<F>::load_floats(leaf.corners[kx][i].data()),
              Lanes<F>::load_floats(leaf.corners[ky][i].data()),
              Lanes<F>::load_floats(leaf.corners[kz][i].data())};
    };
    const auto sheared = [&](const Vec3<F>& p) -> Vec2<F> {
      return {p.x - walk.shear.x * p.z, p.y - walk.shear.y * p.z};
    };
    const Vec3<F> first = corner(0), second = corner(1), third = corner(2);
    const Vec2<F> a = sheared(first - origin), b = sheared(second - origin), c = sheared(third - origin);
    const F u1 = c.x * b.y, u2 = c.y * b.x, v1 = a.x * c.y, v2 = a.y * c.x, w1 = b.x * a.y, w2 = b.y * a.x;
    // The terms of a triangle too small to resolve can all be equal wherever it is; the first test finds it
    // out.
    const Mask<F> inside = min(min(a.x, b.x), c.x) * max(max(a.x, b.x), c.x) <= 0.f &&
                           ((u1 >= u2 && v1 >= v2 && w1 >= w2) || (u1 <= u2 && v1 <= v2 && w1 <= w2));

    const Vec3<F> normal = cross(second - first, third - first);
    const F distance = dot(normal, first - origin) * reinterpret_cast<const float*>(&walk.inverse)[kz] /
                       (normal.x * walk.shear.x + normal.y * walk.shear.y + normal.z);
    const Mask<F> met = inside && distance > 0.f && distance <= walk.reach &&
                        (Lanes<F>::load(leaf.tags.data()) & walk.visibility) != 0u;
    if constexpr (!Nearest) {
      walk.tag = static_cast<uint32_t>(any(met)) - 1;
    } else {
      const float nearest = least(select(met, distance, 3e38f));
      const uint32_t lane = lowest_bit(lane_bits(met && distance == nearest) | 1u << (kBreadth - 1));
      // Of two at one distance, the first in the scene wins.
      const auto key = [](float t, uint32_t tag) { return uint64_t{bits_of(t)} << 32 | tag; };
      const uint64_t old = key(walk.reach, walk.tag), best = std::min(key(nearest, leaf.tags[lane]), old);
      walk.place ^= (walk.place ^ ((walk.target ^ kBroadLeafBit) * kBreadth + lane)) &
                    -static_cast<uint32_t>(best != old);
      walk.reach = float_from_bits(static_cast<uint32_t>(best >> 32));
      walk.tag = static_cast<uint32_t>(best);
    }
  }

  static Hit<F> hits_of(const HierarchyView& hierarchy, const Query<F>& query, const Walk<float>* walks) {
    const Walk<F> walk = fetch<F>(walks, Lanes<F>::lane_numbers());
    const Mask<F> met = query.active && walk.tag != kNone;
    const auto* leaves = reinterpret_cast<const float*>(hierarchy.broad_leaves);
    const Uint<F> place = (walk.place >> 4) * uint32_t{sizeof(BroadLeaf) / 4} + (walk.place & 15u);
    const auto corner = [&](size_t i) -> Vec3<F> {
      return {gather(leaves + i * kBreadth, place), gather(leaves + (3 + i) * kBreadth, place),
              gather(leaves + (6 + i) * kBreadth, place)};
    };
    const Vec3<F> a = corner(0), ab = corner(1) - a, ac = corner(2) - a;
    const Vec3<F> turned = cross(query.ray.origin - a, query.ray.direction);
    const F scale = 1.f / dot(cross(query.ray.direction, ac), ab);
    const F u = clamp(dot(turned, ac) * scale, 0.f, 1.f);
    const auto* names = reinterpret_cast<const uint32_t*>(hierarchy.broad_triangles);
    const Uint<F> name = select(met, walk.tag >> kBroadIndexShift << 1, 0u);
    Hit<F> hit{walk.reach,
               u,
               clamp(-dot(turned, ab) * scale, 0.f, 1.f - u),
               select(met, gather(names, name), kNone),
               gather(names + 1, name),
               {0.f, 0.f, 0.f}};
    if (hierarchy.list.quadric_count == 0) return hit;
    Ray<F> rest = query.ray;
    rest.reach = hit.distance;
    const Hit<F> round = search<false>(hierarchy.list, rest, query.visibility);
    hit.distance = round.distance;
    hit.object = select(round.object != kNone, round.object, hit.object);
    return hit;
  }

  std::array<Walk<float>, kRays> walks_{};
  std::array<Stack, kIsBroad ? kRays : 0> stacks_{};
  std::array<uint32_t, kRays + 1> at_nodes_{}, at_leaves_{}, going_{};
  uint32_t node_count_ = 0;
};

}  // namespace lambent::rays
