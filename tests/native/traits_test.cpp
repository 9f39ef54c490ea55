#include "formats/native/native.h"
#include "native/fixture.h"

namespace lambent::testing {
namespace {

using ::testing::_;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

constexpr const char* kStage = R"(
  render.noise = 0.01
  [passes]
  classic = true
  "key light" = "C.*<L.'key'>"
  shine = { expression = "CSL", dialect = "arnold" }
  [lights.key]
  type = "point"
  labels = "hard"
  light_group = "front"
  shines_on = ["hero*", "row/2"]
  never_shines_on = "floor"
  [materials.paint]
  type = "plastic"
  labels = ["car"]
  specular_labels = ["coat"]
  [objects.hero]
  vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
  faces = [[0, 1, 2]]
  attributes = { color = ["#f00", 0.5, [0, 0, 1]], x = [1, -2, 3] }
  visibility = { shadow = false, diffuse = false }
  is_light = false
  [objects.floor]
  shape = "rectangle"
  shadow_catcher = true
  [objects.row]
  shape = "cube"
  holdout = true
  copies = [[0, 0, 0], [3, 0, 0]]
)";

class Compositing : public NativeScene {
 protected:
  Compositing() { folder_.write("stage.toml", kStage); }

  Scene over_stage(const std::string& text) { return read("include = 'stage.toml'\n" + text); }

  static std::vector<std::string> named(const Scene& scene, const std::vector<uint32_t>& objects) {
    std::vector<std::string> names;
    names.reserve(objects.size());
    for (const uint32_t object : objects) names.push_back(scene.objects.at(object).name);
    return names;
  }

  static void expect_stage(const Scene& scene) {
    EXPECT_EQ(scene.settings.render.spp, kSamplesForNoise);
    EXPECT_THAT(scene.passes,
                ElementsAre(FieldsAre("classic", _, "", ""), FieldsAre("key light", _, "C.*<L.'key'>", ""),
                            FieldsAre("shine", _, "CSL", "arnold")));
    const Traits& key = scene.lights.at(0).traits;
    EXPECT_THAT(key.labels, ElementsAre("hard"));
    EXPECT_EQ(key.light_group, "front");
    EXPECT_THAT(named(scene, key.links.only), ElementsAre("hero", "row/2"));
    EXPECT_THAT(named(scene, key.links.except), ElementsAre("floor"));
    EXPECT_THAT(scene.materials.at(0).labels, ElementsAre("car"));
    EXPECT_THAT(scene.materials[0].specular_labels, ElementsAre("coat"));
    const Object& hero = called(scene.objects, "hero");
    EXPECT_EQ(hero.traits.visibility, (Visibility{.diffuse = false, .shadow = false}));
    EXPECT_FALSE(hero.traits.is_light);
    EXPECT_THAT(
        hero.mesh->attributes,
        ElementsAre(
            FieldsAre("color", ElementsAre(is_near(1, 0, 0), is_near(0.5, 0.5, 0.5), is_near(0, 0, 1))),
            FieldsAre("x", ElementsAre(is_near(1, 1, 1), is_near(-2, -2, -2), is_near(3, 3, 3)))));
    EXPECT_EQ(called(scene.objects, "floor").traits.role, Role::kShadowCatcher);
    EXPECT_EQ(called(scene.objects, "row").traits.role, Role::kHoldout);
  }
};

TEST_F(Compositing, EveryKeyIsReadAndSurvivesWriting) {
  const Scene scene = read(kStage);
  expect_stage(scene);
  const std::filesystem::path copy = scene.sources.at(0).parent_path() / "copy.toml";
  write_native(scene, copy);
  expect_stage(read_scene(copy, warnings_));
}

TEST_F(Compositing, AnOverlayChangesOnlyWhatItNames) {
  const Scene scene = over_stage(R"(
    passes = { classic = false, shine = "CGL", depth = true }
    change.lights."*" = { labels = ["warm", "hard"], shines_on = [] }
    change.materials.paint.labels = []
    change.objects."*" = { holdout = false, visibility.diffuse = true })");
  EXPECT_THAT(names_of(scene.passes), ElementsAre("key light", "shine", "depth"));
  EXPECT_THAT(scene.passes[1], FieldsAre(_, _, "CGL", ""));
  EXPECT_THAT(scene.lights[0].traits.labels, ElementsAre("hard", "warm"));
  EXPECT_THAT(scene.lights[0].traits.links, FieldsAre(IsEmpty(), ElementsAre(1)));
  EXPECT_THAT(scene.materials[0].labels, IsEmpty());
  EXPECT_EQ(called(scene.objects, "hero").traits.visibility, Visibility{.shadow = false});
  EXPECT_EQ(called(scene.objects, "floor").traits.role, Role::kShadowCatcher);
  EXPECT_EQ(called(scene.objects, "row").traits.role, Role::kOrdinary);
}

TEST_F(Compositing, AListNamesBuiltInPasses) {
  EXPECT_THAT(names_of(read("passes = ['depth', 'lobes', 'depth']").passes), ElementsAre("depth", "lobes"));
}

TEST_F(Compositing, AnAssetKeepsItsLinksAndItsLightsTakeItsGroup) {
  const Scene scene = read(R"(
    objects.first = { shape = "cube" }
    objects.set = { file = "stage.toml", light_group = "practical" })");
  EXPECT_THAT(named(scene, scene.lights.at(0).traits.links.only), ElementsAre("set/hero", "set/row/2"));
  EXPECT_THAT(named(scene, scene.lights[0].traits.links.except), ElementsAre("set/floor"));
  EXPECT_EQ(scene.lights[0].traits.light_group, "practical");
  EXPECT_THAT(scene.passes, IsEmpty());
}

TEST_F(Compositing, NoiseKeepsALimitThatIsGivenBesideIt) {
  EXPECT_EQ(read("render = { noise = 0.1, spp = 8 }").settings.render.spp, 8u);
  EXPECT_EQ(read("render = { noise = 0.1, time = 8 }").settings.render.spp, 0u);
}

TEST_F(Compositing, MistakesAreNamed) {
  const auto cube = [](const std::string& keys) { return "objects.box = { shape = 'cube', " + keys + " }"; };
  expect_refused(cube("holdout = true, shadow_catcher = true"), "keep one");
  expect_refused(cube("visibility.shadows = false"), "did you mean 'shadow'");
  expect_refused(cube("visibility = false"), "{ camera = false }");
  expect_refused(cube("shines_on = 'bux'"), "no object matches 'bux'");
  expect_refused(cube("labels = ['']"), "empty label");
  expect_refused("passes.a.b = 'CL'", "write _ for a dot");
  expect_refused("passes.key = 3", "an expression in quotes");
  const std::string triangle =
      "[objects.t]\nvertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]\nfaces = [[0, 1, 2]]\n";
  expect_refused(triangle + "attributes.heat = [1, 2]", "each of the 3 vertices");
  expect_refused(triangle + "attributes.Heat = [1, 2, 3]", "without capitals");
}

}  // namespace
}  // namespace lambent::testing
