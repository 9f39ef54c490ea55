#include "backends/cuda/launcher.h"

#include <gmock/gmock.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "agreement.h"
#include "backends/cpu/launcher.h"
#include "backends/cuda/bvh/build.h"
#include "backends/cuda/wavefront.h"
#include "cuda/compiled.h"
#include "formats/load.h"
#include "formats/voxels/voxels.h"
#include "render/harness.h"
#include "transport/iterations.h"

namespace lambent::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using transport::RenderState;

kernel::FlatScene small_copy(const std::filesystem::path& file, const std::string& overlay = "") {
  const ScratchFolder folder;
  Warnings warnings;
  const auto small = folder.write("small.toml", "[film]\nresolution = [48, 32]\n" + overlay);
  return compiled(load_scene(std::array{file, small}, warnings));
}

kernel::FlatScene scene_with_passes(const std::string& overlay = "") {
  return small_copy(source_folder() / "tools/gpu/passes.toml", overlay);
}

RenderState rendered(transport::Launcher& launcher, RenderState state, uint32_t samples) {
  transport::run_iterations(launcher, state, {samples}, {});
  return state;
}

RenderState on_cpu(const kernel::FlatScene& scene, uint32_t samples) {
  return rendered(*cpu::make_launcher(scene, cpu::available_isas().front()), RenderState(scene), samples);
}

RenderState on_host(const kernel::FlatScene& scene, uint32_t samples) {
  return rendered(*cuda::make_host_launcher(scene), RenderState(scene), samples);
}

::testing::AssertionResult agrees_with_cpu(kernel::FlatScene scene, const RenderState& state) {
  const tools::Film reference = tools::film_of(scene, on_cpu(scene, state.samples));
  tools::reseed(scene, scene.seed + 1);
  const tools::Agreement found = tools::agreement(tools::film_of(scene, state), reference,
                                                  tools::film_of(scene, on_cpu(scene, state.samples)));
  return ::testing::AssertionResult(found.holds(scene))
         << "difference " << found.difference << ", bias " << found.bias;
}

TEST(HostLauncher, AgreesWithTheCpuOnEveryShapeLobeAndLight) {
  kernel::FlatScene scene = compiled(scene_with_everything(32, 1));
  EXPECT_TRUE(agrees_with_cpu(scene, on_host(scene, 32)));

  // The comparison can tell: here the lamps are a tenth brighter.
  kernel::FlatScene wrong = scene;
  for (auto& light : wrong.lights) light.emission *= 1.1f;
  for (auto& light : wrong.distant_lights) light.emission *= 1.1f;
  EXPECT_FALSE(agrees_with_cpu(scene, on_host(wrong, 32)));
}

TEST(HostLauncher, AgreesWithTheCpuOnPassesInACropWindow) {
  const kernel::FlatScene scene = scene_with_passes("crop = [5, 3, 40, 27]");
  ASSERT_GT(scene.window.x, 0u);
  ASSERT_GT(scene.sweeps.size(), 2u);
  ASSERT_GT(scene.probe_count, 0u);
  EXPECT_TRUE(agrees_with_cpu(scene, on_host(scene, 16)));
}

TEST(HostLauncher, AgreesWithTheCpuOnMotionCullingAndClassicShading) {
  for (const std::string integrator : {"whitted", "path"}) {
    const kernel::FlatScene scene =
        small_copy(source_folder() / "tools/gpu/whitted.toml", "[render]\nintegrator = '" + integrator + "'");
    ASSERT_EQ(scene.is_whitted, integrator == "whitted");
    const RenderState state = on_host(scene, 16);
    EXPECT_TRUE(agrees_with_cpu(scene, state)) << integrator;
    // Under `path`, the CPU traces each open shadow ray again to look for sheer objects.
    if (!scene.is_whitted) continue;
    EXPECT_NEAR(static_cast<double>(state.rays) / static_cast<double>(on_cpu(scene, 16).rays), 1, 0.01);
  }
}

TEST(HostLauncher, AgreesWithTheCpuOnWhittedsPasses) {
  const kernel::FlatScene scene = scene_with_passes("[render]\nintegrator = 'whitted'");
  EXPECT_TRUE(agrees_with_cpu(scene, on_host(scene, 16)));
}

TEST(HostLauncher, AgreesWithTheCpuOnExtractedLightsProjectionAndLookup) {
  const std::string map = (source_folder() / "examples/assets/flesh.png").string();
  for (const std::string options : {"lights = 4\nsoftness = 1", "", "[render]\nintegrator = 'lookup'"}) {
    const kernel::FlatScene scene = scene_with_passes(
        fmt::format("transparent = false\n[lights.probe]\ntype = 'environment'\nmapping = 'latlong'\n"
                    "projection = 'ground'\nfile = '{}'\n{}",
                    map, options));
    ASSERT_TRUE(scene.composites);
    EXPECT_TRUE(agrees_with_cpu(scene, on_host(scene, 8))) << options;
  }
}

TEST(HostLauncher, AgreesWithTheCpuOnMediaAndSubsurfaceScattering) {
  const ScratchFolder folder;
  write_vol(VoxelGrid::from_dense({2, 1, 2}, 1, std::array{0.f, 1.f, 3.f, 0.5f}, {}), folder / "a.vol");
  const kernel::FlatScene scene = scene_with_passes(
      fmt::format("[objects.mist]\nshape = 'cube'\nsize = 3\n"
                  "material = {{ type = 'volume', scattering = [0.2, 0.3, 0.4], glow = 0.1, density = {{ "
                  "file = '{}', fit = true }} }}\n"
                  "[objects.wax]\nshape = 'sphere'\nradius = 0.7\n"
                  "material = {{ type = 'openpbr', subsurface_weight = 1, subsurface_radius = 0.5 }}",
                  (folder / "a.vol").string()));
  ASSERT_TRUE(scene.has_glow);
  EXPECT_TRUE(agrees_with_cpu(scene, on_host(scene, 8)));
}

class HostLauncherCorpus : public ::testing::TestWithParam<const char*> {};

TEST_P(HostLauncherCorpus, AgreesWithTheCpu) {
  SKIP_WITHOUT_CORPUS();
  const kernel::FlatScene scene = small_copy(corpus_folder() / "mitsuba" / GetParam() / "scene.xml",
                                             "[passes]\nclassic = true\nalbedo = true\ndepth = true");
  EXPECT_TRUE(agrees_with_cpu(scene, on_host(scene, 16)));
}

INSTANTIATE_TEST_SUITE_P(Scenes, HostLauncherCorpus,
                         ::testing::Values("cornell-box", "living-room", "staircase", "staircase2",
                                           "veach-bidir", "veach-mis"));

TEST(HostLauncher, StopsThePixelsThatTheCpuStops) {
  // The pixels of a catcher never stop.
  const std::string overlay = "[change.objects.floor]\nshadow_catcher = false\n[render]\nnoise = ";
  const kernel::FlatScene scene = scene_with_passes(overlay + "0.1");
  const RenderState state = on_host(scene, 128), expected = on_cpu(scene, 128);
  const auto stopped = std::ranges::count(expected.stopped, 1);
  ASSERT_GT(stopped, 100);
  ASSERT_FALSE(expected.all_stopped);
  EXPECT_FALSE(state.all_stopped);
  int different = 0;
  for (size_t i = 0; i < state.pixels.size(); ++i)
    different += state.pixels[i].samples != expected.pixels[i].samples;
  EXPECT_LT(different, stopped / 20);

  const RenderState loose = on_host(scene_with_passes(overlay + "1"), 4096);
  EXPECT_TRUE(loose.all_stopped);
  EXPECT_LT(loose.samples, 4096u);
}

TEST(HostLauncher, GivesTheSameFilmWithAnyThreadsAndMemoryAndAfterAStop) {
  const kernel::FlatScene scene = scene_with_passes();
  const RenderState whole = on_host(scene, 32);

  // With so few paths, the last iteration takes two batches. It is stopped in the second.
  const auto cramped =
      cuda::make_wavefront(cuda::make_host_executor(1 << 28, 1), scene, cuda::build_bvh(scene));
  RenderState state(scene);
  tbb::task_arena(1).execute([&] { state = rendered(*cramped, state, 16); });
  EXPECT_FALSE(cramped->advance(state, 32, [](double done) { return done < 0.8; }));
  cramped->collect(state);
  EXPECT_EQ(std::ranges::max(state.pixels, {}, &kernel::PixelSum::samples).samples, 32u);
  EXPECT_EQ(std::ranges::min(state.pixels, {}, &kernel::PixelSum::samples).samples, 16u);

  state = rendered(*cuda::make_host_launcher(scene), state, 32);
  EXPECT_TRUE(tools::film_of(scene, state) == tools::film_of(scene, whole));
  EXPECT_EQ(state.rays, whole.rays);
}

// A room lit by one bright patch of its ceiling, and not by the lamp outside. It is large enough to learn.
kernel::FlatScene room_to_learn(bool learns) {
  Scene scene = parse(R"(
      render.max_depth = 3
      passes = { indirect = true, depth = true }
      camera = { position = [0, 0, 0.9], look_at = [0, -0.7, -1], fov = 60 }
      objects.room = { shape = "cube", size = 2, material = { type = "diffuse", color = 0.6 } }
      lights.outside = { type = "point", position = [0, 3, 0], intensity = 4 }
      lights.up = { type = "spot", position = [0.5, 0, 0], direction = [0, 1, 0] })",
                      128, 1);
  scene.settings.render.learning = learns;
  scene.settings.render.reuse = false;  // Which the GPU lacks.
  return compiled(scene);
}

TEST(HostLauncher, LearnsAsMuchAsTheCpu) {
  const auto noise_of = [](kernel::FlatScene scene, const auto& render) {
    const tools::Film first = tools::film_of(scene, render(scene, 32));
    tools::reseed(scene, scene.seed + 1);
    const tools::Film second = tools::film_of(scene, render(scene, 32));
    double sum = 0;
    for (size_t i = 0; i < first[0].size(); ++i) sum += square(first[0][i] - second[0][i]);
    return sum;
  };
  const kernel::FlatScene scene = room_to_learn(true);
  const double noise = noise_of(scene, on_host);
  EXPECT_LT(noise, 0.7 * noise_of(room_to_learn(false), on_cpu));
  EXPECT_NEAR(noise / noise_of(scene, on_cpu), 1, 0.1);
  const RenderState state = on_host(scene, 16);
  EXPECT_TRUE(agrees_with_cpu(scene, state));
  EXPECT_FALSE(state.lights.slots.empty());
  const auto legs_of_a_path = [](const RenderState& ended) {
    double sum = 0;
    for (const kernel::Allotment& allotment : ended.allotments) sum += allotment.legs;
    return sum / static_cast<double>(kernel::kFirstSharing * ended.allotments.size());
  };
  EXPECT_NEAR(legs_of_a_path(state), 3, 1);  // The room is closed, and the depth is 3.
  EXPECT_NEAR(legs_of_a_path(state), legs_of_a_path(on_cpu(scene, 16)), 0.01);
  EXPECT_GT(std::ranges::max(state.pixels, {}, &kernel::PixelSum::samples).samples, 16u);
}

TEST(HostLauncher, LearnsTheSameWithAnyThreadsAndMemoryAndAfterAStop) {
  const kernel::FlatScene scene = room_to_learn(true);
  const auto cramped =
      cuda::make_wavefront(cuda::make_host_executor(1 << 28, 1), scene, cuda::build_bvh(scene));
  RenderState state(scene);
  tbb::task_arena(1).execute([&] { state = rendered(*cramped, state, 8); });
  EXPECT_FALSE(cramped->advance(state, 16, [](double done) { return done < 0.7; }));
  cramped->collect(state);
  state = rendered(*cuda::make_host_launcher(scene), state, 20);
  EXPECT_TRUE(tools::film_of(scene, state) == tools::film_of(scene, on_host(scene, 20)));
}

TEST(HostLauncher, FitsItselfIntoTheMemoryOrSaysWhatItNeeds) {
  const kernel::FlatScene scene = scene_with_passes();
  const cuda::Bvh bvh = cuda::build_bvh(scene);
  const auto with_mebibytes = [&](size_t count) {
    return cuda::make_wavefront(cuda::make_host_executor(count << 20, 1 << 20), scene, bvh);
  };
  EXPECT_EQ(rendered(*with_mebibytes(32), RenderState(scene), 2).pixels[0].samples, 2u);
  EXPECT_THAT([&] { with_mebibytes(2); }, ThrowsMessage<Error>(HasSubstr("which has 1 MiB to spare; use")));
}

TEST(GpuLauncher, AgreesWithTheCpuOrSaysThatThereIsNoGpu) {
  const kernel::FlatScene scene = scene_with_passes();
  if (cuda::list_devices().empty()) {
    EXPECT_THAT([&] { cuda::make_launcher(scene); }, ThrowsMessage<Error>(HasSubstr("Use the device 'cpu'")));
  } else if (std::filesystem::exists(cuda::installed_kernels())) {
    EXPECT_TRUE(agrees_with_cpu(scene, rendered(*cuda::make_launcher(scene), RenderState(scene), 16)));
  } else {
    GTEST_SKIP() << "there is a GPU, but there was no nvcc to build its kernels";
  }
}

}  // namespace
}  // namespace lambent::testing
