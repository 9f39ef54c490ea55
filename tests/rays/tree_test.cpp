// The broad tree's builder and its refitting, against brute force. tests/geometry has the rays.

#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <random>

#include "rays/broad_scene.h"
#include "rays/refit.h"
#include "rays/strands.h"

namespace lambent::rays {
namespace {

using Corners = std::array<Vec3f, 3>;

bool holds(const Bounds& box, const Vec3d& point) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
    return box.lower[axis] <= point[axis] && point[axis] <= box.upper[axis];
  });
}

class Soup : public ::testing::Test {
 protected:
  Vec3f vector() { return {normal_(random_), normal_(random_), normal_(random_)}; }

  // An object of triangles with one side of about `length`, and the others of 0.02.
  void add(size_t count, float length, const Vec3f& centre = {}) {
    for (Corners& corners : objects_.emplace_back(count)) {
      const Vec3f at = centre + vector();
      corners = {at, at + vector() * length, at + vector() * 0.02f};
    }
  }

  // An object of ribbons, each a pair of slivers.
  void add_strands(size_t count) {
    std::vector<Corners>& object = objects_.emplace_back();
    for (size_t i = 0; i < count; ++i) {
      const Vec3f root = vector(), tip = root + normalize(vector()), across = vector() * 0.01f;
      object.insert(object.end(), {{root, tip, tip + across}, {root, tip + across, root + across}});
    }
  }

  Shapes shapes() {
    for (const std::vector<Corners>& object : objects_) {
      while (indices_.size() < 3 * object.size()) indices_.push_back(static_cast<uint32_t>(indices_.size()));
    }
    Shapes all;
    for (const std::vector<Corners>& object : objects_) {
      all.objects.push_back({static_cast<uint32_t>(all.meshes.size()), 1});
      all.meshes.push_back({object.data(), sizeof(Vec3f), 3 * object.size(), indices_.data(),
                            3 * sizeof(uint32_t), object.size()});
    }
    return all;
  }

  // Each corner of each triangle, and a point within, must lead through boxes to a leaf that has the
  // triangle.
  void expect_all_found(const BroadTree& tree) {
    size_t lost = 0;
    for (uint32_t object = 0; object < objects_.size(); ++object) {
      for (uint32_t i = 0; i < objects_[object].size(); ++i) {
        const Corners& corners = objects_[object][i];
        const Vec3d a = as<double>(corners[0]), b = as<double>(corners[1]), c = as<double>(corners[2]);
        const Vec3d weights = as<double>(abs(vector()));
        const Vec3d within =
            a + ((b - a) * weights.x + (c - a) * weights.y) / (weights.x + weights.y + weights.z);
        for (const Vec3d& point : {a, b, c, within})
          lost += leads_to(tree, tree.root, point, {object, i}) ? 0 : 1;
      }
    }
    EXPECT_EQ(lost, 0);
  }

  std::vector<std::vector<Corners>> objects_;

 private:
  bool leads_to(const BroadTree& tree, uint32_t child, const Vec3d& point,
                const BroadTriangle& wanted) const {
    for (uint32_t i = 0; i < kBreadth; ++i) {
      if ((child & kBroadSheafBit) != 0) {
        const BroadSheaf& sheaf = tree.sheaves[child ^ kBroadSheafBit];
        const Vec3d from{sheaf.x[0][i], sheaf.y[0][i], sheaf.z[0][i]};
        const Vec3d axis = Vec3d{sheaf.x[1][i], sheaf.y[1][i], sheaf.z[1][i]} - from;
        const Vec3d nearest = from + axis * std::clamp(dot(point - from, axis) / dot(axis, axis), 0., 1.);
        if (length(point - nearest) <= sheaf.radii[i] && leads_to(tree, sheaf.children[i], point, wanted))
          return true;
        continue;
      }
      if (child < kBroadLeafBit) {
        if (holds(tree.nodes[child].box(i), point) &&
            leads_to(tree, tree.nodes[child].children[i], point, wanted))
          return true;
        continue;
      }
      const BroadLeaf& leaf = tree.leaves[child ^ kBroadLeafBit];
      const BroadTriangle& name = tree.triangles[leaf.tags[i] >> kBroadIndexShift];
      if (name.object != wanted.object || name.index != wanted.index) continue;
      Corners stored;
      for (int k = 0; k < 9; ++k) stored[k % 3][k / 3] = leaf.corners[k / 3][k % 3][i];
      return stored == objects_[name.object][name.index];
    }
    return false;
  }

  std::vector<uint32_t> indices_;
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed)
  std::normal_distribution<float> normal_;
};

TEST_F(Soup, NoPartOfATriangleIsLostWithOrWithoutSplits) {
  add(9000, 0.02f);
  add(1000, 2);
  add(300, 1, {1e4f, 0, 0});
  const BroadTree plain = build_broad_tree(shapes(), false), split = build_broad_tree(shapes(), true);
  expect_all_found(plain);
  expect_all_found(split);
  EXPECT_GT(split.leaves.size(), plain.leaves.size() * 11 / 10) << "the slivers are cut";
}

TEST_F(Soup, TrianglesMayLieInOnePlaceOrAtEveryScale) {
  add(1, 1);
  objects_[0].resize(500, Corners(objects_[0][0]));
  for (int exponent = -120; exponent <= 127; ++exponent) {
    const float size = std::ldexp(1.f, exponent);
    objects_[0].push_back({Vec3f{size, 0, 0}, {0, size, 0}, {0, 0, -size}});
  }
  for (const bool splits : {false, true}) expect_all_found(build_broad_tree(shapes(), splits));
}

TEST_F(Soup, StrandsLieInCapsulesAlsoOnceRefitted) {
  add_strands(7000);
  add(9000, 0.3f);
  std::ranges::copy_n(objects_[1].begin(), 100, objects_[0].begin() + 500);
  const BroadTree tree = build_broad_tree(shapes(), false);
  EXPECT_FALSE(tree.sheaves.empty());
  expect_all_found(tree);
  for (Corners& corners : objects_[0]) corners[0].y += 0.05f;
  const std::optional<BroadTree> fitted = refitted(tree, shapes(), {true, false});
  if (!fitted) FAIL() << "they have hardly moved";
  expect_all_found(*fitted);
}

TEST_F(Soup, AStrayVertexHidesNoOtherPartOfAStrand) {
  add_strands(5000);
  objects_[0][100][1].x = 1e30f;
  const std::span<const Corners> step = std::span(objects_[0]).subspan(100, 4);
  const Capsule capsule = capsule_around(step);
  EXPECT_LT(length(step[3][0] - capsule.from), capsule.radius);
  EXPECT_TRUE(std::isfinite(square(capsule.radius) + length_squared(capsule.to - capsule.from)));
}

TEST_F(Soup, LoneSliversAndTheSliversAtASpheresPolesAreNoStrands) {
  add(9000, 0.3f);
  const auto at = [](int around, int down) {
    const float turn = to_float(around) * kPi / 64, slope = to_float(down) * kPi / 64;
    return Vec3f{std::sin(slope) * std::cos(turn), std::cos(slope), std::sin(slope) * std::sin(turn)};
  };
  std::vector<Corners>& sphere = objects_.emplace_back();
  for (int around = 0; around < 128; ++around) {
    for (int down = 0; down < 64; ++down) {
      sphere.push_back({at(around, down), at(around + 1, down), at(around + 1, down + 1)});
      sphere.push_back({at(around, down), at(around + 1, down + 1), at(around, down + 1)});
    }
  }
  const Shapes all = shapes();
  for (const MeshBuffers& mesh : all.meshes) EXPECT_FALSE(is_of_strands(mesh));
}

TEST_F(Soup, TheTreeIsTheSameOnAnyNumberOfThreads) {
  add(30'000, 0.3f);
  const auto built_by = [&](int threads) {
    return tbb::task_arena(threads).execute([&] { return build_broad_tree(shapes(), true); });
  };
  const BroadTree one = built_by(1), many = built_by(tbb::task_arena::automatic);
  EXPECT_TRUE(std::ranges::equal(one.nodes, many.nodes, {}, &BroadNode::planes, &BroadNode::planes));
  EXPECT_TRUE(std::ranges::equal(one.leaves, many.leaves, {}, &BroadLeaf::tags, &BroadLeaf::tags));
}

TEST_F(Soup, IsRefittedUntilItsBoxesHaveGrownLoose) {
  add(3000, 0.02f);
  add(3000, 0.02f, {2, 0, 0});
  std::optional<BroadTree> tree = build_broad_tree(shapes(), false);
  int steps = 0;
  for (; tree && steps < 100; ++steps) {
    if (steps < 3) expect_all_found(*tree);
    for (Corners& corners : objects_[1]) {
      for (Vec3f& corner : corners) corner.y += 0.02f;
    }
    tree = refitted(*tree, shapes(), {false, true});
  }
  EXPECT_GT(steps, 3);
  EXPECT_LT(steps, 100);
}

TEST_F(Soup, IsNotRefittedWhenATriangleGainsOrLosesItsArea) {
  add(100, 0.02f);
  const BroadTree whole = build_broad_tree(shapes(), false);
  Corners& corners = objects_[0][50];
  const Vec3f corner = std::exchange(corners[2], corners[1]);
  const BroadTree lacking = build_broad_tree(shapes(), false);
  EXPECT_FALSE(refitted(whole, shapes(), {true}));
  EXPECT_TRUE(refitted(lacking, shapes(), {true}));
  corners[2] = corner;
  EXPECT_FALSE(refitted(lacking, shapes(), {true}));
}

}  // namespace
}  // namespace lambent::rays
