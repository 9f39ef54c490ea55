#pragma once

#include <embree4/rtcore.h>

#include <memory>
#include <unordered_map>

#include "rays/shapes.h"

namespace lambent::rays {

using Device = std::shared_ptr<RTCDeviceTy>;

// Throws Error.
Device new_device();

// One of Embree's scenes over some of the objects. It never changes, so hierarchies can share it.
//
// Each object has a slot, which a hit gives as its geometry or, on an instance, as the sum of its instance
// and instance primitive. The quadrics have the first slots.
class Layer {
 public:
  // With `keeps_meshes_apart`, each mesh but the smallest gets a tree of its own, as an instanced one always
  // does. Those that one of `earlier` has are not built again. Sorts `objects` by slot. Throws Error.
  Layer(Device device, const Shapes& shapes, std::vector<uint32_t>& objects, bool keeps_meshes_apart,
        std::span<const Layer* const> earlier);

  RTCScene scene() const { return scene_.get(); }
  // The triangles, instances and quadrics that it built over.
  size_t work_done() const { return work_done_; }

 private:
  using ScenePointer = std::shared_ptr<RTCSceneTy>;

  ScenePointer new_scene(size_t triangles) const;
  void commit(RTCScene scene) const;
  RTCGeometry new_mesh(const MeshBuffers& mesh) const;
  std::vector<RTCScene> find_trees(const Shapes& shapes, std::span<const uint32_t> instances,
                                   std::span<const Layer* const> earlier);
  RTCGeometry new_moving_instance(const ObjectGeometry& object, RTCScene tree) const;
  RTCGeometry new_instances(const Shapes& shapes, std::span<const uint32_t> objects,
                            std::span<const RTCScene> trees) const;

  Device device_;
  std::unordered_map<uint64_t, ScenePointer> trees_;  // By their meshes' serials.
  ScenePointer scene_;
  size_t work_done_ = 0;
};

}  // namespace lambent::rays
