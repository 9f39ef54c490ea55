#include <gmock/gmock.h>

#include "scene/names.h"
#include "scene/placements.h"

namespace lambent {
namespace {

using ::testing::ElementsAre;

class Identities : public ::testing::Test {
 protected:
  uint32_t add(const char* name, Shape shape, std::optional<uint32_t> parent = {},
               std::optional<uint32_t> prototype = {}) {
    Object& object = scene.objects.emplace_back();
    object.name = name;
    object.shape = shape;
    object.parent = parent;
    object.prototype = prototype;
    return static_cast<uint32_t>(scene.objects.size() - 1);
  }

  std::vector<Identity> all() const {
    const std::vector<Placement> placed = placements(scene);
    std::vector<Identity> found;
    for_each_identity(scene, [&](size_t index, const Identity& identity) {
      EXPECT_EQ(index, found.size());
      EXPECT_THAT(identity.objects, ::testing::Contains(placed.at(index).object));
      found.push_back(identity);
    });
    EXPECT_EQ(found.size(), placed.size());
    return found;
  }

  Scene scene;
};

TEST_F(Identities, NamesTellCopiesAndNamesakesApart) {
  const uint32_t chair = add("chair", Shape::kGroup);
  add("leg", Shape::kCube, chair);
  add("leg", Shape::kCube, chair);
  add("tag", Shape::kDisc, add("spare", Shape::kInstance, {}, chair));
  add("leg#2", Shape::kCube);
  add("spare|leg", Shape::kCube);
  add("", Shape::kSphere);
  EXPECT_THAT(names_of(all()),
              ElementsAre("leg", "leg#3", "spare|leg", "spare|leg#3", "tag", "leg#2", "spare/leg", "object"));
  EXPECT_EQ(all()[0].asset, "chair");
  EXPECT_EQ(all()[2].asset, "spare");
  EXPECT_EQ(all()[7].asset, "object");
}

TEST_F(Identities, TraitsComeDownFromGroupsAndInstancesButNotFromShapes) {
  const uint32_t room = add("room", Shape::kGroup);
  const uint32_t lamp = add("lamp", Shape::kSphere, room);
  const uint32_t cord = add("cord", Shape::kCube, lamp);
  scene.objects[room].traits = {{"set"}, Role::kHoldout, {.shadow = false}, true, true, "", {{cord}, {}},
                                true};
  scene.objects[lamp].traits = {
      {"hot"}, Role::kShadowCatcher, {.camera = false}, true, true, "warm", {{}, {room}}, false};
  const std::vector<Identity> found = all();
  const Traits expected{{"hot", "lamp", "room", "set"},
                        Role::kHoldout,
                        {.camera = false, .shadow = false},
                        true,
                        true,
                        "warm",
                        {{cord}, {}},
                        false};
  EXPECT_EQ(found.at(0).traits, expected);
  EXPECT_THAT(found.at(1).traits.labels, ElementsAre("cord", "lamp", "room", "set"));
  EXPECT_TRUE(found[1].traits.visibility.camera);
  EXPECT_THAT(found[1].objects, ElementsAre(room, lamp, cord));
}

}  // namespace
}  // namespace lambent
