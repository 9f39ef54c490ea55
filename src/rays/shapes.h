#pragma once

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
  uint32_t position_spans = 0;  // An instance's positions may come so many times again; see math/poses.h.
  uint64_t serial = 0;          // The same in a later hierarchy only if the rows are, and lie where they did.

  Vec3f position(size_t index) const { return row<Vec3f>(positions, position_stride * index); }
  std::array<Vec3f, 3> corners(size_t triangle) const {
    const auto [a, b, c] = row<std::array<uint32_t, 3>>(triangles, triangle_stride * triangle);
    return {position(a), position(b), position(c)};
  }

 private:
  template <class Row>
  static Row row(const void* rows, size_t offset) {
    Row read;
    std::memcpy(&read, static_cast<const char*>(rows) + offset, sizeof read);
    return read;
  }
};

struct ObjectGeometry {
  uint32_t mesh;  // kNone for a quadric.
  uint32_t visibility;
  // Makes it an instance; null if the mesh is in world space. A quadric has them only if it lies in its own.
  const Affine<float>* poses = nullptr;
  uint32_t pose_spans = 0;
  // 1 culls the triangles that a ray sees winding clockwise in the mesh's own space, -1 the others, 0 none.
  float culled_side = 0;
  uint32_t quadric = kNone;
};

// All that rays can meet. What it points to must outlive the hierarchy.
struct Shapes {
  std::vector<MeshBuffers> meshes;
  std::vector<ObjectGeometry> objects;
  std::span<const Quadric> quadrics;

  std::array<Vec3f, 3> corners(uint32_t object, uint32_t triangle) const {
    return meshes[objects[object].mesh].corners(triangle);
  }
};

inline bool has_area(const std::array<Vec3f, 3>& corners) {
  const Vec3d first = as<double>(corners[0]);
  const double square = length_squared(cross(as<double>(corners[1]) - first, as<double>(corners[2]) - first));
  return square > 0 && std::isfinite(square);
}

}  // namespace lambent::rays
