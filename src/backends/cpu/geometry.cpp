#include "backends/cpu/geometry.h"

namespace lambent::cpu {

namespace {

float culled_side(const kernel::Body<float>& body) {
  const auto has = [&](uint32_t flag) { return (body.flags & flag) != 0; };
  if (!has(kernel::kIsCulled)) return 0;
  return has(kernel::kIsFlipped) != (has(kernel::kIsMirrored) && !has(kernel::kIsInstance)) ? -1 : 1;
}

}  // namespace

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
                       culled_side(body)});
  }
  return {meshes, objects, scene.quadrics, kListedShapesPerLane * lanes};
}

}  // namespace lambent::cpu
