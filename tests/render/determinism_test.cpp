#include <tbb/global_control.h>

#include "backends/cpu/launcher.h"
#include "compile/compile.h"
#include "formats/load.h"
#include "render/harness.h"
#include "transport/iterations.h"

namespace lambent::testing {
namespace {

const std::map<std::string, Isa> kIsas{
    {"scalar", Isa::kScalar}, {"baseline", Isa::kBaseline}, {"avx2", Isa::kAvx2}, {"avx512", Isa::kAvx512}};

void expect_same_on_any_thread_count(Scene scene) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 7);
  const auto on = [&](uint32_t threads) {
    scene.settings.render.threads = threads;
    return render(scene);
  };
  const Image alone = on(1);
  ASSERT_GT(mean(alone).x, 0.01f);
  EXPECT_EQ(largest_difference(on(2), alone), 0);
  EXPECT_EQ(largest_difference(on(7), alone), 0);
}

class EachIsa : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Available, EachIsa, ::testing::ValuesIn(cpu::available_isas()),
                         [](const auto& test) { return test.param; });

TEST_P(EachIsa, GivesIdenticalPixelsOnOneTwoAndSevenThreads) {
  Scene scene = scene_with_everything(130, 10);
  scene.settings.render.isa = kIsas.at(GetParam());
  expect_same_on_any_thread_count(scene);
}

// Sample for sample: rounding sends a path another way now and then, but no stage may differ.
TEST_P(EachIsa, FollowsTheStagesOnFloat) {
  if (GetParam() == "scalar" || cpu::available_isas().back() != "scalar")
    GTEST_SKIP() << "needs lanes and scalar";
  Scene scene = scene_with_everything(128, 1);
  scene.settings.photons.caustics = Caustics::kOff;  // Rounding would change where they are aimed.
  scene.settings.render.reuse = false;               // One stray path would reach its whole group.
  scene.settings.render.isa = Isa::kScalar;
  const Image scalar = render(scene);
  scene.settings.render.isa = kIsas.at(GetParam());
  Warnings warnings;
  Renderer renderer(scene, warnings);
  EXPECT_EQ(renderer.isa(), GetParam());
  const Image wide = renderer.render().image;
  size_t strays = 0;
  for (size_t i = 0; i < wide.pixels.size(); ++i) {
    strays += near(wide.pixels[i].xyz(), scalar.pixels[i].xyz(), 0.01f) ? 0 : 1;
  }
  EXPECT_LT(strays, wide.pixels.size() / 200);
}

TEST(Determinism, HoldsOnALargeSceneWithCoincidentFaces) {
  SKIP_WITHOUT_CORPUS();
  Warnings warnings;
  Scene scene = read_scene(corpus_folder() / "mitsuba/staircase/scene.xml", warnings);
  scene.settings.film.resolution = {108, 192};
  scene.settings.render.spp = 16;
  expect_same_on_any_thread_count(scene);
}

TEST(Determinism, AnotherSeedGivesOtherNoiseAndTheSamePicture) {
  Scene scene = scene_with_everything(32, 64);
  scene.settings.render.max_depth = 1;
  const Image first = render(scene);
  scene.settings.render.seed = 1;
  const Image second = render(scene);
  EXPECT_GT(mean_difference(first, second), 1e-3f);
  EXPECT_TRUE(near(mean(first), mean(second), 0.03f));
}

TEST(Determinism, CropHasThePixelsOfTheWholeFrame) {
  Scene scene = scene_with_everything(40, 8);
  scene.settings.photons.caustics = Caustics::kOff;  // A crop aims its own.
  const Image whole = render(scene);
  scene.settings.film.crop = {{7, 18, 30, 29}};
  const Image part = render(scene);
  ASSERT_EQ(part.width, 23);
  ASSERT_EQ(part.height, 11);
  EXPECT_TRUE(near(mean(part), mean(whole, 7, 18, 30, 29), 1e-4f));
  EXPECT_TRUE(near(part.at(5, 5).xyz(), whole.at(12, 23).xyz(), 1e-4f));
}

TEST(Determinism, CopyOfAnInterruptedStateGoesOnToTheSamePixels) {
  Warnings warnings;
  const kernel::FlatScene flat = compile(scene_with_everything(128, 1), warnings);
  const auto launcher = [&] { return cpu::make_launcher(flat, cpu::available_isas().front()); };
  transport::RenderState unbroken(flat);
  transport::RenderState broken = unbroken;
  ASSERT_TRUE(transport::run_iterations(*launcher(), unbroken, {64}, {}));

  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  std::atomic<bool> stop = false;
  ASSERT_FALSE(transport::run_iterations(*launcher(), broken, {64, 0, &stop},
                                         [&](double done) { stop = done > 0.3; }));
  ASSERT_EQ(broken.samples, 16);
  transport::RenderState copy = broken;
  ASSERT_TRUE(transport::run_iterations(*launcher(), copy, {64}, {}));
  EXPECT_EQ(
      std::memcmp(copy.pixels.data(), unbroken.pixels.data(), copy.pixels.size() * sizeof copy.pixels[0]), 0);
}

TEST(Determinism, TimeLimitOnlyChoosesWhereToStop) {
  Scene scene =
      parse(kFloorProbe +
            "[lights.a]\ntype = 'area'\nposition = [0, 1, 0]\nlook_at = [0, 0, 0]\n[render]\ntime = 0.05");
  Warnings warnings;
  const RenderResult timed = Renderer(scene, warnings).render();
  EXPECT_FALSE(timed.interrupted);
  scene.settings.render.time = 0;
  scene.settings.render.spp = timed.samples_per_pixel;
  EXPECT_EQ(largest_difference(render(scene), timed.image), 0);
}

}  // namespace
}  // namespace lambent::testing
