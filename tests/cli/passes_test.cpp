#include <csignal>

#include "base/files.h"
#include "image/read.h"
#include "program.h"

namespace lambent::testing {
namespace {

using ::testing::AllOf;
using ::testing::IsSupersetOf;

class Passes : public Program {
 protected:
  std::string render(int status, const Arguments& options) const {
    Arguments arguments{"render", "sky.toml"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return expect(status, arguments);
  }
  std::vector<std::string> channels(const std::string& name) const {
    Warnings ignored;
    return read_image_info(folder / name, ignored).channels;
  }
};

TEST_F(Passes, ExpressionsKeepTheirCommasAndEqualsSigns) {
  expect(0, {"render", "--pass", "near=lpexpr=L.{0,2}E", "--pass", "depth", "sky.toml", "--pass", "bounces",
             "-o", "a.exr"});
  EXPECT_THAT(channels("a.exr"), IsSupersetOf({"R", "A", "near.R", "depth.Z", "indirect.B"}));
  EXPECT_THAT(run({"info", "a.exr"}).out,
              AllOf(HasSubstr("lpexpr=L.{0,2}E (iray)"), HasSubstr("visible + direct + indirect"),
                    Not(HasSubstr("not read"))));
}

TEST_F(Passes, ConvertStoresThemAndInfoListsThem) {
  expect(0, {"convert", "sky.toml", "--pass", "shine=CSL", "--dialect", "renderman", "-o", "b.toml"});
  EXPECT_THAT(run({"info", "b.toml"}).out, HasSubstr("CSL (renderman)"));
  expect(0, {"convert", "b.toml", "--pass", "shine=CGL", "-o", "c.toml"});
  EXPECT_THAT(run({"info", "c.toml"}).out, AllOf(HasSubstr("CGL (osl)"), Not(HasSubstr("CSL"))));
}

TEST_F(Passes, SlipsAreReportedBeforeTheSceneIsRead) {
  const auto slip = [&](const Arguments& options) {
    Arguments arguments{"render", "absent.toml"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return expect(2, arguments);
  };
  EXPECT_THAT(slip({"--pass", "a=C<RDL"}), HasSubstr("column"));
  EXPECT_THAT(slip({"--pass", "difuse"}), HasSubstr("did you mean 'diffuse'"));
  EXPECT_THAT(slip({"--pass", "a="}), HasSubstr("NAME=EXPR"));
  EXPECT_THAT(slip({"--pass", "a=CDL", "--dialect", "vray"}), HasSubstr("vray"));
  EXPECT_THAT(slip({"--dialect", "osl"}), HasSubstr("--pass"));
  EXPECT_THAT(slip({"--contact-sheet", "a.exr"}), HasSubstr(".png"));
  EXPECT_THAT(render(2, {"--contact-sheet", "sky.png"}), HasSubstr("both"));
}

TEST_F(Passes, AreNotDroppedInSilence) {
  EXPECT_THAT(render(0, {"--pass", "depth", "-o", "a.png"}), HasSubstr("no output holds the passes"));
  EXPECT_THAT(render(0, {"--pass", "depth", "-o", "a.png", "--set", "film.separate_passes=true"}),
              Not(HasSubstr("warning")));
  EXPECT_THAT(files(), ::testing::Contains("a.depth.png"));
}

TEST_F(Passes, RelightRemixesAFinishedRender) {
  render(0, {"--pass", "bounces", "-o", "a.exr", "-o", "a.png", "--set", "color.exposure=-1"});
  expect(0, {"relight", "a.exr", "--gain", "vis*=4,1,0.5", "-o", "b.exr"});
  EXPECT_LT(length(read_image(folder / "b.exr").at(0, 0).xyz() - Color{1, 0.5f, 0.5f}), 1e-3f);
  expect(0, {"relight", "a.exr", "--gain", "visible=1", "-o", "b.png"});
  EXPECT_EQ(read_file(folder / "b.png"), read_file(folder / "a.png"));
  EXPECT_THAT(expect(1, {"relight", "a.exr", "--gain", "visble=2", "-o", "b.exr"}),
              HasSubstr("did you mean"));
  EXPECT_THAT(expect(1, {"relight", "a.png", "--gain", "visible=2", "-o", "b.exr"}),
              HasSubstr("only an EXR"));
  expect(1, {"relight", "a.exr", "--gain", "visible=2", "-o", "./a.exr"});
  for (const char* gain : {"visible", "visible=", "visible=1,5", "visible=nan", "visible=1,2,3,", "=2"}) {
    expect(2, {"relight", "a.exr", "--gain", gain, "-o", "b.exr"});
  }
}

TEST_F(Passes, TheContactSheetOfAnExrIsThatOfItsRender) {
  render(0, {"--pass", "background", "--pass", "cryptomatte", "-o", "a.exr", "--set", "film.half=false",
             "--contact-sheet", "a.png"});
  expect(0, {"contact-sheet", "a.exr", "-o", "b.png"});
  const Image sheet = read_image(folder / "b.png");
  EXPECT_GT(sheet.pixels.size(), 5 * 480 * 240);
  EXPECT_EQ(sheet.pixels.size(), read_image(folder / "a.png").pixels.size());
}

TEST_F(Passes, AnInterruptedRenderIsStillDenoised) {
  Process process(folder.path(), {"render", "sky.toml", "--time", "500", "--denoise", "--pass",
                                  "colour=albedo", "--pass", "background", "-o", "a.exr"});
  ASSERT_TRUE(process.wait_for("Rendering"));
  process.send(SIGINT);
  const Outcome outcome = process.finish();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(channels("a.exr"), IsSupersetOf({"noisy.R", "background_noisy.R", "colour.R", "normal.X"}));
}

TEST_F(Passes, NoiseReplacesTheScenesOwnLimits) {
  expect(0, {"convert", "sky.toml", "--noise", "0.02", "-o", "b.toml"});
  EXPECT_THAT(run({"info", "b.toml"}).out,
              AllOf(HasSubstr("render.spp=4096"), HasSubstr("render.noise=0.02")));
  expect(0, {"convert", "b.toml", "--spp", "3", "-o", "c.toml"});
  EXPECT_THAT(run({"info", "c.toml"}).out, Not(HasSubstr("render.noise")));
}

TEST_F(Program, MatchesAndExplainsExpressions) {
  EXPECT_EQ(run({"lpe", "match", "--dialect", "renderman", "CSL", "C RG La"}).out, "match\n");
  const Outcome osl = run({"lpe", "match", "--dialect", "osl", "CSL", "C RG La"});
  EXPECT_EQ(osl.out, "no\n");
  EXPECT_EQ(osl.status, 0);
  EXPECT_THAT(run({"lpe", "explain", "L<RD>E"}).out, AllOf(HasSubstr("iray"), HasSubstr("C RD L")));
  EXPECT_THAT(expect(1, {"lpe", "match", "C<RDL", "C La"}), HasSubstr("^"));
  EXPECT_THAT(expect(2, {"lpe", "explian", "CDL"}), HasSubstr("did you mean 'explain'"));
}

TEST_F(Program, ListsDevices) {
  EXPECT_THAT(run({"info", "--devices"}).out, HasSubstr("cpu"));
  expect(2, {"info"});
}

}  // namespace
}  // namespace lambent::testing
