#include "backends/cpu/geometry.h"

namespace lambent::cpu {

rays::Hierarchy build_hierarchy(const kernel::FlatScene& scene, uint32_t lanes) {
  constexpr size_t kListedShapesPerLane = 4;
  std::vector<rays::MeshBuffers> meshes;
  meshes.reserve(scene.meshes.size());
  for (const kernel::Mesh& mesh : scene.meshes) {
    meshes.push_back({&scene.vertices[mesh.first_vertex], sizeof scene.vertices[0], mesh.vertex_count,
                      &scene.triangles[mesh.first_triangle], sizeof scene.triangles[0], mesh.triangle_count});
  }
  std::vector<rays::ObjectGeometry> objects;
  objects.reserve(scene.bodies.size());
  for (size_t i = 0; i < scene.bodies.size(); ++i) {
    const kernel::Body<float>& body = scene.bodies[i];
    const bool instance = (body.flags & kernel::kIsInstance) != 0;
    objects.push_back({scene.body_meshes[i], instance ? &scene.transforms[body.transform] : nullptr,
                       scene.visibilities[i], scene.has_motion ? scene.motions[i].xyz() : Vec3f{},
                       kernel::side_to_cull(body)});
  }
  return {meshes, objects, scene.quadrics, kListedShapesPerLane * lanes,
          lanes == rays::kBreadth && !scene.is_whitted};
}

}  // namespace lambent::cpu
