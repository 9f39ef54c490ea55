#include "backends/cpu/geometry.h"

#include <bit>

namespace lambent::cpu {

rays::Hierarchy build_hierarchy(const kernel::FlatScene& scene, uint32_t lanes,
                                const rays::Hierarchy* earlier) {
  constexpr size_t kListedShapesPerLane = 4;
  rays::Shapes shapes{{}, {}, scene.quadrics};
  shapes.meshes.reserve(scene.meshes.size());
  for (const kernel::Mesh& mesh : scene.meshes) {
    shapes.meshes.push_back({&scene.vertices[mesh.first_vertex], sizeof scene.vertices[0], mesh.vertex_count,
                             &scene.triangles[mesh.first_triangle], sizeof scene.triangles[0],
                             mesh.triangle_count, mesh.vertex_spans, mesh.serial});
  }
  shapes.objects.reserve(scene.bodies.size());
  for (size_t i = 0; i < scene.bodies.size(); ++i) {
    const kernel::Body<float>& body = scene.bodies[i];
    rays::ObjectGeometry& object =
        shapes.objects.emplace_back(rays::ObjectGeometry{scene.body_meshes[i], scene.visibilities[i]});
    object.culled_side = kernel::side_to_cull(body);
    if ((body.flags & kernel::kIsInstance) == 0) continue;
    object.poses = &scene.transforms[scene.has_motion ? scene.movements[i].first_pose : body.transform];
    object.pose_spans = scene.has_motion ? scene.movements[i].pose_spans : 0;
  }
  for (uint32_t i = 0; i < scene.quadrics.size(); ++i) shapes.objects[scene.quadrics[i].object].quadric = i;
  return {std::move(shapes), kListedShapesPerLane * lanes, lanes == rays::kBreadth && !scene.is_whitted,
          earlier};
}

rays::HierarchyView view_after(uint32_t samples, const kernel::Constants& scene, rays::Hierarchy& hierarchy) {
  // It takes 0.8 us a triangle to build. Beside the tree without splits it saves at most 0.11 us a sample.
  // Beside Embree's it saves staircase 1 us, and a forest more. A small scene's rays gain less.
  const float samples_per_triangle = hierarchy.has_instances() ? 0.75f : hierarchy.has_layers() ? 1.5f : 12.f;
  const float fewest_samples = hierarchy.has_instances() ? 1 << 14 : 1 << 17;
  const float worth =
      (fewest_samples + samples_per_triangle * static_cast<float>(hierarchy.broad_triangle_count())) *
      scene.pixel_size.x * scene.pixel_size.y;
  return samples >= std::bit_floor(to_uint(max(worth, 1.f))) ? hierarchy.broad_view() : hierarchy.view();
}

}  // namespace lambent::cpu
