#pragma once

#include "backends/cuda/bvh/bvh.h"
#include "backends/cuda/device/intrinsics.h"
#include "kernel/types/scene.h"
#include "math/poses.h"

namespace lambent::cuda {

// What is left to visit among one node's children, or among its primitives.
struct alignas(8) Group {
  uint32_t first;
  // For children, the hits from kFirstChildBit up, nearest highest, and the inner slots in the low byte.
  uint32_t bits;
};

// It is kept apart from Traversal, which can then live in registers.
using Stack = std::array<Group, kStackSize>;

// One ray's walk through the hierarchy, in steps, so that a warp can choose which kind of step to run and
// replace the rays that have ended. The order of a ray's own steps is fixed, and so is its result.
//
// Unless `Nearest`, hits do not shorten the ray, and it ends at the first object with a bit of `stoppers`.
template <bool Nearest>
class Traversal {
 public:
  // `ray` must stay where it is until the walk ends. It meets the objects with a bit of `visibility`.
  LM_INLINE void begin(const Ray<float>& ray, uint32_t visibility, uint32_t stoppers = 0) {
    world_ray_ = &ray;
    visibility_ = visibility;
    stoppers_ = stoppers;
    hit_ = {ray.reach, 0, 0, kNone, 0, {0, 0, 0}};
    met_ = 0;
    height_ = 0;
    instance_ = kNone;
    aim(ray.origin, ray.direction);
    enter_tree(0);
  }

  LM_INLINE bool at_primitive() const { return primitives_.bits != 0; }
  LM_INLINE bool at_node() const { return !at_primitive() && has_children(children_); }
  LM_INLINE bool ended() const { return !at_primitive() && !has_children(children_) && height_ == 0; }

  LM_INLINE const Hit<float>& hit() const { return hit_; }
  // The visibility bits of all that it met, unless `Nearest`.
  LM_INLINE uint32_t met() const { return met_; }

  LM_INLINE void visit_node(const BvhView& bvh, Stack& stack) {
    const uint32_t bit = highest_bit(children_.bits);
    children_.bits ^= 1u << bit;
    if (has_children(children_)) stack[height_++] = children_;
    const uint32_t slot = (bit - kFirstChildBit) ^ (rising_ & 7);
    const Node node = bvh.nodes[children_.first + count_bits(children_.bits & ((1u << slot) - 1))];
    const uint32_t hits = test_boxes(node);
    children_ = {node.first_child, (hits & ~kPrimitiveBits) | node.exponents_and_inner >> 24};
    primitives_ = {node.first_primitive, hits & kPrimitiveBits};
  }

  LM_INLINE void visit_primitive(const kernel::SceneView& scene, const BvhView& bvh, Stack& stack) {
    const uint32_t bit = highest_bit(primitives_.bits);
    primitives_.bits ^= 1u << bit;
    const uint32_t index = primitives_.first + bit;
    Primitive primitive = bvh.primitives[index];
    const bool seen = (primitive.flags & visibility_) != 0;
    if (primitive.flags < kQuadricFlag) {
      if ((primitive.flags & kDeformsFlag) != 0) deform(scene, bvh.primitives[instance_].object, primitive);
      test_triangle(bvh, primitive, seen);
    } else if (seen && primitive.flags < kInstanceFlag) {
      Vec3f origin = origin_, direction = direction_;
      if (scene.has_motion && (scene.bodies[primitive.object].flags & kernel::kIsInstance) != 0)
        enter_pose(pose_of(scene, primitive.object), origin, direction);
      const float distance = intersect(scene.quadrics[primitive.index], origin, direction, world_ray_->time);
      if (distance < hit_.distance) record(bvh, primitive, distance, 0, 0);
    } else if (seen) {
      stack[height_++] = children_;
      stack[height_++] = primitives_;
      Vec3f origin = origin_, direction = direction_;
      if (scene.has_motion) {
        enter_pose(pose_of(scene, primitive.object), origin, direction);
      } else {
        const Affine<float> to_local = scene.transforms[scene.bodies[primitive.object].transform + 1];
        origin = to_local.point(origin);
        direction = to_local.vector(direction);
      }
      aim(origin, direction);
      instance_ = index;
      enter_tree(primitive.index);
    }
  }

  // Takes up what was put aside, if there is nothing else to do.
  LM_INLINE void resume(Stack& stack) {
    if (at_primitive() || has_children(children_) || height_ == 0) return;
    children_ = stack[--height_];
    if (has_children(children_)) return;
    // Only the way out of an instance is stacked with no children.
    primitives_ = children_;
    children_ = stack[--height_];
    instance_ = kNone;
    aim(world_ray_->origin, world_ray_->direction);
  }

 private:
  static constexpr uint32_t kPrimitiveBits = (1u << kFirstChildBit) - 1;

  LM_INLINE static bool has_children(const Group& group) { return group.bits > kPrimitiveBits; }

  LM_INLINE Affine<float> pose_of(const kernel::SceneView& scene, uint32_t object) const {
    const kernel::Movement<float> movement = scene.movements[object];
    return pose_at<float>(scene.transforms, movement.first_pose, movement.pose_spans, world_ray_->time);
  }

  LM_INLINE void deform(const kernel::SceneView& scene, uint32_t object, Primitive& primitive) const {
    const kernel::Movement<float> movement = scene.movements[object];
    const kernel::Body<float> body = scene.bodies[object];
    const kernel::Triangle<float> triangle = scene.triangles[body.first_triangle + primitive.index];
    const Instant<float> now = instant_in<float>(movement.vertex_spans, world_ray_->time);
    const auto corner = [&](uint32_t vertex) {
      const uint32_t row = body.first_vertex + vertex;
      return mix(scene.vertices[row + now.before * movement.vertex_stride].position,
                 scene.vertices[row + now.after * movement.vertex_stride].position, now.share);
    };
    primitive.a = corner(triangle.a);
    primitive.b = corner(triangle.b);
    primitive.c = corner(triangle.c);
  }

  LM_INLINE void enter_tree(uint32_t root) {
    children_ = {root, 1u << 31};
    primitives_ = {0, 0};
  }

  LM_INLINE void aim(const Vec3f& origin, const Vec3f& direction) {
    origin_ = origin;
    direction_ = direction;
    const auto invert = [](float x) { return 1.f / copysign(max(abs(x), 0x1p-60f), x); };
    inverse_ = {invert(direction.x), invert(direction.y), invert(direction.z)};
    rising_ = (inverse_.x > 0 ? 0x01010101u : 0) | (inverse_.y > 0 ? 0x02020202u : 0) |
              (inverse_.z > 0 ? 0x04040404u : 0);
    // The shear of Woop, Benthin and Wald 2013, "Watertight ray/triangle intersection", as two rows of a
    // matrix, which a GPU applies sooner than it permutes axes.
    const Vec3f size = abs(direction);
    const bool along_x = size.x >= size.y && size.x >= size.z, along_y = !along_x && size.y >= size.z;
    const Vec3f slope = direction * -(along_x ? inverse_.x : along_y ? inverse_.y : inverse_.z);
    across_ = along_x ? Vec3f{slope.y, 1, 0} : along_y ? Vec3f{0, slope.z, 1} : Vec3f{1, 0, slope.x};
    up_ = along_x ? Vec3f{slope.z, 0, 1} : along_y ? Vec3f{1, slope.x, 0} : Vec3f{0, 1, slope.y};
  }

  // The mask of hits among a node's slots.
  LM_INLINE uint32_t test_boxes(const Node& node) const {
    // Rounding that grows with distance cannot then lose a box. kCellPadding covers the rest.
    constexpr float kWiden = 1 + 16 * kEpsilon;
    float step[3], start[3], far_step[3], far_start[3];
    LM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      step[axis] = float_from_bits((node.exponents_and_inner >> 8 * axis & 255) << 23) * inverse_[axis];
      start[axis] = (node.origin[axis] - origin_[axis]) * inverse_[axis] - 32768 * step[axis];
      far_step[axis] = step[axis] * kWiden;
      far_start[axis] = start[axis] * kWiden;
    }
    uint32_t hits = 0;
    LM_UNROLL
    for (uint32_t word = 0; word < 2; ++word) {
      const uint32_t contents = node.contents[word];
      const uint32_t inner = ((contents & contents << 1 & 0x10101010u) >> 4) * 7;
      const uint32_t shifts = contents ^ (rising_ & inner);
      const uint32_t patterns = contents >> 5 & 0x07070707u;
      LM_UNROLL
      for (uint32_t byte = 0; byte < 4; ++byte) {
        float near[3], far[3];
        LM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          const uint32_t lower = node.lower[axis][word], upper = node.upper[axis][word];
          const bool rises = inverse_[axis] > 0;
          near[axis] = biased_byte(rises ? lower : upper, byte) * step[axis] + start[axis];
          far[axis] = biased_byte(rises ? upper : lower, byte) * far_step[axis] + far_start[axis];
        }
        if (overlap(near, far, hit_.distance))
          hits |= (patterns >> 8 * byte & 255) << (shifts >> 8 * byte & 31);
      }
    }
    return hits;
  }

  // A corner as the ray sees it. Triangles that share it get the very same numbers.
  LM_INLINE Vec2f project(const Vec3f& corner) const {
    const Vec3f p = corner - origin_;
    const auto along = [&](const Vec3f& row) {
      return product_plus(p.z, row.z, product_plus(p.y, row.y, product(p.x, row.x)));
    };
    return {along(across_), along(up_)};
  }

  LM_INLINE void test_triangle(const BvhView& bvh, const Primitive& triangle, bool seen) {
    // Two triangles get exact negatives for the edge between them, so no ray passes outside both.
    const auto side = [](const Vec2f& p, const Vec2f& q) { return product(p.x, q.y) - product(p.y, q.x); };
    const Vec2f a = project(triangle.a), b = project(triangle.b), c = project(triangle.c);
    const float w = side(b, c), u = side(c, a), v = side(a, b);
    if (!seen || (min(min(w, u), v) < 0 && max(max(w, u), v) > 0)) return;
    // From the plane, whose rounding is what a surface's margin allows for.
    const Vec3f normal = cross(triangle.b - triangle.a, triangle.c - triangle.a);
    const float approach = dot(direction_, normal), distance = dot(triangle.a - origin_, normal) / approach;
    const float total = w + u + v;
    if (distance > 0 && distance < hit_.distance && total != 0 && !passes_through(bvh, triangle, approach)) {
      record(bvh, triangle, distance, u / total, v / total);
    }
  }

  LM_INLINE bool passes_through(const BvhView& bvh, const Primitive& triangle, float approach) const {
    return Nearest && (visibility_ & kRaysThatCull) != 0 &&
           (flags_of(bvh, triangle) & (approach > 0 ? kCullsClockwise : kCullsAnticlockwise)) != 0;
  }

  // Those of its object, which within an instance is the instance's.
  LM_INLINE uint32_t flags_of(const BvhView& bvh, const Primitive& primitive) const {
    return instance_ == kNone ? primitive.flags : bvh.primitives[instance_].flags;
  }

  LM_INLINE void record(const BvhView& bvh, const Primitive& primitive, float distance, float u, float v) {
    if constexpr (Nearest) {
      const uint32_t object = instance_ == kNone ? primitive.object : bvh.primitives[instance_].object;
      hit_ = {distance, u, v, object, primitive.index, {0, 0, 0}};
    } else {
      met_ |= visibility_ & flags_of(bvh, primitive);
      if ((met_ & stoppers_) != 0) children_.bits = primitives_.bits = height_ = 0;
    }
  }

  const Ray<float>* world_ray_ = nullptr;
  Vec3f origin_{}, direction_{}, inverse_{}, across_{}, up_{};
  uint32_t rising_ = 0;  // In each byte, a bit for each axis along which the ray rises.
  uint32_t visibility_ = 0, stoppers_ = 0;
  uint32_t instance_ = kNone;  // The primitive that it is inside.
  Group children_{}, primitives_{};
  uint32_t height_ = 0;
  Hit<float> hit_{};
  uint32_t met_ = 0;
};

template <bool Nearest>
LM_INLINE void walk_to_end(const kernel::SceneView& scene, const BvhView& bvh, Traversal<Nearest>& walk) {
  Stack stack;
  while (!walk.ended()) {
    if (walk.at_node()) walk.visit_node(bvh, stack);
    while (walk.at_primitive()) walk.visit_primitive(scene, bvh, stack);
    walk.resume(stack);
  }
}

// This and the next are for the rays that are traced in the middle of a stage.
LM_KERNEL Hit<float> closest_hit(const kernel::SceneView& scene, const BvhView& bvh, const Ray<float>& ray,
                                 uint32_t visibility) {
  Traversal<true> walk;
  walk.begin(ray, visibility);
  walk_to_end(scene, bvh, walk);
  return walk.hit();
}

LM_KERNEL bool unblocked(const kernel::SceneView& scene, const BvhView& bvh, const Ray<float>& ray,
                         uint32_t visibility) {
  Traversal<false> walk;
  walk.begin(ray, visibility, visibility);
  walk_to_end(scene, bvh, walk);
  return walk.met() == 0;
}

// Traces `count` rays, which the warps take from `cursor` as their lanes fall idle. begin(ray, walk) starts
// one, and end(ray, walk) is given its result.
template <bool Nearest, class Begin, class End>
LM_INLINE void trace_queue(const kernel::SceneView& scene, const BvhView& bvh, uint32_t& cursor,
                           uint32_t count, Begin&& begin, End&& end) {
  // A step costs the same however few lanes take it, so it takes this many to fetch new rays, or to
  // hold the others up with one more primitive. From 4 to 14 of 32, speed varies by 3%.
  constexpr uint32_t kQuorum = (kWarpWidth + 3) / 4;
  Stack stack;
  Traversal<Nearest> walk;
  uint32_t ray = kNone;
  for (bool drained = false; !drained;) {
    const bool idle = walk.ended();
    const uint32_t ticket = take_tickets(&cursor, lanes_where(idle));
    if (idle) {
      if (ray != kNone) end(ray, walk);
      ray = ticket < count ? ticket : kNone;
      if (ray != kNone) begin(ray, walk);
    }
    drained = lanes_where(ray == kNone) != 0;
    do {
      if (walk.at_node()) walk.visit_node(bvh, stack);
      do {
        if (walk.at_primitive()) walk.visit_primitive(scene, bvh, stack);
      } while (count_bits(lanes_where(walk.at_primitive())) >= kQuorum);
      walk.resume(stack);
    } while (count_bits(lanes_where(walk.ended())) < (drained ? kWarpWidth : kQuorum));
  }
  if (ray != kNone) end(ray, walk);
}

}  // namespace lambent::cuda
