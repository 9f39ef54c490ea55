#pragma once

#include "kernel/motion.h"
#include "math/warp.h"

namespace lambent::kernel {

template <class F>
struct Surface {
  Vec3<F> position;
  Vec3<F> normal;  // Geometric. Both normals are on the front side.
  Vec3<F> shading_normal;
  Vec3<F> dpdu, dpdv;  // Set only when tangents are asked for.
  Vec2<F> uv;
  F margin;      // Along the normal, clears the rounding in `position` and in the next ray's test.
  Vec3<F> lift;  // To the curved surface that the vertex normals imply.
  Uint<F> object = 0u;
  F time = 0.f;
  Uint<F> triangle = 0u;      // kNone where there is none.
  Vec2<F> weights{0.f, 0.f};  // Of its second and third corners.
};

// Roundings that a margin allows for.
inline constexpr float kMarginScale = 8 * kEpsilon;

// The texture coordinates of a point of the unit sphere.
template <class F>
LM_INLINE Vec2<F> sphere_uv(const Vec3<F>& p) {
  const Vec2<F> map = latlong_from_direction<F>({p.x, p.y, -p.z});
  return {map.x, 1.f - map.y};
}

namespace surface_detail {

template <class F>
LM_INLINE Mask<F> has(const Body<F>& body, uint32_t flag) {
  return (body.flags & flag) != 0u;
}

template <class F, class Place>
LM_KERNEL void on_triangle(const SceneView& scene, const Place& place, const Body<F>& body, const Ray<F>& ray,
                           const Hit<F>& hit, bool tangents, const Mask<F>& active, Surface<F>& surface) {
  const Triangle<F> triangle =
      fetch<F>(scene.triangles, select(active, body.first_triangle + hit.triangle, 0u), scene.is_whitted);
  Vertex<F> a = place.vertex(select(active, body.first_vertex + triangle.a, 0u));
  Vertex<F> b = place.vertex(select(active, body.first_vertex + triangle.b, 0u));
  Vertex<F> c = place.vertex(select(active, body.first_vertex + triangle.c, 0u));
  Vec3<F> ab = b.position - a.position;
  Vec3<F> ac = c.position - a.position;

  // An instance's rays are rounded again on their way into its space, along every axis.
  F instance_reach = 0.f;
  const Mask<F> instanced = active && has(body, kIsInstance);
  if (any(instanced)) {
    const Uint<F> index = select(instanced, body.transform, 0u);
    const Affine<F> to_world = place.to_world(index);
    const Affine<F> to_local = place.to_local(index);
    const Affine<F> magnitudes{abs(to_world.x), abs(to_world.y), abs(to_world.z), abs(to_world.origin)};
    instance_reach =
        select(instanced, max_component(magnitudes.point(abs(a.position) + abs(ab) + abs(ac))), 0.f);
    a.position = to_world.point(a.position);
    ab = to_world.vector(ab);
    ac = to_world.vector(ac);
    const auto carry = [&](Vec3<F>& n) { n = select(instanced, normalize_or(to_local.transposed(n), n), n); };
    carry(a.normal);
    carry(b.normal);
    carry(c.normal);
  }

  // Edges are scaled to about 1, so that the products below neither overflow nor vanish.
  const F unit = 1.f / max(max_component(max(abs(ab), abs(ac))), kTiny);
  const Vec3<F> e1 = ab * unit;
  const Vec3<F> e2 = ac * unit;
  const Vec3<F> area = cross(e1, e2);
  const Vec3<F> wound = normalize_or(area, -ray.direction);

  // The ray gives the place along the plane and the triangle gives the plane, which stays precise
  // both far from the camera and on a huge triangle.
  // Stopping a few roundings short keeps a hit in a corner from lying behind the other wall.
  const Vec3<F> reached = ray.origin + ray.direction * (hit.distance * (1 - kMarginScale));
  const Vec3<F> from_a = reached - a.position;
  surface.position = reached - wound * dot(from_a, wound);
  const Vec3<F> m1 = abs(e1), m2 = abs(e2);
  const Vec3<F> area_error{m1.y * m2.z + m1.z * m2.y, m1.z * m2.x + m1.x * m2.z, m1.x * m2.y + m1.y * m2.x};
  const F tilt_error = dot(area_error, abs(from_a) + abs(ab) + abs(ac)) / max(dot(area, wound), 1e-4f);
  surface.margin = kMarginScale * (dot(abs(wound), abs(reached) + abs(a.position)) + 0.5f * tilt_error +
                                   instance_reach + 0.125f * max_component(abs(reached))) +
                   kTiny;

  const F w = 1.f - hit.u - hit.v;
  const F agreement = select(has(body, kIsFlat), 0.f, dot(wound, a.normal + b.normal + c.normal));
  const Mask<F> smooth = agreement != 0.f;
  surface.normal = select((smooth && agreement < 0.f) || (!smooth && has(body, kIsMirrored)), -wound, wound);
  surface.shading_normal =
      select(smooth, normalize_or(a.normal * w + b.normal * hit.u + c.normal * hit.v, surface.normal),
             surface.normal);

  // Hanika 2021, "Hacking the shadow terminator": the mean of the point's projections onto the
  // tangent planes of the three vertices.
  const Vec3<F> inside = ab * hit.u + ac * hit.v;
  surface.lift =
      only(smooth, a.normal * (-w * dot(inside, a.normal)) + b.normal * (hit.u * dot(ab - inside, b.normal)) +
                       c.normal * (hit.v * dot(ac - inside, c.normal)));

  const Vec2<F> s = b.uv - a.uv;
  const Vec2<F> t = c.uv - a.uv;
  surface.uv = a.uv + s * hit.u + t * hit.v;
  if (tangents) {
    const F determinant = s.x * t.y - s.y * t.x;
    const Mask<F> mapped = abs(determinant) > 1e-20f;
    const Frame<F> fallback = frame_around(surface.normal);
    surface.dpdu = select(mapped, (ab * t.y - ac * s.y) / determinant, fallback.x);
    surface.dpdv = select(mapped, (ac * s.x - ab * t.x) / determinant, fallback.y);
  }
}

// Fills the lanes of `active` and keeps the others.
template <class F, class Place>
LM_KERNEL void on_quadric(const Place& place, const Body<F>& body, const Ray<F>& ray, const Hit<F>& hit,
                          bool tangents, const Mask<F>& active, Surface<F>& surface) {
  const Affine<F> to_world = place.to_world(body.transform);
  const Affine<F> to_local = place.to_local(body.transform);
  const Mask<F> disc = has(body, kIsDisc);
  const Vec3<F> up{0.f, 0.f, 1.f};
  const Vec3<F> near = to_local.vector(ray.origin - to_world.origin + ray.direction * hit.distance);
  const Vec3<F> p = select(disc, Vec3<F>{near.x, near.y, 0.f}, normalize_or(near, up));
  const Vec3<F> normal = normalize(to_local.transposed(select(disc, up, p)));
  const Vec3<F> extent = abs(to_world.x) + abs(to_world.y) + only(!disc, abs(to_world.z));

  surface.position = select(active, to_world.point(p), surface.position);
  surface.normal = select(active, normal, surface.normal);
  surface.shading_normal = select(active, normal, surface.shading_normal);
  surface.lift = only(!active, surface.lift);
  const F span = max(max_component(abs(p)), 1.f);  // A plane is a disc with no rim.
  const F reach =
      select(disc, dot(abs(normal), extent) * span + 0.0625f * max_component(abs(surface.position)),
             max_component(extent));
  surface.margin = select(
      active, kMarginScale * (dot(abs(normal), abs(to_world.origin)) + 2.f * reach) + kTiny, surface.margin);
  surface.uv =
      select(active, select(disc, Vec2<F>{p.x * 0.5f + 0.5f, p.y * 0.5f + 0.5f}, sphere_uv(p)), surface.uv);
  if (tangents) {
    const F ring = sqrt(max(p.x * p.x + p.z * p.z, 1e-12f));
    const Vec3<F> east = Vec3<F>{p.z, 0.f, -p.x} * (2 * kPi);
    const Vec3<F> north = Vec3<F>{-p.x * p.y / ring, ring, -p.z * p.y / ring} * kPi;
    surface.dpdu = select(active, select(disc, to_world.x * 2.f, to_world.vector(east)), surface.dpdu);
    surface.dpdv = select(active, select(disc, to_world.y * 2.f, to_world.vector(north)), surface.dpdv);
  }
}

template <class F, class Place>
LM_INLINE Surface<F> on_body(const SceneView& scene, const Place& place, const Ray<F>& ray, const Hit<F>& hit,
                             bool tangents, const Mask<F>& active) {
  const Body<F> body = fetch<F>(scene.bodies, hit.object, scene.is_whitted);
  const Mask<F> quadric = has(body, kIsSphere | kIsDisc);
  Surface<F> surface{};
  if (any(active && !quadric))
    on_triangle(scene, place, body, ray, hit, tangents, active && !quadric, surface);
  if (any(active && quadric)) on_quadric(place, body, ray, hit, tangents, active && quadric, surface);
  const F side = select(has(body, kIsFlipped), F(-1.f), F(1.f));
  surface.normal *= side;
  surface.shading_normal *= side;
  surface.object = hit.object;
  surface.time = ray.time;
  surface.triangle = select(active && !quadric, hit.triangle, Uint<F>(uint32_t{kNone}));
  surface.weights = {hit.u, hit.v};
  return surface;
}

template <class F>
LM_CALL Surface<F> on_moving_body(const SceneView& scene, Ray<F> ray, Hit<F> hit, bool tangents,
                                  Mask<F> active) {
  const InMotion<F> place(scene, hit.object, ray.time);
  Surface<F> surface = on_body(scene, place, ray, hit, tangents, active);
  surface.margin += kMarginScale * place.way;
  return surface;
}

}  // namespace surface_detail

// `hit.object` must be valid in every lane.
template <class F>
LM_INLINE Surface<F> surface_at(const SceneView& scene, const Ray<F>& ray, const Hit<F>& hit, bool tangents,
                                const Mask<F>& active) {
  if (scene.has_motion) return surface_detail::on_moving_body<F>(scene, ray, hit, tangents, active);
  return surface_detail::on_body(scene, AtRest<F>{scene}, ray, hit, tangents, active);
}

// The attribute whose rows start at `first_row`; `otherwise` where the surface is not a mesh.
template <class F>
LM_KERNEL Vec3<F> attribute_at(const SceneView& scene, uint32_t first_row, const Surface<F>& surface,
                               float otherwise) {
  const Mask<F> on_mesh = surface.triangle != uint32_t{kNone};
  const Body<F> body = fetch<F>(scene.bodies, surface.object);
  const Triangle<F> triangle =
      fetch<F>(scene.triangles, select(on_mesh, body.first_triangle + surface.triangle, 0u));
  const auto at = [&](Uint<F> corner) {
    return fetch<F>(scene.attributes + first_row, select(on_mesh, body.first_vertex + corner, 0u)).xyz();
  };
  const auto [u, v] = surface.weights;
  return select(on_mesh, at(triangle.a) * (1.f - u - v) + at(triangle.b) * u + at(triangle.c) * v,
                all_three(F(otherwise)));
}

// Where a ray in `direction` starts, to leave on the front side or the back.
//
// With smooth normals a direction can be above the shading surface yet below the triangle, which
// would block it along a jagged line. Only such rays start from the lifted point: the others need no
// help, and lifting them would detach contact shadows. Uncorrected, they go through the triangle.
template <class F>
LM_INLINE Vec3<F> leave(const SceneView& scene, const Surface<F>& surface, const Mask<F>& front,
                        const Vec3<F>& direction, const Mask<F>& sharp = false) {
  Vec3<F> start = surface.position;
  if (scene.ray_offset > 0) {
    const F offset = select(sharp && Mask<F>(!scene.offsets_sharp_rays), F(0.f), F(scene.ray_offset));
    start += surface.shading_normal * select(front, offset, -offset);
  }
  if (!scene.corrects_normals) {
    return start + surface.normal * copysign(surface.margin, dot(direction, surface.normal));
  }
  constexpr float kFadeCosine = 0.02f;
  const Vec3<F> normal = select(front, surface.normal, -surface.normal);
  const F share = clamp(1.f - dot(direction, normal) * (1 / kFadeCosine), 0.f, 1.f);
  return start + normal * surface.margin + only(dot(surface.lift, normal) > 0.f, surface.lift * share);
}

}  // namespace lambent::kernel
