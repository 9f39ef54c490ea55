#include <gmock/gmock.h>

#include "formats/load.h"
#include "gather/hemisphere.h"
#include "gather/sequence.h"
#include "rooms.h"

namespace lambent::testing {
namespace {

float count_dots(const Scene& scene, const std::string& pass = "cache_points") {
  const Image dots = layer(render_passes(scene, {pass}), pass);
  return mean(dots).x * to_float(dots.pixels.size());
}

TEST(Gather, SumsTheBouncesInAHollowSphere) {
  for (const auto& [bounces, expected] : {std::pair{0, 0.5}, {1, 0.75}, {2, 0.875}, {64, 1.0}}) {
    const Scene scene = under_gather(hollow_sphere(), {fmt::format("gi.bounces={}", bounces)});
    EXPECT_TRUE(near(mean(render(scene)), expected, 0.004f)) << bounces;
  }
  EXPECT_TRUE(near(mean(render(under_gather(hollow_sphere(), {"render.max_depth=3"}))), 0.875, 0.004f));
}

void expect_equal_quarters(const Image& image, const Image& truth, float tolerance) {
  const uint32_t half = image.width / 2;
  for (const uint32_t y : {0u, half}) {
    for (const uint32_t x : {0u, half})
      EXPECT_TRUE(
          near(mean(image, x, y, x + half, y + half), mean(truth, x, y, x + half, y + half), tolerance));
  }
}

TEST(Gather, PhotonsBringTheBouncesAndTheCaustic) {
  const Scene scene = room(32, 32);
  const RenderResult truth = render_passes(with(scene, {"render.spp=1024"}), {"caustics"});
  for (const char* bounces : {"gi.bounces=1", "gi.bounces=2"}) {
    SCOPED_TRACE(bounces);
    EXPECT_TRUE(near(mean(render(under_gather(hollow_sphere(), {"gi.photons=50000", bounces}))), 1, 0.02f));
    const RenderResult result = render_passes(under_gather(scene, {"gi.photons=50000", bounces}),
                                              {"caustics", "classic", "photons", "cache_points"});
    expect_equal_quarters(result.image, truth.image, 0.05f);
    EXPECT_TRUE(near(mean(layer(result, "caustics")), mean(layer(truth, "caustics")), 0.15f));
    expect_sets_to_add_up(result);
    EXPECT_GT(mean(layer(result, "photons")).x, 1);
    EXPECT_EQ(mean(layer(result, "cache_points")).x > 0, std::string(bounces).ends_with('2'));
  }
}

TEST(Gather, AgreesWithPathTracing) {
  Scene scene = room(32, 64);
  called(scene.objects, "ball").hidden = true;  // Its caustic is smaller than a group of pixels.
  const Image truth = render(with(scene, {"render.spp=256"}));
  expect_equal_quarters(render(under_gather(scene, {"gi.view_rate=256"})), truth, 0.03f);
  EXPECT_TRUE(near(mean(render(under_gather(scene, {"gi.preset=preview"}))), mean(truth), 0.03f));

  const Scene everything = scene_with_everything(24, 128);
  for (const char* preset : {"gi.preset=preview", "gi.preset=final"}) {
    EXPECT_TRUE(near(mean(render(under_gather(everything, {preset}))),
                     mean(render(with(everything, {"gi.caustics=off"}))), 0.03f))
        << preset;
  }
}

TEST(Gather, PreviewsCountTheSkyOnce) {
  const Scene scene = parse(kFloorProbe +
                            "[lights]\nsky = { type = 'environment' }\n"
                            "panel = { type = 'area', shape = 'disc', position = [0, 1, 0], direction = [0, "
                            "-1, 0], intensity = 3 }");
  // The disc fills half of the floor's sky, by cosine.
  EXPECT_TRUE(near(mean(render(under_gather(scene, {"gi.preset=preview"}))), 0.5 * (0.5 + 0.5 * 3), 0.02f));
}

TEST(Gather, EverySequenceIsUnbiasedAndTheEvenOnesBeatChance) {
  constexpr uint32_t kSeeds = 200;
  const auto error = [](GatherSequence sequence, GatherScrambling scrambling) {
    std::vector<Vec2f> points(48);
    double sum = 0, squares = 0;
    for (uint32_t seed = 0; seed < kSeeds; ++seed) {
      gathering::fill_pattern(sequence, scrambling, hash(seed), points);
      double off = -0.25;
      for (const Vec2f& point : points) off += point.x * point.y / 48.0;
      sum += off;
      squares += off * off;
    }
    EXPECT_LT(std::abs(sum / kSeeds), scrambling == GatherScrambling::kOff ? 0.06 : 0.006);
    return squares;
  };
  for (const auto scrambling : {GatherScrambling::kOwen, GatherScrambling::kShift, GatherScrambling::kOff}) {
    error(GatherSequence::kRandom, scrambling);
    for (const auto sequence : {GatherSequence::kSobol, GatherSequence::kHalton, GatherSequence::kHammersley})
      EXPECT_LT(error(sequence, scrambling), 0.25 * error(GatherSequence::kRandom, GatherScrambling::kOwen));
  }
  const Scene scene = under_gather(room(16, 1), {"gi.view_rate=8"});
  for (const char* setting : {"gi.seed=1", "gi.sequence=halton", "gi.scrambling=none", "gi.sec_rate=1"})
    EXPECT_GT(largest_difference(render(scene), render(with(scene, {setting}))), 0) << setting;
}

// Under a ceiling at height 1 that glows where x > 0, irradiance over pi is (1 + x / sqrt(1 + x^2)) / 2.
TEST(Gather, GradientsMatchAClosedForm) {
  std::vector<Vec2f> pattern(4096);
  gathering::fill_pattern(GatherSequence::kSobol, GatherScrambling::kOwen, 1, pattern);
  gathering::Site site{};
  site.normal = site.shading_normal = {0, 0, 1};
  const kernel::Gathering settings{};
  kernel::SceneView scene{};
  scene.gathering = &settings;
  std::vector<gathering::Path> paths(pattern.size() + gathering::kFeelers);
  gathering::start_rays(scene, site, pattern, 0, paths.data());
  std::vector<Vec4f> sums;
  std::vector<float> distances;
  for (const gathering::Path& path : paths) {
    sums.push_back(Vec4f{1, 1, 1, 0} * (path.ray.direction.x > 0 ? 1.f : 0.f));
    distances.push_back(1 / path.ray.direction.z);
  }
  const gathering::CachePoint point =
      gathering::estimate(site, pattern, sums.data(), distances.data(), {0.1f, 0.1f}, 1).point;
  EXPECT_NEAR(point.light.x, 0.5, 1e-3);
  EXPECT_NEAR(point.by_x.x, 0.5, 0.02);
  EXPECT_NEAR(point.by_y.x, 0, 0.02);
  EXPECT_NEAR(point.by_tilt_x.x, 0.5, 0.04);
  EXPECT_NEAR(point.by_tilt_y.x, 0, 0.02);
}

// The camera sees a lit floor, and through a hidden lid the same floor inside a closed box.
TEST(Gather, LeaksNoLightThroughThinWalls) {
  const Scene scene = parse(R"(
[camera]
type = "orthographic"
position = [0, 1.5, 0]
look_at = [0, 0, 0]
size = 4
[lights]
bulb = { type = "point", position = [0, 1.9, 0], intensity = 100 }
[objects]
walls = { shape = "cube", size = [6, 2, 6], position = [0, 1, 0] }
box = { shape = "cube", size = [2, 1, 2], rotate = [0, 25, 0], visibility = { camera = false } }
)",
                            64, 4);
  const Image truth = render(with(scene, {"render.spp=64"}));
  for (const char* setting : {"gi.preset=preview", "gi.max=-3", "gi.interpolate=false"}) {
    const Image image = render(under_gather(scene, {setting, "gi.view_rate=10"}));
    uint32_t dark = 0, leaks = 0;
    for (uint32_t y = 1; y < 63; ++y) {
      for (uint32_t x = 1; x < 63; ++x) {
        if (mean(truth, x - 1, y - 1, x + 2, y + 2).x > 0) continue;
        ++dark;
        leaks += image.at(x, y).x > 0 ? 1 : 0;
      }
    }
    EXPECT_GT(dark, 700);
    EXPECT_EQ(leaks, 0) << setting;
  }
}

TEST(Gather, KeepsTextureAndBumpsBehindAMirror) {
  const Scene scene = parse(R"(
[illumination]
direct = false
[camera]
type = "orthographic"
position = [0, 1, 1]
direction = [0, 0, -1]
size = 0.6
[lights]
spot = { type = "spot", position = [1, 1, 0], direction = [1, 0, 0], intensity = 100 }
[textures]
checks = { type = "checker", scale = 40 }
hills = { type = "noise", scale = 8 }
[objects]
floor = { shape = "rectangle", size = 4, rotate = [-90, 0, 0], material = { type = "diffuse", color = "checks", bump = { texture = "hills", factor = 0.03 } } }
wall = { shape = "rectangle", size = 4, position = [2, 1, 0], direction = [-1, 0, 0] }
mirror = { shape = "rectangle", size = 1, position = [0, 1, 0], direction = [0, -1, 1], material = { type = "conductor" } }
)",
                            16, 512);
  const Image truth = render(with(scene, {"render.spp=16384", "gi.caustics=off"}));
  const Scene coarse = under_gather(scene, {"gi.min=-3", "gi.max=-3", "gi.view_rate=4096", "gi.sec_rate=4"});
  const float smooth = mean_difference(render(coarse), truth);
  EXPECT_LT(smooth, 0.08f * mean(truth).x);
  EXPECT_LT(smooth, 0.5f * mean_difference(render(with(coarse, {"gi.interpolate=false"})), truth));
}

TEST(Gather, LevelsAndContrastDecideThePoints) {
  const Scene flat = under_gather(parse(kFloorProbe + "[lights]\nsky = { type = 'environment' }", 32, 1),
                                  {"gi.view_rate=4"});
  EXPECT_EQ(count_dots(with(flat, {"gi.min=-3"})), 16);
  EXPECT_EQ(count_dots(with(flat, {"gi.min=0"})), 1024);
  EXPECT_NEAR(count_dots(with(flat, {"gi.min=1"})), 4096, 8);
  const Scene scene = under_gather(room(64, 1), {"gi.sec_rate=8"});
  const float edges = count_dots(with(scene, {"gi.contrast=255"}));
  EXPECT_GT(edges, 1.5f * count_dots(with(scene, {"gi.max=-3"})));
  EXPECT_LT(edges, 64 * 64 / 4);
  // Large enough that the points for edges and corners leave open walls for contrast to divide.
  const Scene large = with(scene, {"film.resolution=128x128"});
  EXPECT_GT(count_dots(with(large, {"gi.contrast=2"})), 1.1f * count_dots(with(large, {"gi.contrast=255"})));
  EXPECT_THROW(render(with(scene, {"gi.min=0", "gi.max=-1"})), Error);
}

// Most of a box's points share one coordinate with many others, which must not hide them from the search.
TEST(Gather, FindsThePointsOnWallsAlongTheAxes) {
  Warnings warnings;
  const Scene scene = load_scene(std::array{source_folder() / "examples" / "cornell.toml"}, warnings);
  EXPECT_LT(count_dots(under_gather(
                scene, {"film.resolution=200x200", "render.spp=1", "gi.contrast=255", "gi.sec_rate=4"})),
            200 * 200 / 10);
}

TEST(Gather, WithoutInterpolationAGroupSharesOneValue) {
  const Scene scene = under_gather(parse(kFloorProbe + R"(
[lights]
sky = { type = "environment" }
[objects.ball]
shape = "sphere"
position = [0, 2, 0]
)",
                                         16, 1),
                                   {"gi.max=-3", "gi.view_rate=16", "illumination.direct=false",
                                    "gi.interpolate=false", "film.center_single_sample=true"});
  const Image image = render(scene);
  EXPECT_NEAR(image.at(1, 1).x, image.at(6, 6).x, 1e-7);
  EXPECT_GT(std::abs(image.at(6, 6).x - image.at(10, 10).x), 1e-5);
}

TEST(Gather, PassesAddUpStayPureAndLeaveTheBeauty) {
  for (const char* setting :
       {"gi.preset=preview", "gi.preset=final", "gi.interpolate=false", "render.clamp=2"}) {
    SCOPED_TRACE(setting);
    const Scene scene = under_gather(room(24, 4), {setting, "gi.view_rate=16"});
    const RenderResult result = render_passes(scene, {"classic", "lightgroups", "bounces", "modes", "lobes"});
    expect_sets_to_add_up(result);
    EXPECT_EQ(mean(layer(result, "light_red")).z + mean(layer(result, "light_blue")).x, 0);
    EXPECT_EQ(largest_difference(result.image, render(scene)), 0);
  }
}

TEST(Gather, ExpressionsSeeThroughTheCache) {
  const RenderResult sphere =
      render_passes(under_gather(hollow_sphere()), {"two=CDDL", "three=CD{3}L", "four=CD{4}L"});
  EXPECT_TRUE(near(mean(layer(sphere, "two")), 0.25, 0.005f));
  EXPECT_TRUE(near(mean(layer(sphere, "three")), 0.125, 0.005f));
  EXPECT_TRUE(near(mean(layer(sphere, "four")), 0.0625, 0.02f));

  const std::vector<std::string> passes{"via_block=CD.*'block'.*", "mirrored=C'mirror'DD+L"};
  const RenderResult truth = render_passes(room(24, 1024), passes, true);
  const RenderResult result =
      render_passes(under_gather(room(24, 64), {"gi.view_rate=256", "gi.min=0"}), passes, true);
  for (const char* name : {"via_block", "mirrored"})
    EXPECT_TRUE(near(mean(layer(result, name)), mean(layer(truth, name)), 0.1f)) << name;
}

TEST(Gather, GivesTheSamePixelsOnAnyNumberOfThreads) {
  const Scene scene = under_gather(scene_with_everything(80, 1), {"gi.view_rate=8", "render.threads=1"});
  const RenderResult one = render_passes(scene, {"indirect", "cache_points"});
  const RenderResult many = render_passes(with(scene, {"render.threads=7"}), {"indirect", "cache_points"});
  EXPECT_EQ(largest_difference(one.image, many.image), 0);
  for (const char* name : {"indirect", "cache_points"})
    EXPECT_EQ(largest_difference(layer(one, name), layer(many, name)), 0);
}

TEST(Gather, DoesWithoutPhotonsUnderMotionBlur) {
  Scene scene = under_gather(room(16, 2));
  called(scene.objects, "block").motion = {0, 0.2, 0};
  Warnings warnings;
  Renderer renderer(with(scene, {"gi.photons=1000"}), warnings);
  EXPECT_EQ(largest_difference(renderer.render().image, render(scene)), 0);
  EXPECT_THAT(warnings.messages(), ::testing::ElementsAre(::testing::HasSubstr("gi.photons")));
}

TEST(Gather, RunsOnTheCpuAndSaysSo) {
  Warnings warnings;
  Renderer renderer(under_gather(hollow_sphere(), {"render.device=cuda"}), warnings);
  EXPECT_TRUE(near(mean(renderer.render().image), 1, 0.01f));
  EXPECT_THAT(warnings.messages(), ::testing::ElementsAre(::testing::HasSubstr("runs on the CPU")));
}

}  // namespace
}  // namespace lambent::testing
