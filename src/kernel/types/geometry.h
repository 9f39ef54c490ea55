#pragma once

#include "math/quadric.h"

namespace lambent::kernel {

template <class F>
struct alignas(kRecordAlignment<F>) Vertex {
  Vec3<F> position;
  Vec3<F> normal;  // Zero on a flat-shaded mesh.
  Vec2<F> uv;
};

template <class F>
struct alignas(kRecordAlignment<F>) Triangle {
  Uint<F> a, b, c;  // From the object's first vertex.
  Uint<F> unused;
};

// A range of the vertex and triangle tables.
struct Mesh {
  uint32_t first_vertex, vertex_count, first_triangle, triangle_count;
  uint32_t vertex_spans;  // As in Movement: its vertices come so many times again.
  uint64_t serial;        // Stays the same from one update to the next only if the rows do.
};

inline constexpr uint32_t kIsSphere = 1;
inline constexpr uint32_t kIsDisc = 2;       // Or a whole plane.
inline constexpr uint32_t kIsInstance = 4;   // Else a mesh's vertices are already in world space.
inline constexpr uint32_t kIsFlipped = 8;    // The front is the other side.
inline constexpr uint32_t kIsMirrored = 16;  // Its transform turns the winding round.
inline constexpr uint32_t kIsFlat = 32;
inline constexpr uint32_t kIsCulled = 64;

// The shape of one visible object.
template <class F>
struct alignas(kRecordAlignment<F>) Body {
  Uint<F> flags;
  Uint<F> first_vertex, first_triangle;
  // Of an instance or a quadric: its map to world space, which the inverse follows. 0 is the identity.
  Uint<F> transform;
};

// How one object moves. Evenly spaced steps cut the shutter into spans, over which all points go straight.
template <class F>
struct alignas(kRecordAlignment<F>) Movement {
  Uint<F> first_pose, pose_spans;  // Its maps to world space, among the poses. With no span, there is one.
  Uint<F> vertex_stride, vertex_spans;  // The rows from a vertex to the same one at the next step.
};

// 1 culls the triangles that a ray sees winding clockwise in the mesh's own space, -1 the others, 0 none.
inline float side_to_cull(const Body<float>& body) {
  const auto has = [&](uint32_t flag) { return (body.flags & flag) != 0; };
  if (!has(kIsCulled)) return 0;
  return has(kIsFlipped) != (has(kIsMirrored) && !has(kIsInstance)) ? -1 : 1;
}

// What one visible object is made of; kept apart so that materials can change while geometry stays.
template <class F>
struct alignas(kRecordAlignment<F>) Finish {
  Uint<F> material;
  Uint<F> queue;  // Where its hits wait for shading.
  // The light of a hit is first_light + light_stride x its triangle. kNone if it is not a light.
  Uint<F> first_light, light_stride;
};

}  // namespace lambent::kernel
