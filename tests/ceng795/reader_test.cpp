#include "ceng795/sample.h"
#include "native/fixture.h"
#include "scene/placements.h"

namespace lambent::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class CourseReader : public ::testing::Test {
 protected:
  Scene read(const std::string& text, const char* name = "a.xml") {
    const std::filesystem::path file = folder_.write(name, text);
    Scene scene = load_scene({&file, 1}, warnings_, options_);
    validate(scene);
    return scene;
  }
  Scene changed(const std::string& from, const std::string& to) {
    return read(replaced(kCourseScene, from, to));
  }

  ScratchFolder folder_;
  Warnings warnings_;
  ReadOptions options_;
};

TEST_F(CourseReader, CamerasKeepOnlyTheSettingsOnWhichTheyDiffer) {
  const Scene scene = read(kCourseScene);
  EXPECT_THAT(warnings_.messages(), ElementsAre());
  EXPECT_THAT(scene.cameras[0].outputs, ElementsAre("front.ppm"));
  EXPECT_THAT(scene.cameras[1].outputs, ElementsAre("wide.exr", "wide.png"));
  EXPECT_FALSE(scene.cameras[1].settings.contains("render.integrator"));
  const Settings wide = settings_for(scene, scene.cameras[1]);
  EXPECT_THAT(wide.film.resolution, ElementsAre(4, 2));
  EXPECT_EQ(wide.render.spp, 4u);
  EXPECT_EQ(wide.tonemap.curve, ToneOperator::kPhotographic);
  EXPECT_EQ(scene.settings.tonemap.curve, ToneOperator::kOff);
}

TEST_F(CourseReader, AnOverlaysSettingHoldsForEveryCamera) {
  folder_.write("a.xml", kCourseScene);
  const Scene scene = read("include = 'a.xml'\nrender.spp = 9", "more.toml");
  EXPECT_EQ(settings_for(scene, scene.cameras[1]).render.spp, 9u);
}

TEST_F(CourseReader, AnUntypedMirrorReflectsOnlyInOldFiles) {
  const auto mirror = [](const Scene& scene) { return scene.materials[0].classic.mirror.x; };
  EXPECT_EQ(mirror(read(kCourseScene)), 0.25f);
  EXPECT_EQ(mirror(changed("simple", "lookAt")), 0);
  assume(options_, "mirrors=untyped");
  EXPECT_EQ(mirror(changed("simple", "lookAt")), 0.25f);
  EXPECT_THROW(assume(options_, "mirrors=shiny"), Error);
}

TEST_F(CourseReader, TheFirstTransformationActsFirstAndInstancesBuildOnTheirBase) {
  const Scene scene = changed("</Objects>", R"(
      <MeshInstance id="3" baseMeshId="2"><Transformations>t1</Transformations></MeshInstance>
      <MeshInstance id="2" baseMeshId="1"><Transformations>t1 s1</Transformations></MeshInstance>
      <MeshInstance id="1" baseMeshId="3" resetTransform="true"/> </Objects>)");
  EXPECT_THAT(called(scene.objects, "meshinstance2").transform.origin, is_near(2, 0, 0));
  EXPECT_THAT(called(scene.objects, "meshinstance3").transform.origin, is_near(3, 0, 0));
  EXPECT_THAT(called(scene.objects, "meshinstance1").transform.origin, is_near(0, 0, 0));
  EXPECT_EQ(scene.objects[3].mesh, scene.objects[0].mesh);
}

TEST_F(CourseReader, ReadsBinaryFaces) {
  folder_.write("f.bin", std::string("\1\0\0\0\3\0\0\0\1\0\0\0\2\0\0\0", 16));
  const Scene scene = changed("<Faces>1 2 3</Faces>", R"(<Faces binaryFile="f.bin"/>)");
  EXPECT_THAT(scene.objects[0].mesh->positions[0], is_near(0, 1, 0));
}

TEST_F(CourseReader, IrregularFilesAreReadWithAWarning) {
  changed("-1 1 -1 1", "-1 1 -1 1 1");
  changed("<Faces>", "<Transformations>r7</Transformations><Shiny/><Faces>");
  for (const char* words :
       {"a.xml:7: NearPlane has 5", "a.xml:36: the transformation 'r7'", "a.xml:36: Shiny in Mesh"})
    EXPECT_THAT(warnings_.messages(), Contains(HasSubstr(words)));
}

TEST_F(CourseReader, ErrorsNameTheLine) {
  const std::vector<std::array<std::string, 3>> cases{
      {"1 -1 0\n    0 1 0", "1 -1 0 <!--\n-->\n0 1,5 0", "a.xml:34: '1,5' in VertexData"},
      {"1 2 3</Faces>", "1 2 4</Faces>", "a.xml:36: Faces uses vertex 4"},
      {"1 2 3</Faces>", "1 2</Faces>", "a.xml:36: Faces has 2 numbers"},
      {"<Faces>", R"(<Faces binaryFile="a.xml">)", "too short"},
      {"<Faces>", R"(<Faces plyFile="gone.ply">)", "a.xml:36: cannot find the mesh"},
      {"<Material>1<", "<Material>8<", "a.xml:36: there is no Material with the id '8'"},
      {"<Gaze>0 0 -1", "<Gaze>0 1 0", "a.xml:5: this camera's gaze"},
      {">5 5<", ">5 0<", "a.xml:8: film.resolution"},
      {"</Lights>", "</Light>", "a.xml:19: this is not valid XML"},
      {"</Objects>", R"(<MeshInstance id="2" baseMeshId="2"/></Objects>)", "its own base"}};
  for (const auto& row : cases)
    EXPECT_THAT([&] { changed(row[0], row[1]); }, ::testing::ThrowsMessage<Error>(HasSubstr(row[2])));
}

TEST_F(CourseReader, JsonHasAttributesArraysAndLines) {
  const std::string text = R"({"Scene": {"Lights": null,
    "Cameras": {"Camera": {"Position": "0 0 2", "Gaze": "0 0 -1", "Up": "0 1 0", "FovY": 45,
      "ImageResolution": "4 4", "ImageName": "a.exr",
      "Tonemap": [{"TMO": "ACES", "Extension": "_aces.png"}, {"TMO": "Filmic", "Extension": "_film.png"}]}},
    "Materials": {"Material": {"_id": "1", "_type": "dielectric", "RefractionIndex": "1.25"}},
    "VertexData": {"_data": "1 2 3", "_type": "xyz"},
    "Objects": {"Sphere": [{"Material": "1", "Center": "1", "Radius": "2"},
                           {"Material": "1", "Center": "1", "Radius": "3"}]}}})";
  const Scene scene = read(text, "a.JSON");
  EXPECT_THAT(scene.cameras.at(0).outputs, ElementsAre("a.exr", "a_aces.png"));
  EXPECT_THAT(scene.cameras.at(1).outputs, ElementsAre("a_film.png"));
  EXPECT_EQ(scene.materials[0].classic.sharp, Sharp::kGlass);
  EXPECT_THAT(world_bounds(scene).upper, is_near(4, 5, 6));
  for (const auto& row : {std::pair{replaced(text, "\"3\"", "\"x\""), "a.json:8: 'x' in Radius"},
                          {replaced(text, "\"xyz\"", "xyz"), "a.json:6: this is not valid JSON"},
                          {"[1]", "not a CENG795 scene"}}) {
    EXPECT_THAT([&] { read(row.first, "a.json"); }, ::testing::ThrowsMessage<Error>(HasSubstr(row.second)));
  }
}

}  // namespace
}  // namespace lambent::testing
