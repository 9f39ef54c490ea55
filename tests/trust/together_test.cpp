// Faults that users of other renderers have met where several features come together.

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "cli/program.h"
#include "farm/results.h"
#include "image/read.h"
#include "render/harness.h"
#include "render/pass_header.h"

namespace lambent::testing {
namespace {

namespace fs = std::filesystem;

using Together = Program;

RenderResult read_all(const fs::path& file) {
  return read_render(file, [](const std::string&) { return true; }).result;
}

TEST_F(Together, ASunPastHalfFloatsSurvivesConversionAndThenARender) {
  Image map(32, 16, {0, 0, 0, 1});
  map.at(11, 5) = {3e5f, 3e5f, 3e5f, 1};
  write_image(folder / "sun.exr", map);
  expect(0, {"ibl", "convert", "sun.exr", "--to", "cross", "--width", "256", "-o", "cross.exr"});
  const Image cross = read_image(folder / "cross.exr");
  EXPECT_TRUE(is_finite(mean(cross)));
  EXPECT_GT(std::ranges::max(cross.pixels, {}, &Vec4f::x).x, 65504);

  folder.write("floor.toml", kFloorProbe);
  expect(0, {"render", "floor.toml", "--env", "cross.exr", "--resolution", "8x8", "-o", "a.exr"});
  // The integral of the cosine over the texel, times the floor's albedo over pi.
  const auto sine_squared = [](double row) { return square(std::sin(row * kPi / 16)); };
  const double irradiance = 3e5 * (2 * kPi / 32) * (sine_squared(6) - sine_squared(5)) / 2;
  EXPECT_TRUE(near(mean(read_image(folder / "a.exr")), irradiance * 0.5 / kPi, 0.02f));
}

TEST_F(Together, LightGroupsStayPureWithPhotonsASavedCacheAndAClamp) {
  folder.write("lamps.toml", R"(
render = { integrator = "gather", clamp = 1, spp = 4 }
gi = { photons = 4000, view_rate = 16, cache = "lamps.gi" }
film = { resolution = [24, 24], half = false }
camera = { position = [0, 2, 4], look_at = [0, 0.3, 0] }
passes = ["lightgroups", "caustics"]
lights.red = { type = "point", position = [2, 3, 1], color = [20, 0, 0] }
lights.blue = { type = "point", position = [-2, 3, 1], color = [0, 0, 20] }
objects.room = { shape = "cube", size = 10, position = [0, 5, 0] }
objects.ball = { shape = "sphere", radius = 0.7, position = [0, 0.9, 0], material = { type = "dielectric" } }
)");
  // A cache that is built again is written again, and loses this date.
  const fs::file_time_type long_ago =
      std::chrono::floor<std::chrono::days>(fs::file_time_type::clock::now()) - std::chrono::days(9);
  for (const std::string_view cache : {"made", "loaded"}) {
    SCOPED_TRACE(cache);
    EXPECT_THAT(expect(0, {"render", "lamps.toml", "-o", "a.exr"}), Not(HasSubstr("warning")));
    ASSERT_TRUE(exists(folder / "lamps.gi"));
    EXPECT_EQ(last_write_time(folder / "lamps.gi") == long_ago, cache == "loaded");
    last_write_time(folder / "lamps.gi", long_ago);
    const RenderResult result = read_all(folder / "a.exr");
    const Color red = mean(layer(result, "light_red")), blue = mean(layer(result, "light_blue"));
    EXPECT_EQ(red.z + blue.x, 0);
    EXPECT_TRUE(near(red + blue, mean(result.image), 1e-5f));
    EXPECT_GT(std::min(mean(layer(result, "caustics")).x, mean(layer(result, "caustics")).z), 1e-3f);
  }
}

TEST_F(Together, EveryCacheStaysSmallOnA500KilometrePlane) {
  folder.write("plane.toml", R"(
render = { spp = 16, threads = 2 }
film.resolution = [128, 128]
camera = { position = [0, 0.1, 0.4], look_at = [0, 0.05, 0] }
lights.sky.type = "environment"
lights.sun = { type = "directional", direction = [1, -2, 0], intensity = 3 }
objects.ground = { shape = "rectangle", size = 500000, rotate = [-90, 0, 0] }
objects.ball = { shape = "sphere", radius = 0.05, position = [0, 0.06, 0], material = { type = "dielectric" } }
)");
  const auto peak_memory = [&](const std::string& settings) {
    folder.write("more.toml", settings);
    expect(0, {"render", "plane.toml", "more.toml", "-o", "a.exr", "--stats", "a.json"});
    EXPECT_TRUE(is_finite(mean(read_image(folder / "a.exr"))));
    return nlohmann::json::parse(read_file(folder / "a.json"))["peak_memory_bytes"].get<double>();
  };
  const double bare = peak_memory("render.learning = false\ngi.caustics = 'off'");
  for (const char* settings :
       {"render.learning = true\ngi.caustics = 'on'",
        "render.integrator = 'gather'\ngi = { photons = 20000, view_rate = 16, cache = 'a.gi' }"})
    EXPECT_LT(peak_memory(settings), bare + 200e6) << settings;
}

TEST_F(Together, AMapThatIsNearlyTwoToOneIsAPanoramaWithoutAWord) {
  Image map(1917, 938, {0, 0, 0, 1});
  for (uint32_t y = 400; y < 540; ++y) {
    for (uint32_t x = 1370; x < 1510; ++x) map.at(x, y).x = 1;
  }
  write_image(folder / "map.hdr", map);
  folder.write("east.toml", "change.camera = { direction = [1, 0, 0], fov = 10 }");
  EXPECT_THAT(expect(0, {"render", "sky.toml", "east.toml", "--env", "map.hdr", "-o", "a.exr"}),
              Not(HasSubstr("warning")));
  EXPECT_TRUE(near(mean(read_image(folder / "a.exr")), {1, 0, 0}, 0.01f));
}

TEST_F(Together, AResumedRenderIsUnbrokenWithANoiseLevelCryptomatteAndPhotons) {
  fs::copy(source_folder() / "tests/samples", folder.path(), fs::copy_options::recursive);
  const auto rendered = [&](const char* samples, const Arguments& more) {
    Arguments command{"render", "glass.toml", "--resolution=24x24", "--noise=0.1", "--spp", samples,
                      "-o",     "a.exr"};
    for (const char* pass : {"cryptomatte", "caustics", "samples"})
      command.push_back(fmt::format("--pass={}", pass));
    command.insert(command.end(), {"--set=gi.caustics=on", "--set=film.half=false"});
    command.insert(command.end(), more.begin(), more.end());
    expect(0, command);
    return read_all(folder / "a.exr");
  };
  const RenderResult begun = rendered("64", {"--checkpoint=a.checkpoint"});
  // Only a run that takes the checkpoint up can show more samples than it is asked for.
  ASSERT_TRUE(identical(rendered("1", {"--checkpoint=a.checkpoint"}), begun));
  const RenderResult resumed = rendered("128", {"--checkpoint=a.checkpoint"});
  EXPECT_TRUE(identical(resumed, rendered("128", {})));
  EXPECT_GT(mean(layer(resumed, "caustics")).x, 0);
  const auto [fewest, most] = std::ranges::minmax(layer(resumed, "samples").pixels, {}, &Vec4f::x);
  EXPECT_LT(fewest.x, 128);
  EXPECT_GT(most.x, 64);
}

// tests/farm has the test of the checkpoint.
class FirstRelease : public Program {
 protected:
  FirstRelease() { fs::copy(source_folder() / "tests/farm/kept", folder.path()); }
};

TEST_F(FirstRelease, ItsSceneStillMeansTheSame) {
  EXPECT_THAT(expect(0, {"render", "scene.toml", "--spp", "256", "-o", "a.exr"}), Not(HasSubstr("warning")));
  const RenderResult then = read_all(folder / "version-1.exr"), now = read_all(folder / "a.exr");
  EXPECT_LT(largest_difference(layer(now, "depth"), layer(then, "depth")), 1e-4);
  EXPECT_TRUE(near(mean(now.image), mean(then.image), 0.2f));  // That one has three samples.
}

// A later release may gather in another way. It must then say so, and not take the file for a damaged one.
TEST_F(FirstRelease, ItsCacheIsUsedOrKnowinglyRenewed) {
  const std::string before = read_file(folder / "version-1.gi");
  EXPECT_THAT(run({"info", "version-1.gi"}).out, HasSubstr("light cache, version 1"));
  const std::string said = expect(0, {"render", "scene.toml", "gather.toml", "-o", "a.exr"});
  EXPECT_THAT(said, Not(HasSubstr("damaged")));
  EXPECT_EQ(read_file(folder / "version-1.gi") != before, said.find("made anew") != std::string::npos)
      << said;
  expect(0, {"render", "scene.toml", "gather.toml", "--set", "gi.cache=", "-o", "b.exr"});
  EXPECT_TRUE(near(mean(read_image(folder / "a.exr")), mean(read_image(folder / "b.exr")), 0.05f));
}

}  // namespace
}  // namespace lambent::testing
