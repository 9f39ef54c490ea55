#pragma once

// Takes one packet of rays through a broad tree that has no instances.
//
// Neighbouring rays go as one beam, which is tested against sixteen boxes at once (Wald, Boulos and Shirley
// 2007, "Ray tracing deformable scenes using dynamic bounding volume hierarchies"). Rays that have nothing in
// common go one by one; where there are many, rays/broad_walk.h is faster.

#include <bit>

#include "rays/course.h"

namespace lambent::rays {

// F has kBreadth lanes. It finds the nearest hits, or else any.
template <class F, bool Nearest>
class Bundle {
 public:
  LM_APART static Hit<F> trace(const BroadView& tree, const Ray<F>& ray, const Uint<F>& visibility,
                               Mask<F> active, bool coherent) {
    Bundle bundle(tree, ray, visibility);
    const Course<F>& course = bundle.course_;
    // A ray that is not a number would enter every box.
    active = active && abs(course.origin.x + course.origin.y + course.origin.z + course.shear.x +
                           course.shear.y) <= kHuge;
    // The rays of a beam have the same signs and the same greatest axis.
    const Uint<F> kinds = coherent ? course.near_planes | course.turned_axes >> 4 : Lanes<F>::lane_numbers();
    for_each_distinct(kinds, active, [&](uint32_t /*kind*/, const Mask<F>& lanes) { bundle.walk(lanes); });
    return bundle.hits();
  }

 private:
  // Beyond so many rays, a node is tested against the beam.
  static constexpr int kFewRays = 2;

  // No ray enters a slab before, or leaves it after, the ray that these make up. It is the same in all lanes.
  struct Beam {
    Vec3<F> near_origin, near_inverse, far_origin, far_inverse;
  };

  // Where rays enter and leave boxes. Either may fill the lanes.
  struct Passage {
    F enter, leave;

    LM_INLINE void clip(F near, F far) {
      enter = max(near, enter);
      leave = min(far, leave);
    }
    LM_INLINE Mask<F> exists() const { return enter <= leave * kBoxSlack; }
  };

  LM_INLINE Bundle(const BroadView& tree, const Ray<F>& ray, const Uint<F>& visibility)
      : course_(course_of(ray.origin, ray.direction, seen_classes<F>(tree, visibility))),
        reach_(ray.reach),
        tree_(tree) {}

  // The least and the greatest of `lanes`, in every lane.
  LM_INLINE static F lowest(F x, const Mask<F>& lanes) {
    const auto sortable = [](Uint<F> bits, const Mask<F>& negative) {
      return bits ^ select(negative, ~0u, 1u << 31);
    };
    const Uint<F> key = least(select(lanes, sortable(bits_of(x), bits_of(x) >= 1u << 31), kNone));
    return float_from_bits(sortable(key, key < 1u << 31));
  }
  LM_INLINE static F highest(F x, const Mask<F>& lanes) { return -lowest(-x, lanes); }

  LM_INLINE static F row(const BroadRow& values) { return Lanes<F>::load_floats(values.data()); }

  LM_INLINE void walk(const Mask<F>& lanes) {
    lanes_ = lanes;
    const uint32_t rays = lane_bits(lanes), first = lowest_bit(rays);
    for (int axis = 0; axis < 3; ++axis) {
      near_rows_[axis] = (lane(course_.near_planes, first) >> 8 * axis & 255) / kBreadth;
      turned_axes_[axis] = (lane(course_.turned_axes, first) >> 8 * axis & 255) / (3 * kBreadth);
    }
    for (int axis = 0; axis < 3 && std::popcount(rays) > kFewRays; ++axis) {
      const F sign = near_rows_[axis] % 2 == 0 ? 1.f : -1.f;
      const F origin = course_.origin[axis] * sign, inverse = course_.inverse[axis] * sign;
      beam_.near_origin[axis] = highest(origin, lanes) * sign;
      beam_.far_origin[axis] = lowest(origin, lanes) * sign;
      beam_.near_inverse[axis] = lowest(inverse, lanes) * sign;
      beam_.far_inverse[axis] = highest(inverse, lanes) * sign;
    }
    farthest_ = highest(reach_, lanes);
    open(tree_.nodes[tree_.root], rays);
  }

  // plane(row) gives sixteen boxes.
  template <class Plane>
  LM_INLINE Passage through_beam(const Plane& plane) const {
    Passage passage{0.f, farthest_};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      passage.clip((plane(near_rows_[axis]) - beam_.near_origin[axis]) * beam_.near_inverse[axis],
                   (plane(near_rows_[axis] ^ 1) - beam_.far_origin[axis]) * beam_.far_inverse[axis]);
    }
    return passage;
  }

  // of(values) picks the rays: all, or one for every lane.
  template <class Plane, class Of>
  LM_INLINE Passage through_rays(const Plane& plane, const Of& of) const {
    Passage passage{0.f, of(reach_)};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const F origin = of(course_.origin[axis]), inverse = of(course_.inverse[axis]);
      passage.clip((plane(near_rows_[axis]) - origin) * inverse,
                   (plane(near_rows_[axis] ^ 1) - origin) * inverse);
    }
    return passage;
  }

  static constexpr auto kAllRays = []<class T>(const T& values) -> T { return values; };
  LM_INLINE static auto one_ray(uint32_t ray) {
    return [ray]<class T>(const T& values) -> T { return lane(values, ray); };
  }
  template <class Of>
  LM_INLINE static Vec3<F> picked(const Vec3<F>& v, const Of& of) {
    return {of(v.x), of(v.y), of(v.z)};
  }

  // Visits the children that `rays` enter, the nearest first.
  void open(const BroadNode& node, uint32_t rays) {
    const auto planes = [&](uint32_t plane) { return row(node.planes[plane]); };
    const auto entries = [](const Passage& passage) {
      return select(passage.exists(), bits_of(passage.enter), kNone);
    };
    Uint<F> keys = kNone;
    if (std::popcount(rays) > kFewRays) {
      keys = entries(through_beam(planes));
    } else {
      for (uint32_t left = rays; left != 0; left &= left - 1)
        keys = min(keys, entries(through_rays(planes, one_ray(lowest_bit(left)))));
    }
    // The bits of a distance sort as it does. With the lane in the low ones, each key is unique.
    keys = (keys & ~(kBreadth - 1)) | Lanes<F>::lane_numbers();
    while (true) {
      const Uint<F> nearest = least(keys);
      if (!any(float_from_bits(nearest & ~(kBreadth - 1)) <= farthest_ * kBoxSlack)) return;
      keys = select(keys == nearest, kNone, keys);
      const uint32_t slot = lane(nearest, 0) % kBreadth, child = node.children[slot];
      const auto plane = [&](uint32_t which) { return F(node.planes[which][slot]); };
      const uint32_t inside = rays & lane_bits(through_rays(plane, kAllRays).exists());
      if (inside == 0 || child == kEmptyBroadNode) continue;
      if (child < kBroadSheafBit) {
        open(tree_.nodes[child], inside);
      } else if (child < kBroadLeafBit) {
        open(tree_.sheaves[child ^ kBroadSheafBit], inside);
      } else {
        test(tree_.leaves[child ^ kBroadLeafBit], inside);
      }
    }
  }

  // Strands are thinner than a beam, so each ray goes alone.
  LM_APART void open(const BroadSheaf& sheaf, uint32_t rays) {
    for (; rays != 0; rays &= rays - 1) {
      const auto of = one_ray(lowest_bit(rays));
      const Uint<F> entries =
          entries_into(sheaf, lane(course_.turned_axes, lowest_bit(rays)), picked(course_.turned_origin, of),
                       picked(course_.shear, of), of(reach_));
      for (uint32_t met = lane_bits(entries != kNone); met != 0; met &= met - 1) {
        if (const uint32_t child = sheaf.children[lowest_bit(met)]; child != kEmptyBroadNode)
          test(tree_.leaves[child ^ kBroadLeafBit], rays & -rays);
      }
    }
  }

  // A ray at a time or a triangle at a time, whichever are fewer.
  LM_APART void test(const BroadLeaf& leaf, uint32_t rays) {
    uint32_t triangles = ~0u;
    if (std::popcount(rays) > kFewRays) {
      triangles = lane_bits(through_beam([&](uint32_t plane) {
                              const auto& [a, b, c] = leaf.corners[plane / 2];
                              return plane % 2 == 0 ? min(min(row(a), row(b)), row(c))
                                                    : max(max(row(a), row(b)), row(c));
                            }).exists());
    }
    const auto corners_by = [&](const auto& of) {
      const auto corner = [&](size_t i) -> Vec3<F> {
        return {of(leaf.corners[turned_axes_[0]][i]), of(leaf.corners[turned_axes_[1]][i]),
                of(leaf.corners[turned_axes_[2]][i])};
      };
      return TurnedCorners<F>{corner(0), corner(1), corner(2)};
    };
    if (std::popcount(triangles) <= std::popcount(rays)) {
      for (; triangles != 0; triangles &= triangles - 1) {
        const uint32_t i = lowest_bit(triangles);
        const TurnedCorners<F> corners = corners_by([&](const BroadRow& values) { return F(values[i]); });
        keep(rays, meet(corners, leaf.tags[i], kAllRays), corners, leaf.tags[i]);
      }
    } else {
      const TurnedCorners<F> corners = corners_by(row);
      for (; rays != 0; rays &= rays - 1) {
        const Uint<F> keys =
            bits_of(meet(corners, Lanes<F>::load(leaf.tags.data()), one_ray(lowest_bit(rays))));
        const Uint<F> nearest = least(keys);
        const uint32_t i = lowest_bit(lane_bits(keys == nearest));
        keep(rays & -rays, float_from_bits(nearest),
             corners_by([&](const BroadRow& values) { return F(values[i]); }), leaf.tags[i]);
      }
    }
    farthest_ = highest(reach_, lanes_);
  }

  // The distances, which are not a number where there is no hit.
  template <class Of>
  LM_INLINE F meet(const TurnedCorners<F>& corners, Uint<F> tags, const Of& of) const {
    const Vec3<F> origin = picked(course_.turned_origin, of), shear = picked(course_.shear, of);
    const F distance =
        distance_to(origin, shear, {of(course_.seen.along), of(course_.seen.against)}, corners, tags);
    return select(pierces(origin, shear, corners) && distance > 0.f, distance,
                  float_from_bits(Uint<F>(kNone)));
  }

  // Of two at one distance, the first in the scene wins.
  LM_INLINE void keep(uint32_t rays, F distance, const TurnedCorners<F>& corners, uint32_t tag) {
    const Mask<F> wins =
        Lanes<F>::mask_from_bits(rays) && (distance < reach_ || (distance == reach_ && tag < tags_));
    tags_ = select(wins, tag, tags_);
    reach_ = select(wins, Nearest ? distance : F(-1.f), reach_);
    if constexpr (Nearest) {
      for (size_t i = 0; i < 3; ++i) corners_[i] = select(wins, corners[i], corners_[i]);
      const BroadTriangle& name = tree_.triangles[tag >> kBroadIndexShift];
      objects_ = select(wins, name.object, objects_);
      indices_ = select(wins, name.index, indices_);
    }
  }

  LM_INLINE Hit<F> hits() const {
    if constexpr (!Nearest) return {0.f, 0.f, 0.f, tags_, 0u, {0.f, 0.f, 0.f}};
    const Vec2<F> weights =
        weights_at(course_.turned_origin, {course_.shear.x, course_.shear.y, 1.f}, corners_);
    return {reach_, weights.x, weights.y, objects_, indices_, {0.f, 0.f, 0.f}};
  }

  Course<F> course_;
  F reach_;  // Negative once a ray has found any hit that it wanted.
  Uint<F> tags_ = kNone, objects_ = kNone, indices_ = 0u;
  TurnedCorners<F> corners_{};

  // Of the rays that are on their way.
  Beam beam_;
  F farthest_;
  Mask<F> lanes_;
  std::array<uint32_t, 3> near_rows_, turned_axes_;
  const BroadView& tree_;
};

}  // namespace lambent::rays
