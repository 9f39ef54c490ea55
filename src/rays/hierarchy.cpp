#include "rays/hierarchy.h"

#include "base/diagnostics.h"

namespace lambent::rays {
namespace {

// Spatial splits speed up rays, but take several times as long to build.
constexpr size_t kMostTrianglesForSplits = 2'000'000;

void attach(RTCScene scene, RTCGeometry geometry, uint32_t id, uint32_t visibility) {
  rtcSetGeometryMask(geometry, visibility);
  rtcCommitGeometry(geometry);
  rtcAttachGeometryByID(scene, geometry, id);
  rtcReleaseGeometry(geometry);
}

void quadric_bounds(const RTCBoundsFunctionArguments* args) {
  const Bounds& box = static_cast<const Quadric*>(args->geometryUserPtr)[args->primID].bounds;
  *args->bounds_o = {box.lower.x, box.lower.y, box.lower.z, 0, box.upper.x, box.upper.y, box.upper.z, 0};
}

}  // namespace

Hierarchy::Hierarchy(std::span<const MeshBuffers> meshes, std::span<const ObjectGeometry> objects,
                     std::span<const Quadric> quadrics)
    : device_(rtcNewDevice(getenv("LM_EMBREE")), rtcReleaseDevice), scene_(nullptr, rtcReleaseScene), quadrics_(quadrics) {
  if (!device_) throw Error("cannot start Embree: {}", rtcGetErrorString(rtcGetDeviceError(nullptr)));
  if (rtcGetDeviceProperty(device_.get(), RTC_DEVICE_PROPERTY_RAY_MASK_SUPPORTED) == 0) {
    throw Error("this Embree was built without ray masks; use one built with EMBREE_RAY_MASK");
  }
  size_t triangles = 0;
  for (const MeshBuffers& mesh : meshes) triangles += mesh.triangle_count;
  scene_ = new_scene(triangles);

  std::vector<ScenePointer> prototypes;
  for (size_t i = 0; i < meshes.size(); ++i) prototypes.emplace_back(nullptr, rtcReleaseScene);
  for (uint32_t id = 0; id < objects.size(); ++id) {
    const ObjectGeometry& object = objects[id];
    if (object.mesh == kNone) continue;
    if (object.transform == nullptr) {
      attach(scene_.get(), new_mesh(meshes[object.mesh]), id, object.visibility);
      continue;
    }
    ScenePointer& prototype = prototypes[object.mesh];
    if (!prototype) {
      prototype = new_scene(triangles);
      attach(prototype.get(), new_mesh(meshes[object.mesh]), 0, ~0u);
      commit(prototype.get());
    }
    RTCGeometry instance = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, prototype.get());
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, object.transform);
    attach(scene_.get(), instance, id, object.visibility);
  }
  for (const Quadric& quadric : quadrics) quadric_visibilities_.push_back(objects[quadric.object].visibility);
  if (!quadrics.empty()) attach(scene_.get(), new_quadrics(), static_cast<uint32_t>(objects.size()), ~0u);
  commit(scene_.get());
}

Hierarchy::ScenePointer Hierarchy::new_scene(size_t triangles) const {
  ScenePointer scene(rtcNewScene(device_.get()), rtcReleaseScene);
  // Robust mode is watertight: no ray slips between two triangles.
  rtcSetSceneFlags(scene.get(), getenv("LM_FAST") ? RTC_SCENE_FLAG_NONE : RTC_SCENE_FLAG_ROBUST);
  rtcSetSceneBuildQuality(scene.get(), triangles <= kMostTrianglesForSplits && !getenv("LM_MEDIUM") ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM);
  return scene;
}

RTCGeometry Hierarchy::new_mesh(const MeshBuffers& mesh) const {
  RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, mesh.positions, 0,
                             mesh.position_stride, mesh.position_count);
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.triangles, 0,
                             mesh.triangle_stride, mesh.triangle_count);
  return geometry;
}

// Each query brings the intersection function, compiled for its own lanes.
RTCGeometry Hierarchy::new_quadrics() const {
  RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(geometry, static_cast<uint32_t>(quadrics_.size()));
  rtcSetGeometryUserData(geometry, const_cast<Quadric*>(quadrics_.data()));
  rtcSetGeometryBoundsFunction(geometry, quadric_bounds, nullptr);
  return geometry;
}

void Hierarchy::commit(RTCScene scene) const {
  rtcCommitScene(scene);
  if (const RTCError error = rtcGetDeviceError(device_.get()); error != RTC_ERROR_NONE) {
    throw Error("cannot build the ray-tracing hierarchy: {}", rtcGetErrorString(error));
  }
}

}  // namespace lambent::rays
