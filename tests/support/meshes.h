#pragma once

#include "scene/mesh.h"

namespace lambent::testing {

// Points out of the side from which the triangle winds anticlockwise.
inline Vec3f vector_area(const Mesh& mesh, const std::array<uint32_t, 3>& triangle) {
  const Vec3f first = mesh.positions.at(triangle[0]);
  return cross(mesh.positions.at(triangle[1]) - first, mesh.positions.at(triangle[2]) - first) / 2.f;
}

inline float area(const Mesh& mesh) {
  float sum = 0;
  for (const auto& triangle : mesh.triangles) sum += length(vector_area(mesh, triangle));
  return sum;
}

// All that a mesh holds, in a form that assertions can compare and print.
inline std::vector<std::vector<float>> numbers_of(const Mesh& mesh) {
  std::vector<std::vector<float>> rows;
  for (const auto* list : {&mesh.positions, &mesh.normals}) {
    for (const Vec3f& v : *list) rows.push_back({v.x, v.y, v.z});
  }
  for (const Vec2f& uv : mesh.uvs) rows.push_back({uv.x, uv.y});
  for (const auto& [a, b, c] : mesh.triangles) rows.push_back({to_float(a), to_float(b), to_float(c)});
  return rows;
}

}  // namespace lambent::testing
