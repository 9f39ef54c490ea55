#include "image/read.h"
#include "image/write.h"
#include "program.h"

namespace lambent::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;

TEST_F(Program, VersionAndHelpGoToStandardOutput) {
  EXPECT_THAT(run({"--version"}).out, ContainsRegex("^lambent [0-9]+\\.[0-9]+"));
  const Outcome help = run({"render", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("--max-depth"));
}

TEST_F(Program, WrongUsageIsStatusTwo) {
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{}, "render"},
      {{"rendr", "sky.toml"}, "did you mean 'render'"},
      {{"render"}, "SCENE"},
      {{"render", "sky.toml", "--resolutoin", "4x4"}, "did you mean '--resolution'"},
      {{"render", "sky.toml", "--spp"}, "--spp"},
      {{"render", "sky.toml", "--spp", "-3"}, "--spp: render.spp cannot be '-3'"},
      {{"render", "sky.toml", "--time", "1,5"}, "cannot be '1,5'"},
      {{"render", "sky.toml", "--set", "film.half"}, "KEY=VALUE"},
      {{"render", "sky.toml", "--set", "film.hlaf=false"}, "did you mean 'film.half'"},
      {{"render", "sky.toml", "-o", "a.gif"}, ".exr"},
      {{"render", "sky.toml", "--stats", "sky.toml"}, ".json"},
      {{"convert", "sky.toml", "-o", "a.xml"}, ".toml"},
      {{"compare", "a.exr"}, "REFERENCE"}};
  for (const auto& [arguments, words] : cases) EXPECT_THAT(expect(2, arguments), HasSubstr(words));
  EXPECT_EQ(files().size(), 1u);
}

TEST_F(Program, BadInputIsStatusOneWithItsPlace) {
  folder.write("bad.toml", "[camera]\nposition = [0, 0, 1]\nfvo = 30\n");
  for (const char* verb : {"render", "info"}) {
    EXPECT_THAT(expect(1, {verb, "bad.toml"}), HasSubstr("bad.toml:3"));
    EXPECT_THAT(expect(1, {verb, "gone.obj"}), HasSubstr("gone.obj"));
  }
}

TEST_F(Program, InfoCountsASceneAndNamesWhatIsLeftOut) {
  folder.write("quad.obj", "mtllib gone.mtl\no lid\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nf 1 2 3 4\n");
  const Outcome outcome = run({"info", "quad.obj"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("lid"), ContainsRegex("triangles: +2 "),
                                 HasSubstr("0 0 0 to 2 1 0"), HasSubstr("gone.mtl")));
}

TEST_F(Program, InfoDescribesAnImage) {
  Image image(3, 1, {1, 2, 3, 1});
  image.at(1, 0).x = NAN;
  write_image(folder / "a.EXR", image);
  EXPECT_THAT(run({"info", "a.EXR"}).out,
              AllOf(HasSubstr("3x1"), HasSubstr("R, G, B, A"), ContainsRegex("mean: +1 2 3"),
                    ContainsRegex("NaN or infinite: +1 ")));
}

TEST_F(Program, AConvertedMeshRendersTheSame) {
  folder.write("tri.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  expect(0, {"convert", "tri.obj", "-o", "native.toml", "--resolution", "16x16", "--spp", "4"});
  expect(0, {"render", "native.toml", "-o", "a.exr"});
  expect(0, {"render", "tri.obj", "-o", "b.exr", "--resolution", "16x16", "--spp", "4"});
  EXPECT_THAT(run({"compare", "a.exr", "b.exr"}).out, HasSubstr("differ: 0 of 256"));
  EXPECT_THAT(expect(1, {"convert", "sky.toml", "-o", "sky.toml"}), HasSubstr("the scene reads that file"));
}

TEST_F(Program, CompareMeasuresAndDrawsTheDifference) {
  Image image(2, 1);
  write_image(folder / "truth.exr", image);
  image.at(1, 0) = {0.125f, 0.125f, 0.125f, 1};
  write_image(folder / "a.exr", image);
  const Outcome outcome = run({"compare", "a.exr", "truth.exr", "-o", "d.png"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("relative MSE: 0.78125"), HasSubstr("1,0: 0.125")));
  EXPECT_EQ(read_image(folder / "d.png").at(0, 0).x, 0);
  EXPECT_NEAR(read_image(folder / "d.png").at(1, 0).x, 1, 1e-6);
  EXPECT_THAT(expect(1, {"compare", "a.exr", "truth.exr", "-o", "./truth.exr"}),
              HasSubstr("one of the images"));
}

}  // namespace
}  // namespace lambent::testing
