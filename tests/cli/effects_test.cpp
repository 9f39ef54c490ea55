#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "cli/program.h"
#include "image/read.h"
#include "image/write.h"

namespace lambent::testing {
namespace {

using Effects = Program;
using ::testing::HasSubstr;

TEST_F(Effects, SimulateReportsTheMassOfEachHolder) {
  folder.write("soil.toml",
               "[[effects]]\ntype = 'falling_soil'\nposition = [0, 1, 0]\nflow = 48\nstop = 1\n"
               "[[effects]]\nname = 'pile'\ntype = 'heap'");
  const Outcome outcome = run({"simulate", "soil.toml", "--frames", "6:48", "--stats", "mass.json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("pile"));
  const auto frames = nlohmann::json::parse(read_file(folder / "mass.json"))["frames"];
  ASSERT_EQ(frames.size(), 43);
  EXPECT_NEAR(frames[0]["mass"]["air"], 12, 1e-9);
  EXPECT_NEAR(frames[42]["mass"]["pile"], 48, 1e-9);
  EXPECT_THAT(expect(1, {"simulate", "sky.toml"}), HasSubstr("no effects"));
  expect(2, {"simulate", "soil.toml", "--stats", "soil.toml"});
}

TEST_F(Effects, AnOverlayAddsSpritesToARenderAndToAMerge) {
  folder.write("fog.toml",
               "[camera]\nposition = [0, 0, 5]\n[[effects]]\ntype = 'particles'\nsize = 1\ncolor = 0");
  expect(0, {"render", "sky.toml", "fog.toml", "--frames", "12", "-o", "fog.exr"});
  const LayeredImage written = read_layers(folder / "fog.exr", [](const std::string&) { return true; });
  EXPECT_LT(written.image.at(8, 4).z, 0.01);
  EXPECT_EQ(written.image.at(0, 4).z, 1);
  EXPECT_TRUE(written.layers.empty());

  for (const std::string part : {"1", "2"})
    expect(0, {"render", "sky.toml", "fog.toml", "--frames", "12", "--spp", "4", "--part", part + "/2", "-o",
               part + ".exr"});
  expect(0, {"merge", "1.exr", "2.exr", "-o", "merged.exr"});
  const Image merged = read_image(folder / "merged.exr");
  for (uint32_t x = 0; x < merged.width; ++x) EXPECT_EQ(merged.at(x, 4).z, written.image.at(x, 4).z) << x;
}

TEST_F(Effects, TonemapAddsBloomAndTruncates) {
  Image image(32, 32, {0.0999f, 0.0999f, 0.0999f, 1});
  image.at(16, 16) = {500, 500, 500, 1};
  write_image(folder / "lamp.exr", image, {});
  const auto level_near_the_lamp = [&](const Arguments& options) {
    Arguments arguments{"tonemap", "lamp.exr", "--gamma", "1", "--white", "0.99", "-o", "lamp.png"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    expect(0, arguments);
    return std::get<ByteImage>(read_texture(folder / "lamp.png", "raw", "lin_rec709")).pixels[16 * 32 + 20] &
           255;
  };
  EXPECT_EQ(level_near_the_lamp({}), 26);
  EXPECT_EQ(level_near_the_lamp({"--truncate", "true"}), 25);
  EXPECT_GT(level_near_the_lamp({"--bloom", "0.3", "--bloom-radius", "0.3"}), 60);
}

}  // namespace
}  // namespace lambent::testing
