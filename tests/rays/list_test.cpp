#include <gtest/gtest.h>

#include <random>

#include "rays/query.h"
#include "scene/mesh.h"

namespace lambent::rays {
namespace {

class Boxes : public ::testing::Test {
 protected:
  Vec3d vector() { return {normal_(random_), normal_(random_), normal_(random_)}; }

  // Turned, stretched and sheared.
  Mesh box_around(const Vec3d& centre) {
    const Transform place{Vec3d{1, 0, 0} + vector() * 0.3, Vec3d{0, 0.2, 0} + vector() * 0.05,
                          Vec3d{0, 0, 2} + vector() * 0.3, centre + vector()};
    Mesh mesh = cube_mesh();
    for (Vec3f& position : mesh.positions) position = as<float>(place.point(as<double>(position)));
    return mesh;
  }

  static Hierarchy hierarchy_of(std::vector<Mesh>& meshes, size_t longest_list) {
    std::vector<MeshBuffers> buffers;
    std::vector<ObjectGeometry> objects;
    for (Mesh& mesh : meshes) {
      // Embree reads past the last row.
      mesh.positions.reserve(mesh.positions.size() + 1);
      mesh.triangles.reserve(mesh.triangles.size() + 1);
      objects.push_back({static_cast<uint32_t>(buffers.size()), buffers.size() % 2 == 0 ? 1u : 3u});
      buffers.push_back({mesh.positions.data(), sizeof(Vec3f), mesh.positions.size(), mesh.triangles.data(),
                         sizeof mesh.triangles[0], mesh.triangles.size()});
    }
    return {{buffers, objects, {}}, longest_list, false};
  }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed)
  std::normal_distribution<double> normal_;
};

TEST_F(Boxes, GiveTheHitsOfTheirTrianglesFromInsideAndOut) {
  const Vec3d centre{7, -3, 20};
  std::vector<Mesh> meshes{rectangle_mesh()};
  for (Vec3f& position : meshes[0].positions) position += as<float>(centre);
  for (int i = 0; i < 20; ++i) meshes.push_back(box_around(centre));
  const Hierarchy embree = hierarchy_of(meshes, 0), list = hierarchy_of(meshes, 1000);
  ASSERT_EQ(list.view().layer_count, 0);
  EXPECT_EQ(list.view().list.box_count, 20);

  constexpr int kRays = 20'000;
  int hits = 0, others = 0;
  for (int i = 0; i < kRays; ++i) {
    const Ray<float> ray{as<float>(centre + vector() * 1.5), 3, as<float>(normalize(vector())), 0};
    const uint32_t visibility = 1 + i % 2;
    const Hit<float> expected = closest_hit<float>(embree.view(), ray, visibility, true);
    const Hit<float> hit = closest_hit<float>(list.view(), ray, visibility, true);
    EXPECT_EQ(unblocked<float>(list.view(), ray, visibility, true), hit.object == kNone);
    if (hit.object != expected.object || (hit.object != kNone && hit.triangle != expected.triangle)) {
      ++others;  // Rounding decides at an edge.
    } else if (hit.object != kNone) {
      ++hits;
      EXPECT_NEAR(hit.distance, expected.distance, 2e-3);
      EXPECT_NEAR(hit.u, expected.u, 2e-3);
      EXPECT_NEAR(hit.v, expected.v, 2e-3);
    }
  }
  EXPECT_GT(hits, kRays / 4);
  EXPECT_LE(others, 2);
}

TEST_F(Boxes, AreNotMadeOfTwelveTrianglesThatCloseNone) {
  std::vector<Mesh> meshes(3, box_around({0, 0, 0}));
  meshes[0].triangles[0] = meshes[0].triangles[1];  // A hole.
  meshes[1].triangles[0] = meshes[1].triangles[2];
  const Vec3f corner = meshes[2].positions[0];
  for (Vec3f& position : meshes[2].positions) {
    if (position == corner) position.y += 1e-4f;
  }
  const Hierarchy list = hierarchy_of(meshes, 1000);
  EXPECT_EQ(list.view().list.box_count, 0);
  EXPECT_EQ(list.view().list.triangle_count, 36);
}

}  // namespace
}  // namespace lambent::rays
