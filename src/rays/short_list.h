#pragma once

// A scene of a few dozen shapes needs no hierarchy: testing a whole packet against each shape in turn
// has no branches and no divergence, and takes a fraction of the time.

#include "math/quadric.h"

namespace lambent::rays {

// A line by its Pluecker coordinates. Two triangles that share an edge hold exact negatives of it, so
// every ray falls on the inner side for at least one of them.
struct Edge {
  Vec3f along, moment;
};

struct ListedTriangle {
  std::array<Edge, 3> edges;  // Each lies opposite the vertex of its index.
  Vec3f normal;
  float height;  // Of its plane, along the normal.
  uint32_t object, index, visibility;
  float culled_side;  // See ObjectGeometry.
};

struct ShortList {
  Vec3f centre;  // The edges are relative to this, which keeps their moments precise.
  const ListedTriangle* triangles;
  const Quadric* quadrics;
  const uint32_t* quadric_visibilities;
  uint32_t triangle_count, quadric_count;
};

template <class F>
LM_INLINE Mask<F> is_culled(F approach, Uint<F> visibility) {
  return approach > 0.f && (visibility & uint32_t{kRaysThatCull}) != 0u;
}

// The nearest hits. `u` and `v` are set, and faces culled, only if `Weights` is.
template <bool Weights, class F>
LM_KERNEL Hit<F> search(const ShortList& list, const Ray<F>& ray, Uint<F> visibility) {
  const Vec3<F> moment = cross(ray.origin - as<F>(list.centre), ray.direction);
  Hit<F> hit{ray.reach, 0.f, 0.f, kNone, 0u, {0.f, 0.f, 0.f}};
  F total = 1.f;
  for (uint32_t i = 0; i < list.triangle_count; ++i) {
    const ListedTriangle& triangle = list.triangles[i];
    const Vec3<F> normal = as<F>(triangle.normal);
    const F approach = dot(normal, ray.direction);
    const F distance = (triangle.height - dot(normal, ray.origin)) / approach;
    const auto side = [&](const Edge& edge) -> F {
      return dot(as<F>(edge.along), moment) + dot(as<F>(edge.moment), ray.direction);
    };
    const F a = side(triangle.edges[0]), b = side(triangle.edges[1]), c = side(triangle.edges[2]);
    const Mask<F> inside = min(min(a, b), c) >= 0.f || max(max(a, b), c) <= 0.f;
    Mask<F> met =
        inside && distance > 0.f && distance < hit.distance && (visibility & triangle.visibility) != 0u;
    if (Weights && triangle.culled_side != 0)
      met = met && !is_culled(approach * triangle.culled_side, visibility);
    hit.distance = select(met, distance, hit.distance);
    hit.object = select(met, triangle.object, hit.object);
    if constexpr (Weights) {
      hit.triangle = select(met, triangle.index, hit.triangle);
      hit.u = select(met, b, hit.u);
      hit.v = select(met, c, hit.v);
      total = select(met, a + b + c, total);
    }
  }
  hit.u = ratio_or_zero(abs(hit.u), abs(total));
  hit.v = ratio_or_zero(abs(hit.v), abs(total));
  for (uint32_t i = 0; i < list.quadric_count; ++i) {
    const F distance = intersect(list.quadrics[i], ray.origin, ray.direction, ray.time);
    const Mask<F> met = distance < hit.distance && (visibility & list.quadric_visibilities[i]) != 0u;
    hit.object = select(met, list.quadrics[i].object, hit.object);
    hit.distance = select(met, distance, hit.distance);
  }
  return hit;
}

}  // namespace lambent::rays
