#include <gmock/gmock.h>

#include "scene/names.h"
#include "scene/placements.h"

namespace lambent {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

uint32_t add(Scene& scene, Shape shape, std::optional<uint32_t> parent = {},
             const Transform& transform = kIdentity) {
  Object& object = scene.objects.emplace_back();
  object.shape = shape;
  object.parent = parent;
  object.transform = transform;
  return static_cast<uint32_t>(scene.objects.size() - 1);
}

// Each level is a hidden group with two instances of the level below; one more instance shows the last.
Scene doubling(Shape leaf, int levels) {
  Scene scene;
  uint32_t below = add(scene, leaf);
  for (int level = 0; level < levels; ++level) {
    scene.objects[below].hidden = true;
    const uint32_t group = add(scene, Shape::kGroup);
    for (int copy = 0; copy < 2; ++copy) scene.objects[add(scene, Shape::kInstance, group)].prototype = below;
    below = group;
  }
  return scene;
}

TEST(Placements, AnInstanceActsOnItsPrototypeButNotOnThePrototypesParents) {
  Scene scene;
  const uint32_t shelf = add(scene, Shape::kGroup, {}, translation({0, 100, 0}));
  const uint32_t ball = add(scene, Shape::kSphere, shelf, translation({1, 0, 0}));
  scene.objects[add(scene, Shape::kInstance, {}, scaling({3, 3, 3}))].prototype = ball;
  const std::vector<Placement> all = placements(scene);
  ASSERT_EQ(all.size(), 2u);
  EXPECT_TRUE(all[0].transform.origin == Vec3d({1, 100, 0}));
  EXPECT_TRUE(all[1].transform.origin == Vec3d({3, 0, 0}));
  EXPECT_EQ(all[1].object, ball);
}

TEST(Placements, TheOutermostGroupsMaterialWinsButAShapesStaysItsOwn) {
  Scene scene;
  const uint32_t table = add(scene, Shape::kCube);
  add(scene, Shape::kSphere, table);
  const uint32_t outer = add(scene, Shape::kGroup);
  const uint32_t inner = add(scene, Shape::kGroup, outer);
  const uint32_t disc = add(scene, Shape::kDisc, inner);
  for (const uint32_t index : {table, outer, inner, disc}) scene.objects[index].material = index;
  const std::vector<Placement> all = placements(scene);
  ASSERT_EQ(all.size(), 3u);
  EXPECT_EQ(all[0].material, table);
  EXPECT_EQ(all[1].material, std::nullopt);
  EXPECT_EQ(all[2].material, outer);
}

TEST(Placements, HiddenPrototypesShowOnlyThroughTheirInstances) {
  EXPECT_EQ(placements(doubling(Shape::kSphere, 5)).size(), 32u);
  EXPECT_EQ(count_placements(doubling(Shape::kSphere, 26)), 1u << 26);
}

TEST(Placements, AnExplosionIsRefusedAndAnEmptyOneCostsNothing) {
  for (const int levels : {27, 64, 2000}) {
    EXPECT_THAT([&] { placements(doubling(Shape::kSphere, levels)); },
                ThrowsMessage<Error>(HasSubstr("100 million")));
  }
  EXPECT_TRUE(placements(doubling(Shape::kGroup, 2000)).empty());
}

TEST(Placements, AVeryDeepChainNeedsNoStack) {
  Scene scene;
  uint32_t last = add(scene, Shape::kGroup);
  for (int i = 0; i < 200'000; ++i) last = add(scene, Shape::kGroup, last, translation({1, 0, 0}));
  add(scene, Shape::kSphere, last);
  EXPECT_EQ(placements(scene).at(0).transform.origin.x, 200'000);
}

TEST(Placements, CyclesAreRefused) {
  Scene parents;
  add(parents, Shape::kGroup, 1);
  add(parents, Shape::kSphere, 0);
  EXPECT_THAT([&] { placements(parents); }, ThrowsMessage<Error>(HasSubstr("contains itself")));
  Scene instance;
  instance.objects[add(instance, Shape::kInstance, add(instance, Shape::kGroup))].prototype = 0;
  EXPECT_THAT([&] { placements(instance); }, ThrowsMessage<Error>(HasSubstr("contains itself")));
}

TEST(WorldBounds, AreTightAroundATurnedSphereAndFlatAroundADisc) {
  Scene scene;
  EXPECT_TRUE(world_bounds(scene).empty());
  add(scene, Shape::kSphere, {}, translation({5, 0, 0}) * rotation({1, 2, 3}, 40) * scaling({2, 2, 2}));
  EXPECT_LT(length(world_bounds(scene).lower - Vec3f{3, -2, -2}), 1e-6);
  scene.objects[0].shape = Shape::kDisc;
  scene.objects[0].transform = kIdentity;
  EXPECT_TRUE(world_bounds(scene).size() == Vec3f({2, 2, 0}));
}

TEST(Wildcards, MatchWholeNames) {
  EXPECT_TRUE(matches_wildcard("*Wall*", "LeftWall"));
  EXPECT_TRUE(matches_wildcard("*", ""));
  EXPECT_TRUE(matches_wildcard("a*b*c", "abbcbc"));
  EXPECT_TRUE(matches_wildcard("caf?", "café"));
  EXPECT_FALSE(matches_wildcard("Wall*", "LeftWall"));
  EXPECT_FALSE(matches_wildcard("a?", "a"));
  EXPECT_FALSE(matches_wildcard("*a*a*a*a*a*a*a*a*a*a*b", std::string(1000, 'a')));
}

}  // namespace
}  // namespace lambent
