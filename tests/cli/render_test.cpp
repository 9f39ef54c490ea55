#include <csignal>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "image/read.h"
#include "image/write.h"
#include "program.h"

namespace lambent::testing {
namespace {

using ::testing::ElementsAre;

class Render : public Program {
 protected:
  // Renders sky.toml under `overlay` to a.exr, and gives the statistics.
  nlohmann::json render(const std::string& overlay, const Arguments& options) {
    folder.write("over.toml", overlay);
    Arguments arguments{"render", "sky.toml", "over.toml", "-o", "a.exr", "--stats", "s.json"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    expect(0, arguments);
    return stats();
  }
  nlohmann::json stats() const { return nlohmann::json::parse(read_file(folder / "s.json")); }
  ImageInfo info() const {
    Warnings ignored;
    return read_image_info(folder / "a.exr", ignored);
  }
  void expect_color(const std::string& name, const Color& color = {0.25f, 0.5f, 1}) const {
    EXPECT_LT(length(read_image(folder / name).at(0, 0).xyz() - color), 0.02f) << name;
  }

  const Arguments endless{"render", "sky.toml", "--time", "500", "-o", "a.exr", "--stats", "s.json"};
};

TEST_F(Render, WritesAPngAndAnExrHereByDefault) {
  const ScratchFolder here;
  const Outcome outcome = Process(here.path(), {"render", folder / "sky.toml"}).finish();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, Not(HasSubstr("\r")));
  EXPECT_THAT(files(), ElementsAre("sky.toml"));
  expect_color(here / "sky.png");
  expect_color(here / "sky.exr");
}

TEST_F(Render, OptionsMayComeBeforeTheScene) {
  expect(0, {"render", "-o", "é 1.JPG", "-o", "b.hdr", "--set", "film.half=false", "sky.toml"});
  EXPECT_THAT(files(), ElementsAre("b.hdr", "sky.toml", "é 1.JPG"));
  expect_color("é 1.JPG");
}

TEST_F(Render, NeverReplacesAnInput) {
  write_image(folder / "sky.png", {2, 1, {1, 0, 0, 1}});
  const std::string before = read_file(folder / "sky.png");
  std::filesystem::create_directory_symlink(".", folder / "link");
  EXPECT_THAT(expect(1, {"render", "sky.toml", "--env", "sky.png", "-o", "link/sky.png"}),
              HasSubstr("the scene reads that file"));
  expect(0, {"render", "sky.toml", "--env", "sky.png"});
  expect_color("sky.render.png", {1, 0, 0});
  EXPECT_EQ(read_file(folder / "sky.png"), before);
}

TEST_F(Render, RefusesBeforeItStarts) {
  for (const auto& [option, value, cause] : {std::tuple{"-o", "missing/a.png", "No such file"},
                                             {"--stats", "missing/s.json", "No such file"},
                                             {"--set", "color.view=acse", "did you mean 'aces'"},
                                             {"--set", "color.space=srgb", "not a linear"},
                                             {"--env", "gone.exr", "gone.exr"},
                                             {"--camera", "7", "camera"},
                                             {"--crop", "0,0,17,8", "outside"}}) {
    const std::string messages = expect(1, {"render", "sky.toml", option, value});
    EXPECT_THAT(messages, HasSubstr(cause));
    EXPECT_THAT(messages, Not(HasSubstr("Rendering")));
  }
  EXPECT_THAT(files(), ElementsAre("sky.toml"));
}

TEST_F(Render, TakesViewsFromTheConfigThatOcioNames) {
  const Outcome outcome = run({"render", "sky.toml", "--set", "color.view=Film"}, {"OCIO=studio.ocio"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("studio.ocio"));
}

TEST_F(Render, LimitsOnTheCommandLineReplaceTheScenes) {
  EXPECT_EQ(render("render.time = 1e-9", {"--spp", "300"})["samples_per_pixel"], 300);
  EXPECT_EQ(render("", {"--time", "500", "--spp", "5"})["samples_per_pixel"], 5);
}

TEST_F(Render, ACropFollowsTheResolution) {
  const std::string crop = "film.crop = [4, 2, 9, 8]";
  render(crop, {"--resolution", "32x16"});
  EXPECT_THAT(info().data_window, ElementsAre(8, 4, 18, 16));
  render(crop, {"--resolution", "2x1"});
  EXPECT_THAT(info().data_window, ElementsAre(0, 0, 2, 1));
  render(crop, {"--crop", "1,2,30,4", "--resolution", "32x16"});
  EXPECT_THAT(info().data_window, ElementsAre(1, 2, 30, 4));
}

TEST_F(Render, PeakMemoryIsItsOwnAndNotItsParents) {
  const std::string ballast(size_t{400} << 20, 'x');
  const nlohmann::json result = render("", {"--threads", "1"});
  EXPECT_GT(result["peak_memory_bytes"], 1 << 20);
  EXPECT_LT(result["peak_memory_bytes"], std::ranges::count(ballast, 'x'));
  for (const char* stage : {"load", "prepare", "render"}) EXPECT_GT(result["seconds"][stage], 0) << stage;
  EXPECT_GE(result["rays"], 16 * 8 * 2);
  EXPECT_NE(result["isa"].get<std::string>(), "");
}

// A strip of an 8K frame: what it needs beyond the buffers grows with the width, not the height.
TEST_F(Render, WideFrameWithTwentyPassesNeedsLittleMoreThanItsBuffers) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer takes memory of its own";
#endif
  Arguments arguments{"render",    "sky.toml", "--resolution", "7680x720", "--spp",   "1",
                      "--threads", "2",        "-o",           "a.exr",    "--stats", "big.json"};
  for (int i = 0; i < 20; ++i) arguments.push_back(fmt::format("--pass=p{0}=C.{{{0}}}L", i));
  expect(0, arguments);
  const double raw = 7680.0 * 720 * (20 * 3 + 4) * sizeof(float);
  EXPECT_LT(nlohmann::json::parse(read_file(folder / "big.json"))["peak_memory_bytes"], 1.4 * raw);
}

TEST_F(Render, CtrlCWritesTheImageSoFar) {
  // Once the bar shows, there are samples.
  Process process(folder.path(), endless, {"LC_ALL=not_installed.UTF-8"}, Process::kToTerminal);
  ASSERT_TRUE(process.wait_for(" left"));
  process.send(SIGINT);
  const Outcome outcome = process.finish();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("Interrupted"));
  EXPECT_EQ(stats()["interrupted"], true);
  expect_color("a.exr");
}

TEST_F(Render, SigtermWritesTheImageButIsNotSuccess) {
  Process process(folder.path(), endless);
  ASSERT_TRUE(process.wait_for("Rendering"));
  process.send(SIGTERM);
  EXPECT_EQ(process.finish().status, 1);
  EXPECT_EQ(info().width, 16u);
}

TEST_F(Render, AnOutputThatFailsDoesNotCostTheOthers) {
  std::filesystem::create_directory(folder / "gone");
  Arguments arguments = endless;
  arguments.insert(arguments.begin() + 1, {"-o", "gone/first.png"});
  Process process(folder.path(), arguments);
  ASSERT_TRUE(process.wait_for("Rendering"));
  std::filesystem::remove(folder / "gone");
  process.send(SIGINT);
  const Outcome outcome = process.finish();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write 'gone/first.png'"));
  EXPECT_THAT(files(), ElementsAre("a.exr", "s.json", "sky.toml"));
}

}  // namespace
}  // namespace lambent::testing
