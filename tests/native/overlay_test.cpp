#include "native/fixture.h"
#include "scene/placements.h"

namespace lambent::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

class Overlay : public NativeScene {
 protected:
  Overlay() {
    folder_.write("base/room.toml", R"(
      render = { spp = 7, camera = "wide" }
      cameras.side = { position = [5, 0, 0] }
      cameras.wide = { position = [0, 0, 5], focal_length = 20 }
      lights.key = { type = "area", size = 4, rotate = [0, 90, 0] }
      textures.tiles = { type = "checker" }
      materials.paint = { type = "diffuse", color = "tiles" }
      materials.chrome = { type = "conductor", metal = "silver", roughness = 0.1, roughness_v = 0.3 }
      objects.LeftWall = { shape = "rectangle", material = "paint" }
      objects.RightWall = { shape = "rectangle", material = "paint" }
      objects.Tap = { file = "../tri.ply", material = "chrome" }
      objects.unnamed = { name = "", shape = "sphere" })");
  }

  static std::string over_room(const std::string& text) { return "include = 'base/room.toml'\n" + text; }
};

TEST_F(Overlay, ChangesOnlyWhatItNames) {
  const Scene scene = read(over_room(R"(
    change.camera.fov = 30
    change.lights.key = { position = [1, 2, 3], size = 6 }
    change.materials.chrome = { color = 0.5, roughness = 0.2 })"));
  EXPECT_EQ(scene.settings.render.spp, 7u);
  EXPECT_EQ(active_camera(scene).fov, 30);
  EXPECT_FALSE(active_camera(scene).focal_length);
  EXPECT_THAT(active_camera(scene).transform.origin, is_near(0, 0, 5));
  EXPECT_THAT(scene.lights[0].transform.point({1, 0, 0}), is_near(1, 2, 0));
  EXPECT_FALSE(scene.materials[1].complex_ior);
  EXPECT_FALSE(scene.materials[1].roughness_v);
}

TEST_F(Overlay, AChangeSeesTheNamesThatEarlierOnesLeft) {
  const Scene scene = read(over_room(R"(
    change.objects.LeftWall.name = "RightWall"
    change.objects.RightWall.hidden = true
    change.cameras.side.hidden = true
    change.cameras.wide.fov = 30)"));
  EXPECT_TRUE(scene.objects[0].hidden && scene.objects[1].hidden);
  EXPECT_EQ(scene.cameras.at(0).fov, 30);
}

TEST_F(Overlay, AWildcardSharesWhatItMakesAndSkipsWhatAKeyDoesNotFit) {
  const Scene scene = read(over_room(R"(
    objects.all = { shape = "group", position = [0, 9, 0] }
    change.materials."*".roughness = 0.4
    change.objects."*Wall".material = { type = "plastic" }
    change.objects."*".parent = "all"
    change.objects.4.hidden = true)"));
  EXPECT_EQ(called(scene.materials, "paint").roughness.value, 0);
  EXPECT_EQ(called(scene.materials, "chrome").roughness.value, 0.4f);
  EXPECT_EQ(scene.materials.size(), 3u);
  EXPECT_EQ(called(scene.objects, "RightWall").material, 2u);
  ASSERT_EQ(placements(scene).size(), 3u);
  for (const Placement& placement : placements(scene)) EXPECT_EQ(placement.transform.origin.y, 9);
}

TEST_F(Overlay, ANameThatAPartHasIsNotAWildcard) {
  const Scene scene = read(over_room("objects.'*Wall'.shape = 'cube'\nchange.objects.'*Wall'.hidden = true"));
  EXPECT_TRUE(called(scene.objects, "*Wall").hidden);
  EXPECT_FALSE(called(scene.objects, "LeftWall").hidden);
}

TEST_F(Overlay, HidesEachKindOfPart) {
  const Scene scene = read(over_room(R"(
    [change]
    cameras.side.hidden = true
    lights."k?y".hidden = true
    textures.tiles.hidden = true
    materials.paint.hidden = true)"));
  EXPECT_THAT(names_of(scene.cameras), ElementsAre("wide"));
  EXPECT_TRUE(scene.lights[0].hidden);
  EXPECT_FALSE(scene.materials[0].color.texture);
  EXPECT_EQ(placements(scene).size(), 2u);
}

TEST_F(Overlay, ItsCameraIsTheOneInUse) {
  EXPECT_THAT(active_camera(read(over_room("camera.position = [7, 7, 7]"))).transform.origin,
              is_near(7, 7, 7));
  EXPECT_EQ(active_camera(read(over_room("cameras.spare.position = [7, 7, 7]"))).name, "wide");
}

TEST_F(Overlay, NeverMistakesAddingForChanging) {
  expect_refused(over_room("change.objects.LeftWal.hidden = true"),
                 "2: no object matches 'LeftWal'; did you mean 'LeftWall'");
  expect_refused(over_room("change.objects.'tap*'.hidden = true"), "did you mean 'Tap'");
  expect_refused(over_room("change.object.Tap.hidden = true"), "did you mean 'objects'");
  expect_refused(over_room("change.materials.'*'.ior = 2"), "'ior' does not apply");
  expect_refused(over_room("objects.Tap.hidden = true"), "[change.objects.\"Tap\"]");
  expect_refused(over_room("objects.Tapp.hidden = true"), "[change.objects.NAME]; did you mean 'Tap'");
  expect_refused(over_room("camera.fov = 20"), "[change.camera]");
  expect_refused(over_room("change.objects.Tap.file = 'chair.obj'"), "only a PLY file");
}

TEST_F(Overlay, FurtherFilesAreLaidOverTheFirst) {
  const std::array files{folder_ / "base/room.toml", folder_ / "chair.obj",
                         folder_.write("last.TOML", "change.materials.'chair/red'.color = 0.25")};
  const Scene scene = load_scene(files, warnings_);
  EXPECT_EQ(placements(scene).size(), 5u);
  EXPECT_EQ(called(scene.materials, "chair/red").color.value.y, 0.25f);
  std::vector<std::string> sources;
  sources.reserve(scene.sources.size());
  for (const auto& source : scene.sources) sources.push_back(source.filename().string());
  EXPECT_THAT(sources, UnorderedElementsAre("room.toml", "tri.ply", "chair.obj", "chair.mtl", "last.TOML"));
}

TEST_F(Overlay, AFilePlacedTwiceSharesItsMeshes) {
  const Scene scene = read(R"(
    objects.a = { file = "chair.obj", position = [1, 0, 0] }
    objects.b = { file = "./base/../CHAIR.obj", position = [2, 0, 0] }
    objects.stool = { instance = "a/seat", material = "b/red" })");
  EXPECT_EQ(called(scene.objects, "a/seat").mesh, called(scene.objects, "b/seat").mesh);
  const std::vector<Placement> all = placements(scene);
  ASSERT_EQ(all.size(), 3u);
  EXPECT_EQ(all[1].transform.origin.x, 2);
  EXPECT_EQ(scene.materials[all[0].material.value_or(9)].name, "a/red");
  EXPECT_EQ(scene.materials[all[2].material.value_or(9)].name, "b/red");
}

TEST_F(Overlay, AnAssetBringsItsLightsAndTexturesButNotItsCameras) {
  const Scene scene = read(R"(
    textures.own.type = "checker"
    objects.room = { file = "base/room.toml", position = [1, 0, 0], parent = "floor" }
    objects.floor = { shape = "group", position = [0, 3, 0] })");
  EXPECT_THAT(called(scene.lights, "room/key").transform.origin, is_near(1, 3, 0));
  EXPECT_EQ(called(scene.materials, "room/paint").color.texture, 1u);
  EXPECT_THAT(names_of(scene.objects), Contains("room/4"));
  EXPECT_TRUE(scene.cameras.empty());
  EXPECT_THAT(warnings_.messages(), ElementsAre(HasSubstr("cameras")));
}

// One triangle of a version 3 file, in a zlib stream that stores it without compression.
std::string serialized_triangle(float x) {
  std::string data;
  const auto put = [&](auto... values) {
    (data.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  };
  put(0x1000u, uint64_t{3}, uint64_t{1}, x, 0.f, 0.f, 0.f, 1.f, 0.f, 0.f, 0.f, 1.f, 0u, 1u, 2u);
  uint32_t low = 1, high = 0;  // Adler-32.
  for (const char byte : data) {
    low = (low + static_cast<uint8_t>(byte)) % 65521;
    high = (high + low) % 65521;
  }
  put(uint8_t(high >> 8), uint8_t(high), uint8_t(low >> 8), uint8_t(low));
  return std::string("\x1c\x04\x03\0\x78\x01\x01\x44\0\xbb\xff", 11) + data;
}

TEST_F(Overlay, ASerializedFileBringsAllItsMeshes) {
  const std::string first = serialized_triangle(1);
  const std::array<uint32_t, 3> index{0, static_cast<uint32_t>(first.size()), 2};
  folder_.write("pair.serialized",
                first + serialized_triangle(2) +
                    std::string(reinterpret_cast<const char*>(index.data()), sizeof index));
  const Scene scene = read("objects.a.file = 'pair.serialized'");
  EXPECT_THAT(names_of(scene.objects), ElementsAre("a", "a/pair-0", "a/pair-1"));
  EXPECT_EQ(scene.objects.back().mesh->positions.at(0).x, 2);
}

TEST_F(Overlay, CyclesAndExplosionsOfFilesAreRefused) {
  folder_.write("other.toml", "objects.a.file = 'scene.toml'");
  expect_refused("include = 'other.toml'",
                 "other.toml:1: '" + (folder_ / "scene.toml").string() + "' includes");
  for (int i = 0; i < 40; ++i)
    folder_.write(fmt::format("{}.toml", i), fmt::format("include = ['{0}.toml', '{0}.toml']", i + 1));
  folder_.write("40.toml", "");
  expect_refused("include = '0.toml'", "deeper than the limit");
  expect_refused("include = '10.toml'", "limit of 10000");
}

}  // namespace
}  // namespace lambent::testing
