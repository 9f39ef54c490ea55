#include <gmock/gmock.h>

#include "formats/load.h"
#include "photons/scenes.h"

namespace lambent::testing {
namespace {

// The mean of irradiance(x, z) over the square that kFloor's camera sees, as that floor's radiance.
template <class Irradiance>
double floor_radiance(const Irradiance& irradiance) {
  constexpr int kSteps = 200;
  double sum = 0;
  for (int i = 0; i < kSteps; ++i) {
    for (int j = 0; j < kSteps; ++j)
      sum += irradiance((2 * i + 1.0) / kSteps - 1, (2 * j + 1.0) / kSteps - 1);
  }
  return sum / (kSteps * kSteps) * 0.5 / kPi;
}

// From a point light of intensity 10 at (across, height, 0).
double lit_from(double across, double height = 3) {
  return floor_radiance([&](double x, double z) {
    return 10 * height / std::pow(square(x - across) + square(height) + z * z, 1.5);
  });
}

Scene mirrored(const std::string& more, uint32_t depth = 2) {
  Scene scene = parse(kFloor + kMirror + more, 32, 32);
  scene.settings.render.max_depth = depth;
  return scene;
}

const std::string kPoint = "[lights.bulb]\ntype = 'point'\nposition = [0, 3, 0]\nintensity = 10\n";

TEST(Caustics, APointLightInAMirrorIsASecondLight) {
  const RenderResult result = render_passes(mirrored(kPoint), {"caustics", "direct"});
  EXPECT_TRUE(near(mean(layer(result, "direct")), lit_from(0), 0.002f));
  EXPECT_TRUE(near(mean(layer(result, "caustics")), lit_from(4), 0.015f));
  EXPECT_TRUE(near(mean(result.image), lit_from(0) + lit_from(4), 0.005f));
  EXPECT_TRUE(near(mean(render(with_caustics(mirrored(kPoint), Caustics::kOff))), lit_from(0), 0.002f));
}

TEST(Caustics, ASpotReachesTheFloorByAMirrorAlone) {
  const Image image = render(mirrored(R"(
[lights.spot]
type = "spot"
position = [0, 3, 0]
look_at = [4, 0, 0]
inner_angle = 20
outer_angle = 24
intensity = 10
)"));
  EXPECT_TRUE(near(mean(image), lit_from(4), 0.015f));
}

TEST(Caustics, ASunThroughASlabLosesWhatItsFacesReflect) {
  Scene scene = parse(kFloor + R"(
[objects.slab]
shape = "cube"
scale = [3, 0.1, 3]
position = [0, 1, 0]
material = { type = "dielectric" }
[lights.sun]
type = "directional"
position = [0, 5, 0]
look_at = [0, 0, 0]
)",
                      32, 32);
  scene.settings.render.max_depth = 3;
  EXPECT_TRUE(near(mean(render(scene)), 0.96 * 0.96 * 0.5 / kPi, 0.01f));
  scene.settings.render.max_depth = 2;
  EXPECT_EQ(max_component(mean(render(with_caustics(scene, Caustics::kOn)))), 0);
  // The event next to the light still needs room.
  scene.settings.render.refraction_uses_depth = false;
  EXPECT_TRUE(near(mean(render(scene)), 0.96 * 0.96 * 0.5 / kPi, 0.01f));
}

TEST(Caustics, LinksAndVisibilityHoldForTheJoinedPath) {
  const auto caustic = [](const std::string& more) {
    return mean(layer(render_passes(with_caustics(mirrored(kPoint + more), Caustics::kOn), {"caustics"}),
                      "caustics"));
  };
  EXPECT_EQ(max_component(caustic("never_shines_on = 'mirror'\n")), 0);
  EXPECT_TRUE(near(caustic("never_shines_on = 'floor'\n"), lit_from(4), 0.015f));
  EXPECT_EQ(max_component(caustic("visibility.specular = false\n")), 0);

  // Between the light and the mirror, the ray is the mirror's; between the mirror and the floor, the floor's.
  const auto screen = [](double height, const std::string& hidden) {
    return fmt::format(
        "[objects.screen]\nshape = 'rectangle'\nsize = 30\nrotate = [90, 0, 0]\nposition = [0, {}, 0]\n"
        "material = {{ type = 'diffuse', color = 0 }}\nvisibility.{} = false\n",
        height, hidden);
  };
  EXPECT_TRUE(near(caustic(screen(2.9, "specular")), lit_from(4), 0.02f));
  EXPECT_EQ(max_component(caustic(screen(2.9, "diffuse"))), 0);
  EXPECT_TRUE(near(caustic(screen(0.1, "diffuse")), lit_from(4), 0.02f));
  EXPECT_EQ(max_component(caustic(screen(0.1, "specular"))), 0);
}

TEST(Caustics, HistoriesKeepTheirOrder) {
  const Scene scene = mirrored(kPoint + R"(
[objects.pane]
shape = "rectangle"
size = 30
rotate = [90, 0, 0]
position = [0, 2.9, 0]
material = { type = "diffuse", color = 0, opacity = 0.5 }
)");
  const RenderResult result = render_passes(
      scene, {"right=C<RD'floor'><RS'mirror'><Ts'pane'>L", "wrong=C<RD'floor'><Ts'pane'><RS'mirror'>L"},
      true);
  EXPECT_TRUE(near(mean(layer(result, "right")), lit_from(4) / 2, 0.02f));
  EXPECT_EQ(max_component(mean(layer(result, "wrong"))), 0);
}

struct Case {
  std::string name, text;
};

void PrintTo(const Case& one, std::ostream* out) {
  *out << one.name;
}  // NOLINT(readability-identifier-naming)

class BesidePaths : public ::testing::TestWithParam<Case> {};

// These lights are large, so that path tracing converges. Many wide photons make sure that both have a share.
TEST_P(BesidePaths, NothingIsLostOrCountedTwice) {
  const auto caustic = [&](Caustics mode, uint32_t spp) {
    Scene scene = with_caustics(parse(kBalls + GetParam().text, 24, spp), mode);
    scene.settings.render.max_depth = 4;
    scene.settings.photons.rate = 4;
    return layer(render_passes(scene, {"caustic=C.*[DV][SG]+L"}), "caustic");
  };
  const Image paths = caustic(Caustics::kOff, 2048), merged = caustic(Caustics::kOn, 384);
  EXPECT_TRUE(near(mean(merged), mean(paths), 0.03f));
  EXPECT_TRUE(blocks_agree(merged, paths, 0.1f));
  // Photons do take part.
  EXPECT_GT(mean_difference(merged, caustic(Caustics::kOff, 384)), 0.02f * average(mean(paths)));
}

const std::string kPanel =
    "[lights.panel]\ntype = 'area'\nposition = [0, 3, 0.5]\nlook_at = [0, 0, 0]\nintensity = 9\n";
const std::string kFog = "[objects.fog]\nshape = 'cube'\nscale = [3, 2, 1.4]\nposition = [0, 1.9, 0]\n";

INSTANTIATE_TEST_SUITE_P(
    Caustics, BesidePaths,
    ::testing::Values(
        Case{"Panel", kPanel + "size = 1.5\ntwo_sided = true\n"},
        Case{"BallAndDisc",
             kPanel + "shape = 'sphere'\nradius = 0.8\n[lights.disc]\ntype = 'area'\nshape = 'disc'\n"
                      "radius = 0.9\nposition = [2, 2, 1]\nlook_at = [0, 0, 0]\ncolor = [1, 4, 9]\n"},
        Case{"Mesh",
             "[objects.lamp]\nshape = 'cube'\nscale = [1, 0.1, 0.7]\nposition = [0, 2.6, 0]\n"
             "material = { type = 'diffuse', color = 0, emission = 9 }\n"},
        Case{"SunAndSky",
             "[lights.sun]\ntype = 'directional'\nposition = [1, 3, 1]\nlook_at = [0, 0, 0]\n"
             "angular_diameter = 50\nintensity = 1\n[lights.sky]\ntype = 'sky'\nsun = false\n"},
        Case{"Fog",
             kPanel + "size = 1.5\n" + kFog +
                 "material = { type = 'volume', scattering = [0.2, 0.25, 0.3], scatter_anisotropy = 0.4 }\n"},
        Case{"RoughWater", kPanel + "size = 1.5\n[objects.water]\nshape = 'cube'\nscale = [2.9, 0.15, 1.4]\n"
                                    "material = { type = 'dielectric', ior = 1.33, roughness = 0.2 }\n"}),
    [](const auto& tested) { return tested.param.name; });

TEST(Caustics, RedAndBlueLampsStayInTheirGroupsUnderAClamp) {
  Scene scene = parse(kBalls + kBulb + "color = [1, 0, 0]\n" +
                          "[lights.blue]\ntype = 'point'\nposition = [-2, 2, 1]\ncolor = [0, 0, 5]\n",
                      24, 16);
  scene.settings.render.clamp = 1;
  const RenderResult result = render_passes(scene, {"red=C.*<L.'bulb'>", "blue=C.*<L.'blue'>", "caustics"});
  EXPECT_EQ(largest_difference(result.image, render(scene)), 0);
  const Image red = layer(result, "red"), blue = layer(result, "blue");
  EXPECT_EQ(mean(red).z, 0);
  EXPECT_EQ(mean(blue).x, 0);
  EXPECT_TRUE(near(mean(red) + mean(blue), mean(result.image), 1e-5f));
  EXPECT_GT(std::min(mean(layer(result, "caustics")).x, mean(layer(result, "caustics")).z), 1e-3f);
}

TEST(Caustics, EdgePixelsEqualTheCentreUnderAWideFilter) {
  Scene scene = mirrored("[lights.sun]\ntype = 'directional'\nposition = [-1, 1, 0]\nlook_at = [0, 0, 0]\n");
  scene.settings.film.filter = Filter::kGaussian;
  scene.settings.film.filter_radius = 4;
  scene.settings.render.spp = 128;
  const Image caustic = layer(render_passes(scene, {"caustics"}), "caustics");
  const double expected = std::sqrt(0.5) * 0.5 / kPi;
  EXPECT_TRUE(near(mean(caustic, 8, 8, 24, 24), expected, 0.015f));
  EXPECT_TRUE(near((mean(caustic, 0, 0, 32, 1) + mean(caustic, 0, 31, 32, 32)) / 2, expected, 0.04f));
  EXPECT_TRUE(near((mean(caustic, 0, 0, 1, 32) + mean(caustic, 31, 0, 32, 32)) / 2, expected, 0.04f));
}

TEST(Caustics, ThePilotLeavesEasyCausticsToPaths) {
  for (const std::string& light :
       {kPanel + "size = 2\n", std::string("[lights.sky]\ntype = 'environment'\n")}) {
    const Scene scene = parse(kBalls + light, 24, 4);
    EXPECT_EQ(largest_difference(render(scene), render(with_caustics(scene, Caustics::kOff))), 0);
  }
}

TEST(Caustics, ASmallBallOnAVastPlaneKeepsItsCausticInLittleMemory) {
  const auto caustic = [](double size, uint32_t memory) {
    Scene scene = parse(fmt::format(R"(
[camera]
position = [0, 2, 2]
look_at = [0, 0, 0]
[objects.ground]
shape = "rectangle"
size = {}
rotate = [-90, 0, 0]
material = {{ type = "diffuse" }}
[objects.glass]
shape = "sphere"
radius = 0.2
position = [0, 0.9, 0]
material = {{ type = "dielectric" }}
[lights.sun]
type = "directional"
position = [1, 5, 0]
look_at = [0, 0, 0]
)",
                                    size),
                        48, 16);
    scene.settings.photons.memory = memory;
    scene.settings.photons.rate = 8;
    return mean(layer(render_passes(scene, {"caustics"}), "caustics"));
  };
  const Color small = caustic(20, 1024);
  EXPECT_GT(small.x, 1e-4f);
  EXPECT_TRUE(near(caustic(5e5, 4), small, 0.05f));
}

TEST(Caustics, AMovingMirrorLightsTheFloorForPartOfTheTime) {
  // It has left the light's way when it has moved by half of its width, which is 10.
  Scene scene = mirrored("motion = [0, 0, 40]\n" + kPoint);
  scene.settings.render.spp = 128;
  scene.settings.photons.rate = 2;
  EXPECT_TRUE(near(mean(layer(render_passes(scene, {"caustics"}), "caustics")), lit_from(4) / 4, 0.03f));
}

// Under a lamp that is large enough for paths to find it in the mirror.
::testing::AssertionResult photons_agree_with_paths(const std::string& receiver) {
  const auto caustic = [&](Caustics mode, uint32_t spp) {
    Scene scene = parse(receiver + kMirror + kPanel + "size = 2\ntwo_sided = true\n", 32, spp);
    scene.settings.render.max_depth = 2;
    scene.settings.photons.rate = 16;
    return mean(layer(render_passes(with_caustics(scene, mode), {"caustics"}), "caustics"));
  };
  const Color paths = caustic(Caustics::kOff, 1024);
  EXPECT_GT(paths.x, 1e-3f);
  return near(caustic(Caustics::kOn, 64), paths, 0.02f);
}

TEST(Caustics, AFloorThatMovesLosesNoLightToPhotons) {
  EXPECT_TRUE(photons_agree_with_paths(kFloor + "motion = [0, -1, 0]\n"));
}

TEST(Caustics, AFloorThatMovesShowsAPointLightsCaustic) {
  const Scene scene = parse(kFloor + "motion = [0, -1, 0]\n" + kMirror + kPoint, 32, 128);
  double expected = 0;
  for (int step = 0; step < 8; ++step) expected += lit_from(4, 3 + (step + 0.5) / 8) / 8;
  EXPECT_TRUE(near(mean(layer(render_passes(scene, {"caustic=CDSL"}), "caustic")), expected, 0.02f));
}

TEST(Caustics, ABallThatSpinsLosesNoLightToPhotons) {
  for (const int degrees : {90, 1440}) {
    std::string ball = "[objects.ball]\nshape = 'sphere'\nradius = 1.5\nposition = [0, -1.5, 0]\n";
    ball += "material = { type = 'diffuse', color = 0.5 }\nblur = [";
    for (int step = 0; step <= 96; ++step)
      ball += fmt::format("{{ rotate = [0, 0, {}] }},", degrees * step / 96.0);
    const std::string camera = kFloor.substr(0, kFloor.find("[objects"));
    EXPECT_TRUE(photons_agree_with_paths(camera + ball + "]\n")) << degrees;
  }
}

// Random photons of this number and size are off by 17%.
TEST(Caustics, AnEvenCausticIsSmoothAtOnce) {
  Scene scene = parse(
      kFloor + kMirror + "[lights.sun]\ntype = 'directional'\nposition = [-1, 1, 0]\nlook_at = [0, 0, 0]\n",
      256, 4);
  scene.settings.render.max_depth = 2;
  scene.settings.photons.rate = 2;
  const Image caustic = layer(render_passes(scene, {"caustics"}), "caustics");
  const auto expected = static_cast<float>(std::sqrt(0.5) * 0.5 / kPi);
  EXPECT_TRUE(near(mean(caustic), expected, 0.015f));
  EXPECT_LT(mean_difference(caustic, Image(256, 256, {expected, expected, expected, caustic.pixels[0].w})),
            0.05f * expected);
}

TEST(Caustics, ScenesThatAskForABidirectionalMethodGetPhotons) {
  const ScratchFolder folder;
  const auto setting = [&](const std::string& name, const std::string& text) {
    Warnings warnings;
    return load_scene(std::array{folder.write(name, text)}, warnings).settings.photons.caustics;
  };
  const std::string world = "\nWorldBegin\nShape \"sphere\"\n";
  EXPECT_EQ(setting("a.pbrt", "Integrator \"sppm\"" + world), Caustics::kOn);
  EXPECT_EQ(setting("b.pbrt", "Integrator \"path\"" + world), Caustics::kAuto);
  EXPECT_EQ(setting("c.xml",
                    R"(<scene version="3.0.0"><integrator type="ptracer"/><shape type="sphere"/></scene>)"),
            Caustics::kOn);
}

}  // namespace
}  // namespace lambent::testing
