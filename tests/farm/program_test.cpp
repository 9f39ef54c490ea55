#include "cli/program.h"

#include <sys/resource.h>

#include <chrono>
#include <csignal>
#include <random>
#include <thread>

#include "base/files.h"
#include "farm/results.h"
#include "render/pass_header.h"

namespace lambent::testing {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr const char* kScene = R"(
render.max_depth = 4
film.half = false
film.resolution = [24, 24]
gi.caustics = "on"
checkpoint.interval = 0
camera = { position = [0, 2.5, 3.5], look_at = [0, 0.3, 0] }
passes = { lightgroups = true, cryptomatte = true, albedo = true, depth = true, samples = true }
lights.bulb = { type = "point", position = [0, 3, 0.5], intensity = 9 }
lights.sky = { type = "environment", color = 0.2 }
objects.floor = { shape = "rectangle", size = 6, rotate = [-90, 0, 0] }
[objects.ball]
shape = "sphere"
radius = 0.5
material.type = "dielectric"
keyframes = [{ frame = 0, position = [0, 0.7, 0] }, { frame = 3, position = [1, 0.7, 0] }]
)";

Arguments operator+(Arguments first, const Arguments& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

RenderResult read_all(const fs::path& file) {
  return read_render(file, [](const std::string&) { return true; }).result;
}

class LongRender : public Program {
 protected:
  LongRender() { folder.write("ball.toml", kScene); }

  bool same_pixels(const char* a, const char* b) const {
    return identical(read_all(folder / a), read_all(folder / b));
  }

  // The empty ones only try whether the folder can be written.
  bool has_half_a_save() const {
    std::error_code gone;
    return std::ranges::any_of(files(), [&](const std::string& name) {
      return name.starts_with(".lambent") && name.ends_with(".kept") &&
             fs::file_size(folder / name, gone) > 0 && !gone;
    });
  }

  // Every other kill waits for a save to be under way. A render that ends first does not count.
  void expect_to_outlive_kills(const Arguments& options, int kills) {
    const Arguments command = render + options + Arguments{"-o", "resumed.exr", "--checkpoint", "a.kept"};
    const Clock::time_point start = Clock::now();
    expect(0, render + options + Arguments{"-o", "unbroken.exr"});
    Clock::duration length = Clock::now() - start;
    std::mt19937 random(kills);
    for (int killed = 0, tries = 0; killed < kills; ++tries) {
      ASSERT_LT(tries, 20 * kills);
      for (const char* name : {"a.kept", "resumed.exr"}) fs::remove(folder / name);
      Process process(folder.path(), command);
      ASSERT_TRUE(process.wait_for("Rendering with"));
      std::this_thread::sleep_for(length * std::uniform_real_distribution<>()(random));
      const bool in_save = killed % 2 == 1;
      const Clock::time_point patience = Clock::now() + 10 * length;
      while (in_save && !has_half_a_save() && !exists(folder / "resumed.exr") && Clock::now() < patience)
        std::this_thread::yield();
      process.send(SIGKILL);
      if (process.finish().status != -SIGKILL || exists(folder / "resumed.exr")) {
        length = length * 9 / 10;
        continue;
      }
      if (in_save && !has_half_a_save()) continue;
      ++killed;
      expect(0, command);
      EXPECT_TRUE(same_pixels("resumed.exr", "unbroken.exr")) << "kill " << killed;
      EXPECT_FALSE(has_half_a_save());
    }
  }

  const Arguments render{"render", "ball.toml"};
};

// Twenty kills in all, with photons and Cryptomatte.
TEST_F(LongRender, OutlivesKillsWithANoiseLevel) {
  expect_to_outlive_kills({"--spp", "100", "--noise", "0.05"}, 16);
}
TEST_F(LongRender, OutlivesKillsWhileItLearns) {
  expect_to_outlive_kills({"--spp", "6", "--resolution", "128x128"}, 4);
}

TEST_F(LongRender, SavesOnSignals) {
  const Arguments endless = render + Arguments{"--spp", "1000000", "--checkpoint", "a.kept",
                                               "-o",    "a.exr",   "--set",        "checkpoint.interval=1e6"};
  for (const int signal : {SIGINT, SIGTERM}) {
    Process process(folder.path(), endless);
    ASSERT_TRUE(process.wait_for(signal == SIGINT ? "Rendering with" : "Going on from"));
    process.send(signal);
    const Outcome outcome = process.finish();
    EXPECT_EQ(outcome.status, signal == SIGINT ? 0 : 1);
    EXPECT_THAT(outcome.err, HasSubstr("Saved a.kept"));
  }
  const std::string samples = std::to_string(read_all(folder / "a.exr").samples_per_pixel + 70);
  expect(0, endless + Arguments{"--spp", samples});
  expect(0, render + Arguments{"--spp", samples, "-o", "b.exr"});
  EXPECT_TRUE(same_pixels("a.exr", "b.exr"));
}

TEST_F(LongRender, AFullDiskKeepsTheLastCheckpointAndTheRender) {
  const Arguments command = render + Arguments{"--checkpoint", "a.kept", "-o", "a.png"};
  expect(0, command + Arguments{"--spp", "2"});
  const std::string before = read_file(folder / "a.kept");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{before.size() / 2, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  Process process(folder.path(), command + Arguments{"--spp", "8"});
  setrlimit(RLIMIT_FSIZE, &usual);
  const Outcome outcome = process.finish();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("not saved"));
  EXPECT_THAT(outcome.err, HasSubstr("Wrote a.png"));
  EXPECT_EQ(read_file(folder / "a.kept"), before);
  EXPECT_FALSE(has_half_a_save());
}

TEST_F(LongRender, ASequenceSkipsOnlyWhatIsFinishedAsAsked) {
  const Arguments command =
      render + Arguments{"--frames", "0:2", "--spp", "1", "--checkpoint", "a.kept", "-o", "##.exr"};
  expect(0, command);
  EXPECT_THAT(files(), ::testing::UnorderedElementsAre("00.exr", "01.exr", "02.exr", "a.kept", "ball.toml",
                                                       "sky.toml"));
  EXPECT_THAT(run({"info", "a.kept"}).out, HasSubstr("0:2"));
  folder.write("01.exr", "another picture");
  EXPECT_THAT(expect(0, command), ::testing::AllOf(HasSubstr("Skipped frame 0"), HasSubstr("Wrote 01.exr"),
                                                   HasSubstr("Skipped frame 2")));
  EXPECT_THAT(expect(0, command + Arguments{"--spp", "2"}), Not(HasSubstr("Skipped")));
  EXPECT_THAT(expect(1, command + Arguments{"--seed", "2"}), HasSubstr("render.seed was 0 and is now 2"));
}

TEST_F(LongRender, PartsAreFinishedAfterTheMerge) {
  const Arguments command =
      render +
      Arguments{"--spp", "4", "--denoise", "--set", "bloom.strength=0.5", "--set", "bloom.threshold=0.1"};
  expect(0, command + Arguments{"-o", "whole.exr"});
  EXPECT_THAT(expect(0, command + Arguments{"--part", "1/2"}), Not(HasSubstr("Denoising")));
  expect(0, command + Arguments{"--part", "2/2", "-o", "2.exr"});
  EXPECT_THAT(run({"info", "2.exr"}).out, HasSubstr("2/2"));
  fs::remove(folder / "ball.toml");
  EXPECT_THAT(expect(1, {"merge", "2.exr", "-o", "merged.exr"}), HasSubstr("missing: 1"));
  expect(1, {"merge", "2.exr", "ball.1-of-2.part", "-o", "2.exr"});
  expect(0, {"merge", "2.exr", "ball.1-of-2.part", "-o", "merged.exr"});
  const RenderResult whole = read_all(folder / "whole.exr"), merged = read_all(folder / "merged.exr");
  EXPECT_LT(largest_difference(merged.image, whole.image), 1e-3);
  EXPECT_EQ(merged.layers.size(), whole.layers.size());
}

TEST_F(LongRender, SlipsAreRefusedBeforeAnyWork) {
  for (const char* part : {"0/2", "3/2", "2", "1/", "a/b", "1/70000"})
    expect(2, render + Arguments{"--part", part});
  expect(2, render + Arguments{"--part", "1/2", "-o", "a.png"});
  expect(2, render + Arguments{"--part", "1/2", "--cluster", "local"});
  expect(2, render + Arguments{"--checkpoint", "a.exr", "-o", "a.exr"});
  EXPECT_THAT(expect(1, render + Arguments{"--checkpoint", "ball.toml"}),
              HasSubstr("the scene reads that file"));
  EXPECT_THAT(expect(1, render + Arguments{"--checkpoint", "sky.toml"}), HasSubstr("is not a checkpoint"));
  expect(1, render + Arguments{"--checkpoint", "absent/a.kept"});
  EXPECT_THAT(files(), ::testing::SizeIs(2));
}

TEST_F(LongRender, OpensTheCheckpointOfTheFirstReleaseWhole) {
  fs::copy(source_folder() / "tests/farm/kept", folder.path());
  const Arguments command{"render", "scene.toml", "--checkpoint", "version-1.checkpoint", "-o", "a.exr"};
  EXPECT_THAT(expect(0, command + Arguments{"--spp", "3"}), HasSubstr("Going on from 3 samples"));
  const RenderResult then = read_all(folder / "version-1.exr"), now = read_all(folder / "a.exr");
  EXPECT_LT(largest_difference(now.image, then.image), 1e-6);
  for (const Layer& own : then.layers)
    EXPECT_LT(largest_difference(layer(now, own.name), layer(then, own.name)), 1e-6) << own.name;
  EXPECT_THAT(expect(0, command + Arguments{"--spp", "4"}), HasSubstr("Going on from 2 samples"));
}

}  // namespace
}  // namespace lambent::testing
