#include <algorithm>

#include "base/files.h"
#include "native/fixture.h"
#include "scene/keys/lights.h"
#include "scene/keys/materials.h"
#include "scene/metals.h"
#include "scene/placements.h"

namespace lambent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST_F(NativeScene, KeepsTheOrderOfTheFileAndLooksAheadForNames) {
  const Scene scene = read(R"(
    objects.zebra = { shape = "sphere", parent = "ant", material = "fur" }
    objects.ant = { shape = "group" }
    materials.fur = { type = "diffuse" }
    [[lights]]
    type = "sky"
    [[lights]]
    type = "point"
    name = "lamp")");
  EXPECT_THAT(names_of(scene.objects), ElementsAre("zebra", "ant"));
  EXPECT_THAT(names_of(scene.lights), ElementsAre("", "lamp"));
  EXPECT_EQ(scene.objects[0].parent, 1u);
  EXPECT_EQ(scene.objects[0].material, 0u);
  EXPECT_EQ(scene.objects[1].location.line, 3);
}

TEST_F(NativeScene, ScalesThenTurnsThenMoves) {
  const Scene scene = read(R"(
    objects.a = { shape = "cube", position = [0, 0, 5], rotate = [90, 90, 0], scale = [1, 2, 1] }
    objects.b = { shape = "cube", matrix = [[0, 2, 0, 0], [0, 0, -1, 0], [-1, 0, 0, 5]] }
    objects.c = { shape = "rectangle", size = [4, 1], rotate = { axis = [0, 0, 2], angle = 90 } })");
  EXPECT_THAT(scene.objects[0].transform.point({1, 1, 1}), is_near(2, -1, 4));
  EXPECT_THAT(scene.objects[1].transform.point({1, 1, 1}), is_near(2, -1, 4));
  EXPECT_THAT(scene.objects[2].transform.point({1, 1, 0}), is_near(-0.5, 2, 0));
}

TEST_F(NativeScene, AimsWhatShinesEvenStraightDown) {
  const Scene scene = read(R"(
    camera = { position = [0, 0, 4], look_at = [3, 0, 0], focal_length = 50, f_stop = 2 }
    lights.top = { type = "spot", position = [0, 3, 0], look_at = [0, 0, 0], outer_angle = 15 }
    objects.panel = { shape = "disc", direction = [0, -1, 0] })");
  EXPECT_THAT(-scene.cameras[0].transform.z, is_near(0.6, 0, -0.8));
  EXPECT_DOUBLE_EQ(scene.cameras[0].focus_distance, 5);
  EXPECT_DOUBLE_EQ(scene.cameras[0].aperture_radius, 0.0125);
  EXPECT_THAT(-scene.lights[0].transform.z, is_near(0, -1, 0));
  EXPECT_THAT(scene.lights[0].transform.y, is_near(0, 0, -1));
  EXPECT_EQ(scene.lights[0].inner_angle, 10);
  EXPECT_THAT(scene.objects[0].transform.z, is_near(0, -1, 0));
}

TEST_F(NativeScene, ReadsEachFormOfColour) {
  const Scene scene = read(R"(
    lights.hex = { type = "point", color = "#FF8000" }
    lights.short = { type = "point", color = "#f80" }
    lights.tungsten = { type = "point", temperature = 2856 }
    materials.lamp = { type = "conductor", metal = "gold", emission = "2856K", emission_intensity = 2 })");
  EXPECT_THAT(scene.lights[0].color, is_near(1, 0.2158605, 0));
  EXPECT_THAT(scene.lights[1].color, is_near(1, 0.2462013, 0));
  // CIE illuminant A, at x = 0.44757 and y = 0.40745.
  EXPECT_LT(length(scene.lights[2].color - Color{1.845f, 0.826f, 0.233f}), 0.02);
  EXPECT_TRUE(scene.materials[0].emission.value == scene.lights[2].color * 2);
  EXPECT_TRUE(scene.materials[0].complex_ior.value_or(ComplexIor{}).k ==
              metal_ior("Au").value_or(ComplexIor{{}, {9, 9, 9}}).k);
}

TEST_F(NativeScene, ConvertsHexColoursToTheWorkingSpace) {
  const Scene scene = read("color.space = 'ACEScg'\nlights.a = { type = 'point', color = '#f00' }");
  EXPECT_LT(length(scene.lights[0].color - Color{0.6131f, 0.0702f, 0.0206f}), 1e-3);
}

TEST_F(NativeScene, DefinesTexturesAndMaterialsInPlace) {
  const auto image = folder_.write("Maps/Wood é.png", "");
  const Scene scene = read(R"(
    textures.tiles = { type = "checker", colors = [1, [0, 0, 1]] }
    [objects.floor]
    shape = "cube"
    material.type = "mix"
    material.amount = { texture = "tiles", factor = 0.5 }
    material.parts = [{ type = "diffuse", color = "tiles" },
                      { type = "plastic", color = { file = 'maps\wood é.PNG', scale = [2, 3], offset = 0.5 } }])");
  const Material& mix = called(scene.materials, "floor/material");
  EXPECT_EQ(mix.amount.value, 0.5f);
  EXPECT_EQ(mix.amount.texture, 0u);
  EXPECT_THAT(scene.materials[mix.parts[0]].color.value, is_near(1, 1, 1));
  EXPECT_EQ(scene.materials[mix.parts[1]].color.texture, 1u);
  EXPECT_EQ(scene.textures[1].file, image);
  EXPECT_THAT(scene.textures[1].uv_matrix, ElementsAre(2, 0, 0.5, 0, 3, 0.5));
}

TEST_F(NativeScene, MakesMeshesAndCopies) {
  const Scene scene = read(R"(
    [objects.tile]
    vertices = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    faces = [[0, 1, 2, 3]]
    smooth = true
    position = [0, 10, 0]
    scale = 2
    copies = [[1, 0, 0], [2, 0, 0, 0, 0, 90, 3], { position = [3, 0, 0] }])");
  const std::vector<Placement> all = placements(scene);
  ASSERT_EQ(all.size(), 3u);
  EXPECT_THAT(all[0].transform.point({1, 0, 0}), is_near(3, 10, 0));
  EXPECT_THAT(all[1].transform.point({1, 0, 0}), is_near(2, 16, 0));
  const Mesh& mesh = *called(scene.objects, "tile/3").mesh;
  EXPECT_EQ(&mesh, called(scene.objects, "tile/1").mesh.get());
  EXPECT_EQ(mesh.triangles.size(), 2u);
  EXPECT_THAT(mesh.normals.at(0), is_near(0, 0, 1));
}

TEST_F(NativeScene, ATimeLimitAloneLiftsTheSampleLimit) {
  EXPECT_EQ(read("render.time = 5").settings.render.spp, 0u);
  EXPECT_EQ(read("render = { time = 5, spp = 9 }").settings.render.spp, 9u);
  EXPECT_EQ(read("render.time = 0").settings.render.spp, Settings{}.render.spp);
}

TEST_F(NativeScene, WarnsOfAnEmptyFile) {
  read("# Nothing yet.\n");
  EXPECT_THAT(warnings_.messages(), ElementsAre(HasSubstr("is empty")));
}

TEST_F(NativeScene, ReadsAFileFromNotepad) {
  const Scene scene =
      read("\xEF\xBB\xBFversion = 1\r\n[film]\r\n\tresolution\t= [64, 32] \r\nfilter = 'Box'");
  EXPECT_THAT(scene.settings.film.resolution, ElementsAre(64, 32));
  EXPECT_EQ(scene.settings.film.filter, Filter::kBox);
}

TEST_F(NativeScene, NamesTheLineTheCauseAndTheRemedy) {
  expect_refused("novelty = 1\nversion = 2", "scene.toml:2: this scene is of version 2");
  expect_refused("[material.a]", "did you mean 'materials'");
  expect_refused("[render]\n\nsp = 1",
                 "scene.toml:3: there is no setting 'render.sp'; did you mean 'render.spp'");
  expect_refused("[materials.a]\ntype = 'plastic'\nroughnes = 1",
                 "3: the plastic material 'a' has no key 'roughnes'; did you mean 'roughness'");
  expect_refused("materials.a = { type = 'diffuse', ior = 2 }",
                 "'ior' does not apply to the diffuse material 'a'");
  expect_refused("materials.a = { type = 'difuse' }", "did you mean 'diffuse'");
  expect_refused("materials.a = { color = 1 }", "needs a 'type'");
  expect_refused("materials.a = { type = 'mix' }", "needs the key 'parts'");
  expect_refused("materials.a = { type = 'conductor', metal = 'glod' }", "did you mean 'gold'");
  expect_refused("materials.a = { type = 'diffuse', bump = 0.1 }", "'bump' needs a texture");
  expect_refused("materials.a = { type = 'diffuse', color = '#12345' }", "needs a colour like");
  expect_refused("materials.a = { type = 'diffuse', color = [0,5, 1, 1] }",
                 "a list of 3 numbers, not [0, 5, 1, 1]");
  expect_refused("materials.a = { type = 'diffuse', color = 'wood.jpg' }", "{ file = \"wood.jpg\" }");
  expect_refused("materials.steel.type = 'conductor'\nobjects.a = { shape = 'cube', material = 'stel' }",
                 "did you mean 'steel'");
  expect_refused("objects.a = { shape = 'cube', file = 'tri.ply' }", "keep one");
  expect_refused("objects.a = { vertices = [[0, 0, 0]], faces = [[0, 0, 1]] }", "below 1");
  expect_refused("objects.a = { shape = 'cube', parent = 'a' }", "contains itself");
  expect_refused("objects.a = { shape = 'cube', scale = nan }", "not nan");
  expect_refused("objects.a = { file = 'gone.obj' }", "scene.toml:1: cannot read");
  expect_refused("objects.a = { file = 'chair.mtl' }", "must end in .toml");
  expect_refused("objects.a = { shape = 'cube', matrix = [1,0,0,0, 0,1,0,0, 0,0,1,0, 5,0,0,1] }",
                 "last column");
  expect_refused("[objects]\nshape = 'cube'", "[objects.NAME]");
  expect_refused("camera = { position = [1, 1, 1], look_at = [1, 1, 1] }", "other than the position");
  expect_refused("camera = { position = [0, 1, 0], look_at = [0, 0, 0], up = [0, 1, 0] }",
                 "not along the view");
  expect_refused("camera = { type = 'perspective', fov = 20, focal_length = 50 }", "keep one");
}

TEST_F(NativeScene, ExplainsTheUsualSlipsInToml) {
  expect_refused(R"(textures.a.file = "maps\wood.png")", "single quotes");
  expect_refused(R"(textures.a.file = "maps\teak.png")", "single quotes");
  expect_refused("\n[change.objects.Wall*]", "scene.toml:2: not valid TOML at column 21");
  expect_refused("[objects.café]", "needs quotes");
  expect_refused("[render]\n[render]", "only once");
  expect_refused("render.time = 0,5", "0.5");
  expect_refused(std::string("\xFF\xFEv\0e\0", 6), "UTF-8");
  expect_refused("version = 1\r[render]\r", "line ends");
  expect_refused("version =\u00a01", "non-breaking space");
  std::string deep;
  for (int i = 0; i < 200'000; ++i) deep += "a.";
  expect_refused("[" + deep + "a]", "limit");
  expect_refused("a = " + std::string(200'000, '['), "not valid TOML");
}

std::string manual() { return read_file(source_folder() / "docs" / "scene-format.md"); }

TEST_F(NativeScene, TheManualsExamplesAreValid) {
  folder_.write("room.xml", R"(<scene version="3.0.0"><sensor type="perspective"/>
    <bsdf type="diffuse" id="LeftWallBSDF"/><shape type="cube" id="Light"><ref id="LeftWallBSDF"/></shape></scene>)");
  const std::string page = manual();
  const std::string fence = "```toml\n";
  int examples = 0;
  for (size_t at = page.find(fence); at != std::string::npos; at = page.find(fence, at), ++examples) {
    at += fence.size();
    EXPECT_FALSE(read(page.substr(at, page.find("```", at) - at)).objects.empty());
  }
  EXPECT_GE(examples, 3);
}

TEST(Manual, HasEveryKey) {
  const std::string page = manual() + read_file(source_folder() / "docs" / "lights.md") +
                           read_file(source_folder() / "docs" / "materials.md") +
                           read_file(source_folder() / "docs" / "media.md") +
                           read_file(source_folder() / "docs" / "meshes.md");
  const auto check = [&](auto part) {
    native::for_each_key(part, [&](const std::string& key, const auto& /*value*/, bool /*applies*/) {
      EXPECT_NE(page.find('`' + key + '`'), std::string::npos) << key;
    });
  };
  check(Camera{});
  check(Light{});
  check(Texture{});
  check(Material{});
  check(Object{});
}

// Each cut and each changed byte either leaves a scene or gets an Error; anything else fails the test.
TEST_F(NativeScene, SurvivesDamage) {
  const std::string page = manual();
  const size_t start = page.find("version = 1");
  const std::string good = page.substr(start, page.find("```", start) - start);
  const std::string_view bytes = "[]{}\"'.,=#\n\\-0e \xC3";
  size_t refused = 0;
  for (size_t at = 0; at < good.size(); ++at) {
    std::string changed = good;
    changed[at] = bytes[at % bytes.size()];
    for (const std::string& text : {good.substr(0, at), changed}) {
      try {
        read(text);
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), HasSubstr("scene.toml:")) << text;
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, good.size());
}

}  // namespace
}  // namespace lambent::testing
