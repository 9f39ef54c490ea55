#include "scene/mesh.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include "math/transform.h"

namespace lambent {
namespace {

// The square from -1 to 1 along `u` and `v` about `centre`, facing their cross product.
void add_square(Mesh& mesh, const Vec3f& centre, const Vec3f& u, const Vec3f& v) {
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  for (const Vec2f& uv : {Vec2f{0, 0}, Vec2f{1, 0}, Vec2f{1, 1}, Vec2f{0, 1}}) {
    mesh.positions.push_back(centre + u * (2 * uv.x - 1) + v * (2 * uv.y - 1));
    mesh.uvs.push_back(uv);
  }
  mesh.triangles.push_back({first, first + 1, first + 2});
  mesh.triangles.push_back({first, first + 2, first + 3});
  mesh.face_sizes.push_back(4);
}

}  // namespace

void repair_attributes(Mesh& mesh, const Location& where, Warnings& warnings) {
  for (Mesh::Attribute& attribute : mesh.attributes) {
    size_t repaired = 0;
    for (Vec3f& value : attribute.values) {
      if (is_finite(value)) continue;
      value = {0, 0, 0};
      ++repaired;
    }
    if (repaired > 0)
      warnings.add(where, "values of the attribute '{}' that are not finite are read as 0", attribute.name);
  }
}

void compute_smooth_normals(Mesh& mesh, NormalWeighting weighting) {
  std::vector<Vec3d> sums(mesh.positions.size());
  for (const auto& triangle : mesh.triangles) {
    // In double precision, since squared areas leave the range of a float at ordinary scales.
    std::array<Vec3d, 3> edges{};
    for (size_t i = 0; i < 3; ++i) {
      edges[i] = as<double>(mesh.positions[triangle[(i + 1) % 3]]) - as<double>(mesh.positions[triangle[i]]);
    }
    const Vec3d normal = cross(edges[0], edges[1]);
    const double twice_area = length(normal);
    if (!(twice_area > 0)) continue;
    for (size_t i = 0; i < 3; ++i) {
      const double angle = atan2(twice_area, -dot(edges[i], edges[(i + 2) % 3]));
      const double weight = weighting == NormalWeighting::kAngle  ? angle
                            : weighting == NormalWeighting::kArea ? twice_area
                                                                  : 1;
      sums[triangle[i]] += normal * (weight / twice_area);
    }
  }
  mesh.normals.clear();
  for (const Vec3d& sum : sums) mesh.normals.push_back(length(sum) > 0 ? as<float>(normalize(sum)) : Vec3f{});
}

Bounds bounds_of(const Mesh& mesh) {
  return tbb::parallel_reduce(
      tbb::blocked_range<size_t>(0, mesh.positions.size(), 1 << 15), Bounds{},
      [&](const tbb::blocked_range<size_t>& range, Bounds box) {
        for (size_t i = range.begin(); i < range.end(); ++i) box.grow(mesh.positions[i]);
        return box;
      },
      [](Bounds a, const Bounds& b) {
        a.grow(b);
        return a;
      });
}

const Mesh& rectangle_mesh() {
  static const Mesh rectangle = [] {
    Mesh mesh;
    add_square(mesh, {0, 0, 0}, {1, 0, 0}, {0, 1, 0});
    return mesh;
  }();
  return rectangle;
}

const Mesh& cube_mesh() {
  // Textures stand upright on the four sides, and join the front face's on the top and the bottom.
  static const Mesh cube = [] {
    Mesh mesh;
    for (const Vec3f& side : {Vec3f{0, 0, 1}, Vec3f{1, 0, 0}, Vec3f{0, 0, -1}, Vec3f{-1, 0, 0}}) {
      add_square(mesh, side, cross({0, 1, 0}, side), {0, 1, 0});
    }
    for (const Vec3f& cap : {Vec3f{0, 1, 0}, Vec3f{0, -1, 0}}) {
      add_square(mesh, cap, {1, 0, 0}, cross(cap, {1, 0, 0}));
    }
    return mesh;
  }();
  return cube;
}

}  // namespace lambent
