#include "formats/polygon.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "math/transform.h"
#include "support/meshes.h"

namespace lambent {
namespace {

std::mt19937 seeded(uint32_t seed) { return std::mt19937(seed); }

Mesh cut(std::vector<Vec3f> corners) {
  Mesh mesh;
  mesh.positions = std::move(corners);
  triangulate(mesh.positions, {}, mesh.triangles);
  EXPECT_EQ(mesh.triangles.size(), mesh.positions.size() - 2);
  return mesh;
}

std::vector<Vec3f> star(size_t count, std::mt19937& random) {
  std::vector<Vec3f> corners;
  for (size_t i = 0; i < count; ++i) {
    const double angle = radians(360) * static_cast<double>(i) / static_cast<double>(count);
    const double radius = std::uniform_real_distribution(0.1, 1.0)(random);
    corners.push_back(as<float>(Vec3d{std::cos(angle), std::sin(angle), 0} * radius));
  }
  return corners;
}

// Signed areas always add up to the polygon's, so equal unsigned ones mean no overlap and no overhang.
TEST(Polygon, AnyStarInAnyPlaneIsCoveredExactly) {
  std::mt19937 random = seeded(1);
  std::normal_distribution<double> normal;
  for (size_t trial = 0; trial < 300; ++trial) {
    std::vector<Vec3f> corners = star(4 + trial % 40, random);
    const Transform tilt = rotation({normal(random), normal(random), normal(random)}, 180 * normal(random));
    float expected = 0;
    for (size_t i = 0; i < corners.size(); ++i)
      expected += cross(corners[i], corners[(i + 1) % corners.size()]).z / 2;
    for (Vec3f& corner : corners) corner = as<float>(tilt.point(as<double>(corner)));
    EXPECT_NEAR(testing::area(cut(corners)), expected, 1e-5) << trial;
  }
}

TEST(Polygon, AHoleJoinedToTheOutlineStaysOpenWhereverTheListStarts) {
  std::vector<Vec3f> corners{{0, 0, 0}, {1.5f, 0, 0}, {3, 0, 0}, {3, 3, 0}, {3, 3, 0}, {0, 3, 0},
                             {0, 0, 0}, {1, 1, 0},    {1, 2, 0}, {2, 2, 0}, {2, 1, 0}, {1, 1, 0}};
  for (size_t start = 0; start < corners.size(); ++start) {
    EXPECT_EQ(testing::area(cut(corners)), 8) << start;
    std::ranges::rotate(corners, corners.begin() + 1);
  }
}

TEST(Polygon, ATangleStillGivesTriangles) {
  std::mt19937 random = seeded(2);
  std::vector<Vec3f> corners = star(50, random);
  std::ranges::shuffle(corners, random);
  EXPECT_GT(testing::area(cut(corners)), 0);
}

TEST(Polygon, AConcaveOnePastTheLimitIsRefused) {
  std::mt19937 random = seeded(3);
  EXPECT_THROW(cut(star(kMostConcaveCorners + 1, random)), Error);
}

}  // namespace
}  // namespace lambent
