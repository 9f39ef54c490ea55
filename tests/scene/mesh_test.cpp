#include <gtest/gtest.h>

#include "support/meshes.h"

namespace lambent {
namespace {

TEST(BuiltInMeshes, TheRectangleIsTwoTrianglesFacingZ) {
  const Mesh& mesh = rectangle_mesh();
  ASSERT_EQ(mesh.triangles.size(), 2);
  for (const auto& triangle : mesh.triangles)
    EXPECT_EQ(testing::vector_area(mesh, triangle), (Vec3f{0, 0, 2}));
  for (size_t i = 0; i < mesh.positions.size(); ++i) {
    EXPECT_EQ(mesh.positions[i], (Vec3f{mesh.uvs.at(i).x * 2 - 1, mesh.uvs.at(i).y * 2 - 1, 0}));
  }
}

TEST(BuiltInMeshes, TheCubeIsClosedAndFacesOut) {
  const Mesh& mesh = cube_mesh();
  Vec3f sum{0, 0, 0};
  for (const auto& triangle : mesh.triangles) {
    sum += testing::vector_area(mesh, triangle);
    EXPECT_EQ(dot(testing::vector_area(mesh, triangle), mesh.positions[triangle[0]]), 2);
  }
  EXPECT_EQ(sum, (Vec3f{0, 0, 0}));
  EXPECT_EQ(testing::area(mesh), 24);
}

TEST(SmoothNormals, DependOnAnglesNotOnTriangulationOrScale) {
  for (const float scale : {1e-15f, 1.f, 1e15f}) {
    // A box's corner, with one side in two triangles, and a triangle that has no area.
    Mesh mesh;
    mesh.positions = {{0, 0, 0}, {1, 0, 0}, {0, 5, 0}, {0, 0, 2}, {1, 1, 0}, {9, 9, 9}};
    for (Vec3f& position : mesh.positions) position *= scale;
    mesh.triangles = {{0, 1, 4}, {0, 4, 2}, {0, 2, 3}, {0, 3, 1}, {0, 5, 5}};
    compute_smooth_normals(mesh);
    EXPECT_LT(length(mesh.normals[0] - normalize(Vec3f{1, 1, 1})), 1e-6) << scale;
    EXPECT_EQ(mesh.normals[5], (Vec3f{0, 0, 0}));
  }
}

}  // namespace
}  // namespace lambent
