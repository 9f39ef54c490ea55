#pragma once

// Where objects and the camera are while the shutter is open.

#include "kernel/types/scene.h"
#include "math/poses.h"

namespace lambent::kernel {

// How a surface reads its object's vertices and transform, in a scene where nothing moves.
template <class F>
struct AtRest {
  const SceneView& scene;

  LM_INLINE Vertex<F> vertex(const Uint<F>& row) const {
    return fetch<F>(scene.vertices, row, scene.is_whitted);
  }
  LM_INLINE Affine<F> to_world(const Uint<F>& transform) const {
    return fetch<F>(scene.transforms, transform);
  }
  LM_INLINE Affine<F> to_local(const Uint<F>& transform) const {
    return fetch<F>(scene.transforms, transform + 1u);
  }
};

// The same at some time, in a scene that has motion.
template <class F>
struct InMotion {
  LM_KERNEL InMotion(const SceneView& scene, const Uint<F>& object, F time) : vertices_(scene.vertices) {
    const Movement<F> movement = fetch<F>(scene.movements, object);
    const Instant<F> now = instant_in<F>(movement.pose_spans, time);
    const Affine<F> before = fetch<F>(scene.transforms, movement.first_pose + now.before);
    const Affine<F> after = fetch<F>(scene.transforms, movement.first_pose + now.after);
    pose = blend(before, after, now.share);
    way = max_component(abs(after.origin - before.origin));
    rows_ = instant_in<F>(movement.vertex_spans, time);
    rows_.before = rows_.before * movement.vertex_stride;
    rows_.after = rows_.after * movement.vertex_stride;
    deforms_ = any(movement.vertex_spans != 0u);
  }

  LM_KERNEL Vertex<F> vertex(const Uint<F>& row) const {
    const Vertex<F> a = fetch<F>(vertices_, row + rows_.before);
    if (!deforms_) return a;
    const Vertex<F> b = fetch<F>(vertices_, row + rows_.after);
    return {mix(a.position, b.position, rows_.share), mix(a.normal, b.normal, rows_.share),
            mix(a.uv, b.uv, rows_.share)};
  }
  LM_INLINE Affine<F> to_world(const Uint<F>& /*transform*/) const { return pose; }
  LM_INLINE Affine<F> to_local(const Uint<F>& /*transform*/) const { return inverse(pose); }

  Affine<F> pose;
  F way;  // How far it goes in this span, by which its place is rounded.

 private:
  const Vertex<float>* vertices_;
  Instant<F> rows_;
  bool deforms_;
};

// The map to world space from the space in which an object's solid textures and tangents lie.
template <class F>
LM_APART Affine<F> moving_object_space(const SceneView& scene, Uint<F> object, F time) {
  const Movement<F> movement = fetch<F>(scene.movements, object);
  const Affine<F> from_rest = fetch<F>(scene.transforms, fetch<F>(scene.bodies, object).transform + 1u);
  return pose_at<F>(scene.transforms, movement.first_pose, movement.pose_spans, time) *
         (from_rest * fetch<F>(scene.object_spaces, object * 2u));
}

// Carries a ray of the camera, as that stands in mid-shutter, to where it is at the ray's time.
template <class F>
LM_APART Ray<F> with_camera_motion(const SceneView& scene, Ray<F> ray) {
  const Camera& camera = scene.camera;
  const Affine<F> pose = pose_at<F>(scene.transforms, camera.first_pose, camera.pose_spans, ray.time);
  const Affine<F> to_local = as<F>(camera.to_local);
  ray.origin = pose.point(to_local.vector(ray.origin - as<F>(camera.to_world.origin)));
  ray.direction = normalize(pose.vector(to_local.vector(ray.direction)));
  return ray;
}

// How far the point of a hit, which is at `position` at the time `from`, moves until `to`.
template <class F>
LM_CALL Vec3<F> shift_between(const SceneView& scene, Hit<F> hit, Vec3<F> position, F from, F to) {
  const InMotion<F> first(scene, hit.object, from), then(scene, hit.object, to);
  const Vec3<F> local = inverse(first.pose).vector(position - first.pose.origin);
  const Body<F> body = fetch<F>(scene.bodies, hit.object);
  const Mask<F> deforms = fetch<F>(scene.movements, hit.object).vertex_spans != 0u;
  const Triangle<F> triangle =
      fetch<F>(scene.triangles, select(deforms, body.first_triangle + hit.triangle, 0u));
  const auto bent = [&](const Uint<F>& corner) {
    const Uint<F> row = select(deforms, body.first_vertex + corner, 0u);
    return then.vertex(row).position - first.vertex(row).position;
  };
  const Vec3<F> bend =
      bent(triangle.a) * (1.f - hit.u - hit.v) + bent(triangle.b) * hit.u + bent(triangle.c) * hit.v;
  const Affine<F>&a = first.pose, &b = then.pose;
  return Affine<F>{b.x - a.x, b.y - a.y, b.z - a.z, b.origin - a.origin}.point(local) + b.vector(bend);
}

// How far the point of a hit in mid-shutter is from there at `time`, to a camera that takes itself to stand
// still.
template <class F>
LM_CALL Vec3<F> apparent_shift(const SceneView& scene, Hit<F> hit, Vec3<F> position, float time) {
  Vec3<F> shift{0.f, 0.f, 0.f};
  if (scene.has_motion) shift = shift_between<F>(scene, hit, position, 0.5f, time);
  const Camera& camera = scene.camera;
  if (camera.pose_spans == 0) return shift;
  const Affine<F> eye = as<F>(pose_at<float>(scene.transforms, camera.first_pose, camera.pose_spans, time));
  return as<F>(camera.to_world).point(inverse(eye).vector(position + shift - eye.origin)) - position;
}

}  // namespace lambent::kernel
