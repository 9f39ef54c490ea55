#include <gmock/gmock.h>

#include <cmath>

#include "scene/scene.h"

namespace lambent {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

class Validate : public ::testing::Test {
 protected:
  Validate() {
    valid_.cameras.resize(1);
    valid_.lights.resize(1);
    valid_.materials.resize(2);
    valid_.objects.resize(1);
    valid_.objects[0].name = "floor";
    valid_.objects[0].location = {"room.toml", 7};
    valid_.objects[0].shape = Shape::kRectangle;
  }

  void expect_refused(const char* message, void (*spoil)(Scene&)) const {
    Scene scene = valid_;
    spoil(scene);
    EXPECT_THAT([&] { validate(scene); }, ThrowsMessage<Error>(HasSubstr(message)));
  }

  Scene valid_;
};

void give_mesh(Scene& scene, const Mesh& mesh) {
  scene.objects[0].shape = Shape::kMesh;
  scene.objects[0].mesh = std::make_shared<Mesh>(mesh);
}

TEST_F(Validate, AcceptsAnEmptySceneAndAFlattenedObject) {
  EXPECT_NO_THROW(validate(Scene{}));
  valid_.objects[0].transform = scaling({1, 0, 1});
  EXPECT_NO_THROW(validate(valid_));
}

TEST_F(Validate, RefusesSettings) {
  expect_refused("render.max_depth", [](Scene& s) { s.settings.render.max_depth = 2000; });
  expect_refused("never end", [](Scene& s) { s.settings.render.spp = 0; });
  expect_refused("outside the image", [](Scene& s) { s.settings.film.crop = {0, 0, 10, 721}; });
  expect_refused("no camera '2'", [](Scene& s) { s.settings.render.camera = "2"; });
}

TEST_F(Validate, RefusesCamerasAndLights) {
  expect_refused("camera 1: its transform is singular",
                 [](Scene& s) { s.cameras[0].transform = scaling({1, 0, 1}); });
  expect_refused("less than 180", [](Scene& s) { s.cameras[0].fov = 180; });
  expect_refused("far_clip", [](Scene& s) { s.cameras[0].far_clip = 0; });
  expect_refused("not finite", [](Scene& s) { s.lights[0].transform.origin.x = 1e300; });
  expect_refused("intensity is nan", [](Scene& s) { s.lights[0].intensity = NAN; });
  expect_refused("color is -1", [](Scene& s) { s.lights[0].color.z = -1; });
}

TEST_F(Validate, RefusesMaterials) {
  expect_refused("roughness is 2", [](Scene& s) { s.materials[0].roughness.value = 2; });
  expect_refused("bump refers to", [](Scene& s) { s.materials[0].bump.texture = 0; });
  expect_refused("refers to number 3", [](Scene& s) { s.materials[0].back = 2; });
  expect_refused("contains itself", [](Scene& s) {
    s.materials[0].back = 1;
    s.materials[1].kind = MaterialKind::kMix;
  });
  expect_refused("deeper than the limit", [](Scene& s) {
    s.materials.resize(100);
    for (uint32_t i = 1; i < 100; ++i) s.materials[i].back = i - 1;
  });
}

TEST_F(Validate, RefusesObjects) {
  expect_refused("room.toml:7: object 'floor': material", [](Scene& s) { s.objects[0].material = 2; });
  expect_refused("parent that does not exist", [](Scene& s) { s.objects[0].parent = 1; });
  expect_refused("instance of an object", [](Scene& s) { s.objects[0].shape = Shape::kInstance; });
  expect_refused("no mesh", [](Scene& s) { s.objects[0].shape = Shape::kMesh; });
  expect_refused("uses vertex 1", [](Scene& s) { give_mesh(s, {{{0, 0, 0}}, {}, {}, {{0, 0, 1}}}); });
  expect_refused("2 uvs for 1", [](Scene& s) { give_mesh(s, {{{0, 0, 0}}, {}, {{0, 0}, {1, 1}}, {}}); });
  expect_refused("not finite", [](Scene& s) { give_mesh(s, {{{0, INFINITY, 0}}, {}, {}, {}}); });
}

TEST_F(Validate, ListsEveryMissingImageThatIsUsed) {
  for (const char* file : {"no-wood.png", "no-spare.png"}) valid_.textures.emplace_back().file = file;
  valid_.materials[0].color.texture = 0;
  valid_.lights[0].kind = LightKind::kEnvironment;
  valid_.lights[0].file = "no-sky.exr";
  EXPECT_THAT([&] { validate(valid_); }, ThrowsMessage<Error>(AllOf(HasSubstr("no-wood"), HasSubstr("no-sky"),
                                                                    Not(HasSubstr("no-spare")))));
}

}  // namespace
}  // namespace lambent
