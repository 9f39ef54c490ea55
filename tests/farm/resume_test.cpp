#include <gmock/gmock.h>

#include "backends/cuda/launcher.h"
#include "base/files.h"
#include "farm/results.h"
#include "render/checkpoint.h"
#include "render/develop.h"
#include "render/sampling.h"
#include "scene/settings_table.h"

namespace lambent::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

class Resume : public ::testing::Test {
 protected:
  bool as_another_release = false;  // The GPU's launcher learns in another way.

  // Stops once `share` of the work is done. The GPU's launcher runs on the host.
  RenderResult run(const Scene& scene, bool saves, double share = 2) {
    std::optional<Checkpoint> checkpoint;
    if (saves)
      checkpoint.emplace(file, scene, Part{}, [&](const std::string& note) { notes.push_back(note); });
    std::atomic<bool> stop = false;
    const RenderControl control{.on_progress = [&](double done) { stop = stop || done >= share; },
                                .stop = &stop,
                                .checkpoint = saves ? &*checkpoint : nullptr};
    Warnings warnings;
    if (scene.settings.render.device == Device::kCpu) return Renderer(scene, warnings).render(control);
    CompiledScene compiled = compile(scene, warnings);
    if (as_another_release) compiled.allocates_samples = false;
    transport::RenderState state(compiled);
    RenderResult result;
    result.interrupted = !take_samples(compiled, *cuda::make_host_launcher(compiled), state,
                                       {scene.settings.render.spp, 0, &stop}, control);
    develop(compiled, std::move(state), result);
    return result;
  }

  // Stops within a whole iteration and within a short one, ends between two, and is then extended.
  void expect_unbroken_pixels(const Scene& scene) {
    const uint32_t last = scene.settings.render.spp;
    Scene shorter = scene;
    shorter.settings.render.spp = last * 3 / 4;
    shorter.settings.render.threads = 1;  // Or all the tiles might be under way when it is stopped.
    EXPECT_TRUE(run(shorter, true, 0.5).interrupted);
    EXPECT_TRUE(run(shorter, true, 0.8).interrupted);
    const RenderResult unbroken = run(shorter, false);
    EXPECT_TRUE(identical(run(shorter, true), unbroken));
    EXPECT_TRUE(identical(run(shorter, true), unbroken));
    EXPECT_TRUE(identical(run(scene, true), run(scene, false)));
    EXPECT_THAT(notes, ::testing::SizeIs(4));
  }

  ScratchFolder folder;
  std::filesystem::path file = folder / "a.checkpoint";
  std::vector<std::string> notes;
};

TEST_F(Resume, WithLearningAndPasses) { expect_unbroken_pixels(scene_with_passes(128, 8)); }

// The cache of lights is kept if the second lamp is hidden, and dropped if it is not.
TEST_F(Resume, WithWhatLightSamplesHaveLearned) {
  for (const int height : {3, 1}) {
    std::filesystem::remove(file);
    notes.clear();
    const std::string parts = fmt::format(R"(
        render.max_depth = 1
        objects.roof = {{ shape = "rectangle", size = 9, position = [0, 2, 0], rotate = [90, 0, 0] }}
        lights.a = {{ type = "point", position = [1, 1, 0] }}
        lights.b = {{ type = "point", position = [-1, {}, 0], intensity = 9 }})",
                                          height);
    expect_unbroken_pixels(parse(parts + kFloorProbe, 128, 16));
  }
}

TEST_F(Resume, WithANoiseLevel) {
  Scene scene = scene_with_passes(40, 128);
  scene.settings.render.noise = 0.15;
  expect_unbroken_pixels(scene);
  const Image counts = layer(run(scene, true), "samples");
  EXPECT_LT(mean(counts).x, 120);
  EXPECT_GT(mean(counts).x, 40);
}

TEST_F(Resume, WithPhotons) {
  Scene scene = scene_with_passes(66, 32);  // The last iteration has two rounds.
  scene.settings.photons.caustics = Caustics::kOn;
  scene.settings.photons.rate = 0.05;
  scene.passes.resize(2);
  expect_unbroken_pixels(scene);
}

TEST_F(Resume, WithGathering) {
  Scene scene = scene_with_passes(34, 32);
  scene.settings.render.integrator = Integrator::kGather;
  set_setting(scene.settings, "gi.view_rate", "8");
  expect_unbroken_pixels(scene);
}

TEST_F(Resume, OnTheLauncherOfTheGpu) {
  Scene scene = scene_with_passes(16, 64);
  scene.settings.render.noise = 0.2;
  scene.settings.render.device = Device::kCuda;
  expect_unbroken_pixels(scene);
}

TEST_F(Resume, ALimitOnTimeCountsTheEarlierRunsAndCanBeOutgrown) {
  Scene scene = scene_with_passes(16, 0);
  scene.settings.render.time = 0.1;
  const uint32_t first = run(scene, true).samples_per_pixel;
  const uint32_t second = run(scene, true).samples_per_pixel;
  EXPECT_GE(second, first);
  scene.settings.render.time = 1e-6;
  EXPECT_EQ(run(scene, true).samples_per_pixel, second);
  scene.settings.render.time = 0;
  scene.settings.render.spp = second + 5;
  EXPECT_TRUE(identical(run(scene, true), run(scene, false)));
}

TEST_F(Resume, LearnsAgainAfterAnotherReleaseAndSaysSo) {
  Scene scene = parse(kFloorProbe + "[lights.sky]\ntype = \"environment\"\n", 128, 8);
  scene.settings.render.device = Device::kCuda;
  as_another_release = true;
  run(scene, true);
  scene.settings.render.device = Device::kCpu;
  scene.settings.render.spp = 16;
  EXPECT_TRUE(near(mean(run(scene, true).image), 0.5, 0.01f));
  EXPECT_THAT(notes, Contains(HasSubstr("from 8 samples")));
  EXPECT_THAT(notes, Contains(HasSubstr("Learning starts again")));
}

TEST_F(Resume, RefusesAnotherSceneOrPartAndDamage) {
  Scene scene = scene_with_passes(8, 2);
  run(scene, true);
  std::string bytes = read_file(file);
  const auto expect_refusal = [&](const Scene& other, const Part& part, const char* cause) {
    EXPECT_THAT([&] { Checkpoint(file, other, part); }, ::testing::ThrowsMessage<Error>(HasSubstr(cause)));
    EXPECT_EQ(read_file(file), bytes);
  };
  expect_refusal(scene_with_passes(9, 2), {}, "film.resolution was [8, 8] and is now [9, 9]");
  expect_refusal(scene, {1, 2}, "holds the part 1/1");
  bytes[bytes.size() / 2] ^= 1;
  write_file(file, bytes);
  expect_refusal(scene, {}, "is damaged");
}

TEST(Iterations, ShowTheImageSoFarAndChangeNothing) {
  Scene scene = scene_with_passes(8, 6);
  Warnings warnings;
  Renderer renderer(scene, warnings);
  std::vector<RenderResult> seen;
  const RenderResult result =
      renderer.render({.on_progress = {}, .on_iteration = [&](const RenderSoFar& so_far) {
                         EXPECT_TRUE(so_far.develop(false).layers.empty());
                         seen.push_back(so_far.develop(true));
                       }});
  ASSERT_EQ(seen.size(), 4u);
  EXPECT_TRUE(identical(result, renderer.render()));
  EXPECT_TRUE(identical(seen.back(), result));
  scene.settings.render.spp = 2;
  EXPECT_TRUE(identical(seen[1], Renderer(scene, warnings).render()));
}

}  // namespace
}  // namespace lambent::testing
