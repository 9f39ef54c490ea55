#include <tbb/task_arena.h>

#include <algorithm>

#include "backends/cpu/launcher.h"
#include "backends/cuda/launcher.h"
#include "compile/compile.h"
#include "kernel/photons/search.h"
#include "photons/scenes.h"
#include "transport/caustics.h"
#include "transport/iterations.h"

namespace lambent::testing {
namespace {

using transport::RenderState;

CompiledScene compiled(const Scene& scene) {
  Warnings warnings;
  return compile(scene, warnings);
}

std::unique_ptr<transport::Launcher> on_cpu(const kernel::FlatScene& scene) {
  return cpu::make_launcher(scene, cpu::available_isas().front());
}

std::unique_ptr<transport::Launcher> merging(std::unique_ptr<transport::Launcher> launcher,
                                             const kernel::FlatScene& scene) {
  return transport::with_caustics(std::move(launcher), scene, {true, size_t{1} << 28, 1, 0},
                                  [&scene] { return on_cpu(scene); });
}

RenderState rendered(transport::Launcher& launcher, RenderState state, uint32_t samples) {
  transport::run_iterations(launcher, state, {samples}, {});
  return state;
}

std::vector<double> greens(const RenderState& state) {
  std::vector<double> values;
  values.reserve(state.pixels.size());
  for (const kernel::PixelSum& pixel : state.pixels) values.push_back(pixel.light.y / pixel.samples);
  return values;
}

TEST(PhotonRounds, GiveTheSamePixelsOnAnyNumberOfThreads) {
  Scene scene = parse(kBalls + kBulb, 32, 8);
  scene.settings.render.threads = 1;
  const Image alone = render(scene);
  EXPECT_GT(mean_difference(alone, render(with_caustics(scene, Caustics::kOff))), 1e-3f);
  scene.settings.render.threads = 7;
  EXPECT_EQ(largest_difference(render(scene), alone), 0);
}

TEST(PhotonRounds, GoOnFromAnInterruptedStateToTheSamePixels) {
  // Large enough to learn a guide and to share out samples.
  Scene source = parse(kBalls + kBulb, 128, 16);
  source.passes = {{"caustics", {}, "", ""}, {"cryptomatte", {}, "", ""}};
  const CompiledScene scene = compiled(source);
  ASSERT_TRUE(scene.allocates_samples);
  const RenderState unbroken = rendered(*merging(on_cpu(scene), scene), RenderState(scene), 16);

  const auto first = merging(on_cpu(scene), scene);
  RenderState state = rendered(*first, RenderState(scene), 8);
  tbb::task_arena(1).execute(
      [&] { ASSERT_FALSE(first->advance(state, 16, [](double done) { return done < 0.7; })); });
  const RenderState resumed = rendered(*merging(on_cpu(scene), scene), state, 16);
  EXPECT_TRUE(greens(resumed) == greens(unbroken));
  EXPECT_TRUE(resumed.layers == unbroken.layers);
}

TEST(PhotonRounds, TheGpusKernelsMergeAsTheCpuDoes) {
  Scene source = parse(kBalls + kBulb + "[lights.sky]\ntype = 'sky'\nintensity = 0.1\n", 24, 8);
  source.passes = {{"caustics", {}, "", ""}};
  const CompiledScene scene = compiled(source);
  const auto error = [](const RenderState& a, const RenderState& b) {
    double sum = 0;
    for (size_t i = 0; i < a.layers[0].size(); ++i) sum += std::abs(a.layers[0][i] - b.layers[0][i]);
    return sum;
  };
  const RenderState expected = rendered(*merging(on_cpu(scene), scene), RenderState(scene), 8);
  const RenderState actual =
      rendered(*merging(cuda::make_host_launcher(scene), scene), RenderState(scene), 8);
  EXPECT_LT(error(actual, expected), 0.02 * error(rendered(*on_cpu(scene), RenderState(scene), 8), expected));
}

transport::PhotonMaps maps_of(const kernel::FlatScene& scene, uint32_t count,
                              size_t bytes = size_t{1} << 28) {
  const auto launcher = on_cpu(scene);
  return transport::trace_photon_maps(scene, *launcher->photon_tracer(), {count, bytes, 1});
}

TEST(PhotonMaps, ASearchFindsEachPhotonThatReachesAPointOnce) {
  const transport::PhotonMap map = maps_of(compiled(parse(kBalls + kBulb)), 3000).global;
  ASSERT_GT(map.photons.size(), 2000u);
  const size_t count = map.buckets[map.grid.bucket_mask + 1];  // The rest repeat the first bucket.
  for (size_t i = 0; i < count; i += 7) {
    const Vec3f point = map.photons[i].position + Vec3f{0.01f, 0, -0.02f};
    std::vector<float> found, expected;
    kernel::find_photons(map.view(), point, false, 0.f, kHuge, true,
                         [&](uint32_t index, bool) { found.push_back(map.photons[index].position.x); });
    for (const auto& photon : std::span(map.photons).first(count)) {
      if (length_squared(photon.position - point) < square(photon.radius))
        expected.push_back(photon.position.x);
    }
    std::ranges::sort(found);
    std::ranges::sort(expected);
    ASSERT_EQ(found, expected);
  }
}

float power_of(const transport::PhotonMap& map, uint32_t kinds) {
  double sum = 0;
  for (const auto& photon : map.photons) sum += (photon.flags & kinds) != 0 ? photon.power.y : 0;
  return static_cast<float>(sum);
}

TEST(PhotonMaps, AClosedRoomHoldsTheSumOfItsBounces) {
  // A glass ball loses nothing, and the walls half.
  const transport::PhotonMaps maps = maps_of(compiled(parse(R"(
[camera]
position = [0, 0, 1.5]
look_at = [0, 0, 0]
[objects.room]
shape = "sphere"
radius = 2
material = { type = "diffuse", color = 0.5 }
[objects.glass]
shape = "sphere"
radius = 0.6
material = { type = "dielectric" }
[lights.bulb]
type = "point"
position = [0, 1, 0]
)")),
                                             100000);
  const float through_glass = 2 * kPi * (1 - 0.8f);
  EXPECT_NEAR(power_of(maps.global, kernel::kDirectPhoton), 4 * kPi - through_glass, 0.25f);
  EXPECT_NEAR(power_of(maps.global, kernel::kCausticPhoton), through_glass, 0.06f);
  EXPECT_NEAR(power_of(maps.global, kernel::kIndirectPhoton), 4 * kPi, 0.3f);
  EXPECT_NEAR(power_of(maps.caustic, kernel::kAnyPhoton), through_glass, 0.02f);
}

TEST(PhotonMaps, StayWithinTheirCountAndTheirMemory) {
  const CompiledScene scene = compiled(parse(kBalls + kBulb));
  EXPECT_NEAR(static_cast<double>(maps_of(scene, 20000).global.photons.size()), 20000, 1000);
  constexpr size_t kBytes = 4 << 20;
  const transport::PhotonMaps maps = maps_of(scene, 1 << 28, kBytes);
  size_t bytes = 0;
  for (const transport::PhotonMap* map : {&maps.global, &maps.caustic}) {
    map->view([&](const auto& table) {
      bytes += std::span(table).size_bytes();
      return table.data();
    });
  }
  EXPECT_GT(bytes, kBytes / 4);
  EXPECT_LT(bytes, kBytes);
}

}  // namespace
}  // namespace lambent::testing
