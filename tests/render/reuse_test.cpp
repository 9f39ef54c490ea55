// The reuse of paths among pixels, which needs an image of 128x128 or more. Dealing keeps a patch's total
// whatever it gets wrong, so these tests look at single pixels.

#include <algorithm>

#include "backends/cpu/launcher.h"
#include "compile/compile.h"
#include "render/harness.h"
#include "transport/iterations.h"

namespace lambent::testing {
namespace {

// A wide view, so that light changes much within a patch. The post stands in the way of many links.
Scene room(const std::string& more, uint32_t spp = 12) {
  return parse(R"(
render.max_depth = 3
gi.caustics = "off"
camera = { position = [0, 0, 0.9], look_at = [0, -0.6, -1], fov = 100 }
textures.checks = { type = "checker", scale = 6 }
objects.room = { shape = "cube", size = 2, material = { type = "plastic", color = [0.7, 0.5, 0.3], roughness = 0.6 } }
objects.post = { shape = "cube", size = [0.1, 1.4, 0.1], position = [0.1, -0.3, -0.2], material = { type = "diffuse", color = "checks" } }
)" + more,
               128, spp);
}

const std::string kPanel = R"(
lights.panel = { type = "area", position = [-0.6, 0.2, -0.4], look_at = [1, -1, 0], scale = 0.6, intensity = 6 }
)";

using Pair = std::array<Image, 2>;

Pair two_seeds(Scene scene, bool reuses, const std::string& pass = "") {
  scene.settings.render.reuse = reuses;
  Pair images;
  for (uint32_t i = 0; i < 2; ++i) {
    scene.settings.render.seed = i + (reuses ? 2 : 0);
    images[i] = pass.empty() ? render(scene) : layer(render_passes(scene, {"a=" + pass}), "a");
  }
  return images;
}

// The mean product of two independent errors is the squared bias. Returns it in standard errors.
double bias_of(const Pair& ours, const Pair& plain) {
  double sum = 0, squares = 0;
  for (size_t i = 0; i < ours[0].pixels.size(); ++i) {
    const auto error = [&](size_t seed) {
      const float a = average(ours[seed].pixels[i].xyz()), b = average(plain[seed].pixels[i].xyz());
      return clamp(a - b, -1.f, 1.f);
    };
    sum += error(0) * error(1);
    squares += square(error(0) * error(1));
  }
  return sum / std::sqrt(squares);
}

float noise_of(const Pair& images) { return mean_difference(images[0], images[1]); }

struct Case {
  const char* name;
  std::string more;
  const char* pass = "";
};

class ReuseIn : public ::testing::TestWithParam<Case> {};

TEST_P(ReuseIn, LowersTheNoiseAndAddsNoBias) {
  const Scene scene = room(GetParam().more);
  const Pair ours = two_seeds(scene, true, GetParam().pass), plain = two_seeds(scene, false, GetParam().pass);
  EXPECT_LT(noise_of(ours), 0.85f * noise_of(plain));
  EXPECT_LT(bias_of(ours, plain), 4);
  EXPECT_TRUE(near(mean(ours[0]) + mean(ours[1]), mean(plain[0]) + mean(plain[1]), 0.01f));
}

INSTANTIATE_TEST_SUITE_P(Rooms, ReuseIn,
                         ::testing::Values(Case{"LampsOfEachKind", kPanel + R"(
lights.spot = { type = "spot", position = [0.6, 0, -0.5], look_at = [0, -1, -1], intensity = 2 }
lights.bulb = { type = "point", position = [0.5, -0.6, 0.2], intensity = 0.5 }
lights.globe = { type = "area", shape = "sphere", radius = 0.2, position = [-0.5, -0.7, 0], intensity = 3 })"},
                                           Case{"CutOutsAndFog", kPanel + R"(
objects.screen = { shape = "rectangle", size = 0.8, position = [-0.2, -0.3, -0.4], rotate = [0, 60, 0], material = { type = "diffuse", opacity = 0.5 } }
objects.fog = { shape = "sphere", radius = 0.3, position = [0.5, -0.6, -0.4], material = { type = "dielectric", ior = 1, scattering = 4 } })"},
                                           Case{"LightLinks", kPanel + R"(
lights.own = { type = "area", position = [0.5, 0, 0.3], look_at = [0, -0.3, -0.2], intensity = 9, shines_on = "post" })"},
                                           Case{"APassOfOneLobe", kPanel, "C<RD>.+L"}),
                         [](const auto& one) { return one.param.name; });

TEST(Reuse, TheTestOfBiasFindsAShiftOfOnePixel) {
  const Scene scene = room(kPanel);
  Pair shifted = two_seeds(scene, true);
  for (Image& image : shifted) std::ranges::rotate(image.pixels, image.pixels.begin() + 1);
  EXPECT_GT(bias_of(shifted, two_seeds(scene, false)), 8);
}

TEST(Reuse, LeavesThePassesOfDataAsTheyAre) {
  // Until samples are shared out by the noise.
  Scene scene = room(kPanel, 4);
  scene.settings.render.time = 1e6;  // Or it would be a glance, which reuses nothing.
  const std::vector<std::string> passes{"cryptomatte", "albedo", "depth"};
  const RenderResult ours = render_passes(scene, passes);
  scene.settings.render.reuse = false;
  const RenderResult plain = render_passes(scene, passes);
  EXPECT_GT(mean_difference(ours.image, plain.image), 1e-3f);
  for (const Layer& one : plain.layers)
    EXPECT_LT(largest_difference(layer(ours, one.name), layer(plain, one.name)), 1e-5f) << one.name;
}

TEST(Reuse, KeepsToANoiseLevelWithFewerSamples) {
  Scene scene = room(kPanel, 128);
  scene.settings.render.noise = 0.05;
  const RenderResult ours = render_passes(scene, {"samples"});
  ++scene.settings.render.seed;
  const Image other = render(scene);
  double squares = 0;
  for (size_t i = 0; i < other.pixels.size(); ++i) {
    const float a = luminance(ours.image.pixels[i].xyz()), b = luminance(other.pixels[i].xyz());
    squares += square(a - b) / 2 / (square((a + b) / 2) + 0.01f);
  }
  EXPECT_LT(std::sqrt(squares / static_cast<double>(other.pixels.size())), 0.05);
  scene.settings.render.reuse = false;
  EXPECT_LT(mean(layer(ours, "samples")).x,
            0.8f * mean(layer(render_passes(scene, {"samples"}), "samples")).x);
}

TEST(Reuse, RestsWhereItHasNotPaid) {
  const auto resting_share = [](const Scene& scene) {
    Warnings warnings;
    const CompiledScene compiled = compile(scene, warnings);
    transport::RenderState state(compiled);
    run_iterations(*cpu::make_launcher(compiled, cpu::available_isas()[0]), state, {8}, {});
    return 1 - static_cast<double>(std::ranges::count(state.reuse_rests, 0u)) / (128 * 128);
  };
  EXPECT_EQ(resting_share(parse(kFloorProbe + "[lights.sun]\ntype = 'directional'", 128, 8)), 1);
  EXPECT_LT(resting_share(room(kPanel)), 0.5);
}

TEST(Reuse, IsTheSameOnAnyNumberOfThreads) {
  Scene scene = room(kPanel, 8);
  scene.settings.render.threads = 1;
  const Image alone = render(scene);
  scene.settings.render.threads = 7;
  EXPECT_EQ(largest_difference(render(scene), alone), 0);
}

TEST(Reuse, IsOffWhereALinkCouldNotStandForAPath) {
  for (const char* key :
       {"holdout = true", "shadow_catcher = true", "visibility.shadow = false", "visibility.specular = false",
        "blur = [{ position = [0, 0, 0] }, { position = [0.1, 0, 0] }]"}) {
    Scene scene = room(kPanel + "[objects.ball]\nshape = 'sphere'\nradius = 0.1\n" + key, 2);
    const Image ours = render(scene);
    scene.settings.render.reuse = false;
    EXPECT_EQ(largest_difference(ours, render(scene)), 0) << key;
  }
}

}  // namespace
}  // namespace lambent::testing
