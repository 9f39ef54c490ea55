#include "rays/layer.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "rays/splitting.h"

namespace lambent::rays {
namespace {

// Building so few costs less than a ray pays for entering a tree of their own.
constexpr size_t kMostTrianglesRebuilt = 64;
// Past this, leaves hold indices in place of corners, which takes a third of the memory.
constexpr size_t kMostTrianglesCopied = 2'000'000;

// In the order of their slots.
enum class Kind : uint8_t { kQuadric, kMesh, kMovingInstance, kInstance };

void attach(RTCScene scene, RTCGeometry geometry, size_t id, uint32_t visibility) {
  rtcSetGeometryMask(geometry, visibility);
  rtcCommitGeometry(geometry);
  rtcAttachGeometryByID(scene, geometry, static_cast<uint32_t>(id));
  rtcReleaseGeometry(geometry);
}

// Each query brings the intersection function, compiled for its own lanes. `boxes` is read by the build
// alone.
RTCGeometry new_quadrics(RTCDevice device, std::span<Bounds> boxes) {
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(geometry, static_cast<uint32_t>(boxes.size()));
  rtcSetGeometryUserData(geometry, boxes.data());
  const auto bounds = [](const RTCBoundsFunctionArguments* args) {
    *args->bounds_o = to_embree(static_cast<const Bounds*>(args->geometryUserPtr)[args->primID]);
  };
  rtcSetGeometryBoundsFunction(geometry, bounds, nullptr);
  return geometry;
}

}  // namespace

Device new_device() {
  Device device(rtcNewDevice(nullptr), [](RTCDevice made) {
    if (made != nullptr) rtcReleaseDevice(made);
  });
  if (!device) throw Error("cannot start Embree: {}", rtcGetErrorString(rtcGetDeviceError(nullptr)));
  for (const RTCDeviceProperty need :
       {RTC_DEVICE_PROPERTY_RAY_MASK_SUPPORTED, RTC_DEVICE_PROPERTY_FILTER_FUNCTION_SUPPORTED}) {
    if (rtcGetDeviceProperty(device.get(), need) == 0)
      throw Error(
          "this Embree lacks ray masks or filters; use one built with EMBREE_RAY_MASK and "
          "EMBREE_FILTER_FUNCTION");
  }
  return device;
}

Layer::Layer(Device device, const Shapes& shapes, std::vector<uint32_t>& objects, bool keeps_meshes_apart,
             std::span<const Layer* const> earlier)
    : device_(std::move(device)) {
  const auto kind_of = [&](uint32_t index) {
    const ObjectGeometry& object = shapes.objects[index];
    if (object.mesh == kNone) return Kind::kQuadric;
    if (object.poses != nullptr) return object.pose_spans > 0 ? Kind::kMovingInstance : Kind::kInstance;
    const bool is_apart =
        keeps_meshes_apart && shapes.meshes[object.mesh].triangle_count > kMostTrianglesRebuilt;
    return is_apart ? Kind::kInstance : Kind::kMesh;
  };
  // An array of instances has one mask.
  const auto group_of = [&](uint32_t index) {
    const Kind kind = kind_of(index);
    return std::pair(kind, kind == Kind::kInstance ? shapes.objects[index].visibility : 0);
  };
  if (!std::ranges::is_sorted(objects, {}, group_of)) std::ranges::stable_sort(objects, {}, group_of);
  const auto first_instance = std::ranges::lower_bound(objects, Kind::kMovingInstance, {}, kind_of);
  const std::vector<RTCScene> trees = find_trees(shapes, std::span(first_instance, objects.end()), earlier);

  size_t triangles = 0;
  for (const uint32_t index : std::span(objects.begin(), first_instance)) {
    if (kind_of(index) == Kind::kMesh) triangles += shapes.meshes[shapes.objects[index].mesh].triangle_count;
  }
  work_done_ += triangles + objects.size();
  scene_ = new_scene(triangles);
  std::vector<Bounds> quadric_boxes;
  for (size_t slot = 0; slot < objects.size();) {
    const ObjectGeometry& object = shapes.objects[objects[slot]];
    const std::span<const uint32_t> rest = std::span(objects).subspan(slot);
    size_t count = 1;
    switch (kind_of(objects[slot])) {
      case Kind::kQuadric:
        quadric_boxes.push_back(shapes.quadrics[object.quadric].bounds);
        break;
      case Kind::kMesh:
        attach(scene(), new_mesh(shapes.meshes[object.mesh]), slot, object.visibility);
        break;
      case Kind::kMovingInstance:
        attach(scene(), new_moving_instance(object, trees[object.mesh]), slot, object.visibility);
        break;
      case Kind::kInstance:
        count = std::ranges::upper_bound(rest, group_of(objects[slot]), {}, group_of) - rest.begin();
        attach(scene(), new_instances(shapes, rest.first(count), trees), slot, object.visibility);
        break;
    }
    slot += count;
  }
  if (!quadric_boxes.empty()) attach(scene(), new_quadrics(device_.get(), quadric_boxes), 0, ~0u);
  commit(scene());
}

Layer::ScenePointer Layer::new_scene(size_t triangles) const {
  ScenePointer scene(rtcNewScene(device_.get()), rtcReleaseScene);
  // Robust mode is watertight: no ray slips between two triangles.
  rtcSetSceneFlags(scene.get(),
                   RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS |
                       (triangles > kMostTrianglesCopied ? RTC_SCENE_FLAG_COMPACT : RTC_SCENE_FLAG_NONE));
  return scene;
}

void Layer::commit(RTCScene scene) const {
  rtcCommitScene(scene);
  if (const RTCError error = rtcGetDeviceError(device_.get()); error != RTC_ERROR_NONE)
    throw Error("cannot build the ray-tracing hierarchy: {}", rtcGetErrorString(error));
}

RTCGeometry Layer::new_mesh(const MeshBuffers& mesh) const {
  RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetGeometryTimeStepCount(geometry, mesh.position_spans + 1);
  for (uint32_t step = 0; step <= mesh.position_spans; ++step) {
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, step, RTC_FORMAT_FLOAT3, mesh.positions,
                               step * mesh.position_count * mesh.position_stride, mesh.position_stride,
                               mesh.position_count);
  }
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.triangles, 0,
                             mesh.triangle_stride, mesh.triangle_count);
  return geometry;
}

// By mesh; null for those that `instances` do not use.
std::vector<RTCScene> Layer::find_trees(const Shapes& shapes, std::span<const uint32_t> instances,
                                        std::span<const Layer* const> earlier) {
  std::vector<RTCScene> trees(shapes.meshes.size());
  std::vector<uint32_t> missing;
  for (const uint32_t index : instances) {
    const uint32_t used = shapes.objects[index].mesh;
    if (trees[used] != nullptr) continue;
    const MeshBuffers& mesh = shapes.meshes[used];
    ScenePointer& tree = trees_[mesh.serial];
    for (const Layer* layer : earlier) {
      if (const auto known = layer->trees_.find(mesh.serial); known != layer->trees_.end())
        tree = known->second;
    }
    if (!tree) {
      tree = new_scene(mesh.triangle_count);
      missing.push_back(used);
      work_done_ += mesh.triangle_count;
    }
    trees[used] = tree.get();
  }
  tbb::parallel_for(size_t{0}, missing.size(), [&](size_t i) {
    // A thread that waits within one build must not take up another.
    tbb::this_task_arena::isolate([&] {
      attach(trees[missing[i]], new_mesh(shapes.meshes[missing[i]]), 0, ~0u);
      commit(trees[missing[i]]);
    });
  });
  return trees;
}

RTCGeometry Layer::new_moving_instance(const ObjectGeometry& object, RTCScene tree) const {
  RTCGeometry instance = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
  rtcSetGeometryInstancedScene(instance, tree);
  rtcSetGeometryTimeStepCount(instance, object.pose_spans + 1);
  for (uint32_t step = 0; step <= object.pose_spans; ++step)
    rtcSetGeometryTransform(instance, step, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, object.poses + step);
  return instance;
}

// An array costs 52 bytes an instance, where single ones cost several hundred and an allocation each.
RTCGeometry Layer::new_instances(const Shapes& shapes, std::span<const uint32_t> objects,
                                 std::span<const RTCScene> trees) const {
  RTCGeometry array = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE_ARRAY);
  auto* transforms = static_cast<Affine<float>*>(
      rtcSetNewGeometryBuffer(array, RTC_BUFFER_TYPE_TRANSFORM, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR,
                              sizeof(Affine<float>), objects.size()));
  auto* indices = static_cast<uint32_t*>(rtcSetNewGeometryBuffer(
      array, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT, sizeof(uint32_t), objects.size()));
  if (transforms == nullptr || indices == nullptr) {
    rtcReleaseGeometry(array);
    throw Error("cannot build the ray-tracing hierarchy: {}",
                rtcGetErrorString(rtcGetDeviceError(device_.get())));
  }
  std::vector<RTCScene> used;
  std::vector<uint32_t> places(trees.size(), kNone);
  for (size_t i = 0; i < objects.size(); ++i) {
    const ObjectGeometry& object = shapes.objects[objects[i]];
    if (places[object.mesh] == kNone) {
      places[object.mesh] = static_cast<uint32_t>(used.size());
      used.push_back(trees[object.mesh]);
    }
    transforms[i] = object.poses != nullptr ? *object.poses : as<float>(kIdentity);
    indices[i] = places[object.mesh];
  }
  rtcSetGeometryInstancedScenes(array, used.data(), used.size());
  return array;
}

}  // namespace lambent::rays
