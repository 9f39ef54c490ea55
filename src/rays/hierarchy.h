#pragma once

#include <embree4/rtcore.h>

#include <memory>
#include <span>
#include <vector>

#include "math/quadric.h"

namespace lambent::rays {

// Rows that start with three floats, and rows that start with three indices. Both must outlive the
// hierarchy, and be readable for 16 bytes from the start of the last row.
struct MeshBuffers {
  const void* positions;
  size_t position_stride, position_count;
  const void* triangles;
  size_t triangle_stride, triangle_count;
};

struct ObjectGeometry {
  uint32_t mesh;                   // kNone for a quadric.
  const Affine<float>* transform;  // Makes it an instance; null if the mesh is in world space.
  uint32_t visibility;
};

// What a query needs of a hierarchy; see rays/query.h.
struct HierarchyView {
  RTCScene scene;
  const Quadric* quadrics;
  const uint32_t* quadric_visibilities;
};

// Embree's bounding volume hierarchy over a set of objects. Hits name an object by its index.
class Hierarchy {
 public:
  // Builds on the calling thread's TBB arena. Throws Error. `quadrics` must outlive it.
  Hierarchy(std::span<const MeshBuffers> meshes, std::span<const ObjectGeometry> objects,
            std::span<const Quadric> quadrics);

  HierarchyView view() const { return {scene_.get(), quadrics_.data(), quadric_visibilities_.data()}; }

 private:
  using ScenePointer = std::unique_ptr<RTCSceneTy, void (*)(RTCScene)>;

  ScenePointer new_scene(size_t triangles) const;
  RTCGeometry new_mesh(const MeshBuffers& mesh) const;
  RTCGeometry new_quadrics() const;
  void commit(RTCScene scene) const;

  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_;
  ScenePointer scene_;
  std::span<const Quadric> quadrics_;
  std::vector<uint32_t> quadric_visibilities_;
};

}  // namespace lambent::rays
