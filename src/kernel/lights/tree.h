#pragma once

// Chooses among the lights at a finite distance by what each may bring to a point. The tree is that of Conty
// Estevez and Kulla 2018, "Importance sampling of many lights with adaptive tree splitting". As in Tokuyoshi
// et al. 2024, "Hierarchical light sampling with accurate spherical Gaussian lighting", a node is judged by
// the means and variances of its lights and not by their bounds.

#include "kernel/lights/steering.h"
#include "kernel/types/scene.h"

namespace lambent::kernel {

// A point that is lit. Its normal is zero if light may come from any side.
template <class F>
struct Receiver {
  Vec3<F> position;
  Vec3<F> normal;
};

template <class F>
struct LightChoice {
  Uint<F> light;
  F chance;  // Zero where no light can reach.
};

namespace tree_detail {
// Whether any of a node's spots may shine on a point at `offset` from its centre.
template <class F>
LM_APART Mask<F> is_in_beam(const LightNode<F>& node, const Vec3<F>& offset) {
  const Vec3<F> axis = normalize_or(node.facing, Vec3<F>{0.f, 0.f, 1.f});
  const F outside = length(cross(offset, axis)) * node.cos_beam - dot(offset, axis) * node.sin_beam;
  return node.cos_beam < 0.f || outside <= length(node.reach);
}

// Zero only if no light of the node can reach the receiver. The cosine at the lights is clamped softly, by as
// much as it
// varies among them.
template <class F>
LM_INLINE F importance(const LightNode<F>& node, const Receiver<F>& receiver, const Mask<F>& has_normal) {
  const Vec3<F> offset = receiver.position - node.centre;
  const F distance2 = length_squared(offset);
  // The nearest lights bring the most, so the cosines are taken as from the nearest point of the box.
  const F nearest = sqrt(max(length_squared(max(abs(offset) - node.reach, Vec3<F>{0.f, 0.f, 0.f})), 1e-24f));
  const F inverse = 1.f / nearest;

  const F ahead = dot(offset, node.facing);
  const F typical =
      sqrt(ahead * ahead + node.facing_variance * (distance2 + node.softening) + node.depth_variance);
  const F leaving = min((ahead + typical) * 0.5f * inverse, 1.f);

  const F above = dot(abs(receiver.normal), node.reach) - dot(offset, receiver.normal);
  const F arriving = select(has_normal, clamp(above * inverse, 0.f, 1.f), 1.f);

  const F estimate = min(node.power * leaving * arriving / max(distance2 + node.softening, 1e-12f), kHuge);
  return any(node.cos_beam > 0.f) ? select(is_in_beam(node, offset), estimate, 0.f) : estimate;
}

// Walks down from the root, taking the first child wherever turn(probability of the first) says so.
template <class F, class Turn>
LM_INLINE LightChoice<F> descend(const SceneView& scene, const Receiver<F>& receiver, const Mask<F>& active,
                                 Steering<F>& steering, Turn&& turn) {
  Uint<F> next = scene.light_nodes[0].child;
  const Mask<F> has_normal = length_squared(receiver.normal) > 0.f;
  F chance = 1.f;
  for (Mask<F> walking = active && next < uint32_t{kLeafBit}; any(walking);
       walking = walking && next < uint32_t{kLeafBit} && chance > 0.f) {
    // Near the root, all lanes are at one node.
    const Uint<F> pair = select(walking, next, lane(next, lowest_bit(lane_bits(walking))));
    const LightNode<F> first = fetch<F>(scene.light_nodes, pair, true);
    const LightNode<F> second = fetch<F>(scene.light_nodes, pair + 1u, true);
    const F weight = importance(first, receiver, has_normal);
    const F total = weight + importance(second, receiver, has_normal);
    F p = ratio_or_zero(weight, total);
    const Mask<F> takes_first = steering.turn(p, walking, [&](F bent) { return turn(bent, chance); });
    chance = select(walking, select(total > 0.f, chance * select(takes_first, p, 1.f - p), 0.f), chance);
    next = select(walking, select(takes_first, first.child, second.child), next);
  }
  const Mask<F> found = active && chance > 0.f;
  return {select(found, next ^ uint32_t{kLeafBit}, 0u), select(found, chance, 0.f)};
}

}  // namespace tree_detail

// False only if the ray misses every light of the tree, by the bounds of its top nodes.
template <class F>
LM_KERNEL Mask<F> may_find_light(const SceneView& scene, const Ray<F>& ray) {
  Mask<F> found = false;
  for (uint32_t i = 0; i < scene.light_sphere_count; ++i) {
    const Vec3<F> offset = as<F>(scene.light_spheres[i].xyz()) - ray.origin;
    const Vec3<F> nearest = offset - ray.direction * max(dot(offset, ray.direction), 0.f);
    found = found ||
            length_squared(nearest) <= square(scene.light_spheres[i].w) + 1e-10f * length_squared(offset);
  }
  return found;
}

// `u_spare` takes over when the turns have used up the precision of `u`.
template <class F>
LM_KERNEL LightChoice<F> choose_light(const SceneView& scene, const Receiver<F>& receiver, F u, F u_spare,
                                      const Mask<F>& active, Steering<F>& steering) {
  Mask<F> fresh = true;
  return tree_detail::descend(scene, receiver, active, steering, [&](F p, F chance) {
    const Mask<F> worn = fresh && chance < 0x1p-10f;
    u = select(worn, u_spare, u);
    fresh = fresh && !worn;
    return choose_first(p, u);
  });
}

// The probability that choose_light gives `light`.
template <class F>
LM_KERNEL F light_chance(const SceneView& scene, const Receiver<F>& receiver, Uint<F> light,
                         const Mask<F>& active, Steering<F> steering = {}) {
  Uint<F> trail = gather(scene.light_trails, light);
  // A light that gives nothing is not in the tree, and its trail leads to another.
  const LightChoice<F> end =
      tree_detail::descend(scene, receiver, active, steering, [&](F /*p*/, F /*chance*/) {
        const Mask<F> first = (trail & 1u) == 0u;
        trail = trail >> 1;
        return first;
      });
  return select(end.light == light, end.chance, 0.f);
}

}  // namespace lambent::kernel
