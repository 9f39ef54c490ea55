#pragma once

// A ray as a broad tree's tests want it, and the test of a triangle. Either the rays or the triangles may
// fill the lanes.

#include "rays/broad_tree.h"
#include "rays/short_list.h"

namespace lambent::rays {

// Boxes are tested with more slack than any rounding needs, so that ties never depend on the tree's shape.
inline constexpr float kBoxSlack = 1 + 0x1p-17f;

// A bit for each class that a ray meets when it goes along a triangle's normal, and against it.
template <class F>
struct SeenClasses {
  Uint<F> along, against;
};

template <class F>
LM_INLINE SeenClasses<F> seen_classes(const BroadView& tree, Uint<F> visibility) {
  SeenClasses<F> seen{0u, 0u};
  for (uint32_t i = 0; i < tree.class_count; ++i) {
    const Mask<F> sees = (visibility & tree.classes[i].visibility) != 0u;
    const F side = tree.classes[i].culled_side;
    seen = {select(sees && !is_culled(side, visibility), seen.along | 1u << i, seen.along),
            select(sees && !is_culled(-side, visibility), seen.against | 1u << i, seen.against)};
  }
  return seen;
}

// In the world's space or an instance's. It is a record.
template <class F>
struct alignas(kRecordAlignment<F>) Course {
  Vec3<F> origin, inverse;
  Uint<F> near_planes;  // A byte for each axis: where that row starts in a node.
  // For triangles the axes are turned, so that z is the direction's greatest.
  Uint<F> turned_axes;  // A byte for each: where its rows start in a leaf.
  Vec3<F> turned_origin;
  Vec3<F> shear;  // The direction's x and y over its z, and the inverse of its z.
  SeenClasses<F> seen;
};

template <class F>
LM_INLINE Course<F> course_of(const Vec3<F>& origin, const Vec3<F>& direction, const SeenClasses<F>& seen) {
  const Vec3<F> size = abs(direction);
  const Mask<F> along_x = size.x >= max(size.y, size.z), along_y = !along_x && size.y >= size.z;
  const auto turned = [&](const Vec3<F>& v) __attribute__((always_inline)) {
    return select(along_x, Vec3<F>{v.y, v.z, v.x}, select(along_y, Vec3<F>{v.z, v.x, v.y}, v));
  };
  const F least_size = max_component(size) * 1e-18f;
  const auto invert = [&](F x) { return 1.f / copysign(max(abs(x), least_size), x); };
  const auto sign = [&](int axis) { return bits_of(direction[axis]) >> 31 << (8 * axis); };
  const Vec3<F> inverse{invert(direction.x), invert(direction.y), invert(direction.z)},
      way = turned(direction);
  return {origin,
          inverse,
          (sign(0) + sign(1) + sign(2) + 0x040200u) * kBreadth,
          select(along_x, 0x000201u, select(along_y, 0x010002u, 0x020100u)) * (3 * kBreadth),
          turned(origin),
          {way.x / way.z, way.y / way.z, turned(inverse).z},
          seen};
}

// With their axes turned as a course's are.
template <class F>
using TurnedCorners = std::array<Vec3<F>, 3>;

// Whether a ray's whole line goes through a triangle. Watertight: Woop, Benthin and Wald 2013. Their edge
// functions are compared term against term, which no fused multiply can upset.
template <class F>
LM_INLINE Mask<F> pierces(const Vec3<F>& turned_origin, const Vec3<F>& shear,
                          const TurnedCorners<F>& corners) {
  const auto sheared = [&](const Vec3<F>& corner) -> Vec2<F> {
    const Vec3<F> p = corner - turned_origin;
    return {p.x - shear.x * p.z, p.y - shear.y * p.z};
  };
  const Vec2<F> a = sheared(corners[0]), b = sheared(corners[1]), c = sheared(corners[2]);
  const F u1 = c.x * b.y, u2 = c.y * b.x, v1 = a.x * c.y, v2 = a.y * c.x, w1 = b.x * a.y, w2 = b.y * a.x;
  // The terms of a triangle too small to resolve can all be equal wherever it is; the first test finds it
  // out.
  return min(min(a.x, b.x), c.x) * max(max(a.x, b.x), c.x) <= 0.f &&
         ((u1 >= u2 && v1 >= v2 && w1 >= w2) || (u1 <= u2 && v1 <= v2 && w1 <= w2));
}

// How far along a ray a triangle is, which is not positive if the ray does not see it. This is its plane's
// distance, whose rounding a surface's margin allows for.
template <class F>
LM_INLINE F distance_to(const Vec3<F>& turned_origin, const Vec3<F>& shear, const SeenClasses<F>& seen,
                        const TurnedCorners<F>& corners, Uint<F> tag) {
  const Vec3<F> normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
  const F pace = shear.z / (normal.x * shear.x + normal.y * shear.y + normal.z);
  const Uint<F> classes = select(pace > 0.f, seen.along, seen.against);
  return select(((classes >> (tag & (kMostBroadClasses - 1))) & 1u) != 0u,
                dot(normal, corners[0] - turned_origin) * pace, 0.f);
}

// The bits of a distance at or before which one ray enters each capsule, or kNone if it does not within
// `reach`. It works where `pierces` does, in which the ray is a point.
template <class F>
LM_INLINE Uint<F> entries_into(const BroadSheaf& sheaf, uint32_t turned_axes, const Vec3<F>& turned_origin,
                               const Vec3<F>& shear, F reach) {
  const auto sheared = [&](size_t end) -> Vec3<F> {
    const auto row = [&](int axis) {
      return Lanes<F>::load_floats(reinterpret_cast<const float*>(&sheaf) + (turned_axes >> 8 * axis & 255) +
                                   end * kBreadth);
    };
    const Vec3<F> p = Vec3<F>{row(0), row(1), row(2)} - turned_origin;
    return {p.x - shear.x * p.z, p.y - shear.y * p.z, p.z};
  };
  const Vec3<F> from = sheared(0), axis = sheared(1) - from;
  // Shearing stretches a ball by at most the first factor. The second term covers rounding.
  const F radius =
      Lanes<F>::load_floats(sheaf.radii.data()) * (1.001f + 0.5f * (square(shear.x) + square(shear.y))) +
      (abs(from.z) + abs(axis.z) + abs(axis.x) + abs(axis.y)) * 0x1p-20f;
  constexpr float kTiny = 1e-36f;  // Gives a capsule that is seen end on its whole length.
  const F scale = 1.f / (square(axis.x) + square(axis.y) + kTiny);
  const F middle = -(from.x * axis.x + from.y * axis.y) * scale;
  const F spread = (radius * (abs(axis.x) + abs(axis.y)) + kTiny) * scale;
  const F nearest = clamp(middle, 0.f, 1.f);
  const F gap = square(from.x + axis.x * nearest) + square(from.y + axis.y * nearest);
  const auto distance_at = [&](F share) { return (from.z + axis.z * clamp(share, 0.f, 1.f)) * shear.z; };
  const F first = distance_at(middle - spread), second = distance_at(middle + spread);
  const F margin = radius * abs(shear.z), enter = max(min(first, second) - margin, 0.f);
  const Mask<F> met =
      gap <= radius * abs(radius) && enter <= min(max(first, second) + margin, reach) * kBoxSlack;
  return select(met, bits_of(abs(enter)), kNone);
}

// A broad tree holds no quadrics, so its hits go through this.
template <class F>
LM_INLINE Hit<F> with_quadrics(const ShortList& list, Ray<F> ray, Uint<F> visibility, Hit<F> hit) {
  if (list.quadric_count == 0) return hit;
  ray.reach = hit.distance;
  const Hit<F> round = search<false>(list, ray, visibility);
  hit.distance = round.distance;
  hit.object = select(round.object != kNone, round.object, hit.object);
  return hit;
}

// Of a triangle's second and third corners, where a ray meets it.
template <class F>
LM_INLINE Vec2<F> weights_at(const Vec3<F>& origin, const Vec3<F>& direction,
                             const std::array<Vec3<F>, 3>& corners) {
  const Vec3<F> ab = corners[1] - corners[0], ac = corners[2] - corners[0];
  const Vec3<F> turned = cross(origin - corners[0], direction);
  const F scale = 1.f / dot(cross(direction, ac), ab), u = clamp(dot(turned, ac) * scale, 0.f, 1.f);
  return {u, clamp(-dot(turned, ab) * scale, 0.f, 1.f - u)};
}

}  // namespace lambent::rays
