#include <tbb/task_arena.h>

#include <algorithm>

#include "backends/cpu/launcher.h"
#include "compile/film.h"
#include "compile/fingerprint.h"
#include "effects/compositor.h"
#include "effects/patterns.h"
#include "render/finish.h"
#include "render/harness.h"
#include "render/overlay_file.h"
#include "scene/still.h"

namespace lambent::testing {
namespace {

using effects::Sprite;

constexpr uint32_t kSide = 100;

// Sprites before a camera at the origin, over a black picture with nothing in it.
struct Drawing {
  explicit Drawing(const std::string& camera = "fov = 90") {
    kernel::FlatScene flat{};
    compiler::compile_film(parse("[camera]\nposition = [0, 0, 0]\n" + camera, kSide), flat);
    overlay = {{}, flat.camera, flat.window, &effects::routines_for(cpu::available_isas().front())};
  }

  Image draw(std::vector<Sprite> sprites) {
    overlay.sprites = std::move(sprites);
    Image image = behind;
    composite(overlay, depth, image, &layers);
    return image;
  }

  float largest_shift() const {
    float largest = 0;
    for (size_t i = 0; i < layers[2].size(); i += 3)
      largest = max(largest, std::hypot(layers[2][i], layers[2][i + 1]));
    return largest;
  }

  effects::Overlay overlay{};
  Image behind{kSide, kSide, {0, 0, 0, 0}};
  std::vector<float> depth = std::vector<float>(size_t{kSide} * kSide);
  effects::SpriteLayers layers;
};

Sprite puff(const Vec3f& position, float radius, float opacity, const Color& color = {1, 1, 1}) {
  return {.position = position, .radius = radius, .opacity = opacity, .color = color};
}

Sprite heat(float distance, float radius) {
  return {.position = {0, 0, -distance}, .radius = radius, .distortion = 0.5f, .blur = 0.1f, .reach = 60};
}

float largest_step(const Image& image) {
  float largest = 0;
  for (uint32_t y = 1; y < image.height; ++y) {
    for (uint32_t x = 0; x < image.width; ++x)
      largest = max(largest, abs(image.at(x, y).x - image.at(x, y - 1).x));
  }
  return largest;
}

RenderResult finished(const Scene& scene, const std::vector<std::string>& passes = {}) {
  RenderResult result = render_passes(scene, passes);
  Warnings warnings;
  finish(result, finishing_of(scene, warnings));
  return result;
}

// Five pixels to the metre at any depth.
const std::string kParallel = "type = 'orthographic'\nsize = 20";

TEST(Sprites, HaveTheProfileThatTheManualGives) {
  const Image image = Drawing(kParallel).draw({puff({0, 0, -30}, 8, 2)});
  for (uint32_t x = 0; x < kSide; ++x) {
    const float body = max(1 - (square(to_float(x) - 49.5f) + 0.25f) / square(40.f), 0.f);
    EXPECT_NEAR(image.at(x, 50).w, 1 - std::exp(-2 * square(body)), 0.01) << x;
  }
}

TEST(Sprites, ShowNoStepWhereTheyCrossAPlane) {
  Drawing drawing(kParallel);
  const Sprite dust = puff({0, 0, -30}, 8, 1);
  const Image free = drawing.draw({dust});
  // The plane leans through the sprite's middle.
  for (size_t i = 0; i < drawing.depth.size(); ++i) drawing.depth[i] = 30 - (to_float(i / kSide) - 50) / 5;
  const Image crossed = drawing.draw({dust});
  EXPECT_NEAR(crossed.at(50, 50).x, 1 - std::exp(-0.5), 0.02) << "half of it is behind the plane";
  EXPECT_LT(crossed.at(50, 75).x, 0.35 * free.at(50, 75).x);
  // A cut would make a step of 0.63.
  EXPECT_LT(largest_step(crossed), 0.03);
}

TEST(Sprites, FadeAsTheCameraEntersThem) {
  float before = 1 - std::exp(-1.f);
  for (int step = 25; step >= -2; --step) {
    const float alpha = Drawing().draw({puff({0, 0, -0.1f * static_cast<float>(step)}, 1, 1)}).at(50, 50).w;
    EXPECT_NEAR(alpha, before, 0.07);
    before = alpha;
  }
  EXPECT_EQ(before, 0);
}

TEST(Sprites, AreBlendedInOrderOfDepthOnEveryThreadCountAndInstructionSet) {
  effects::Dice uniform(1);
  std::vector<Sprite> sprites;
  for (int i = 0; i < 200; ++i) {
    const Vec3f position{24 * uniform() - 12, 24 * uniform() - 12, -10 - 10 * uniform()};
    const Color color{uniform(), uniform(), uniform()};
    sprites.push_back(puff(position, 2, 3 * uniform(), color));
    sprites.back().billow = i % 2 == 0 ? 0 : 0.8f;
    sprites.back().solid = i % 7 == 0;
  }
  Drawing painter;
  std::vector<Sprite> soft = sprites;
  std::erase_if(soft, [](const Sprite& sprite) { return sprite.solid; });
  const Image at_once = Drawing().draw(soft);
  std::ranges::sort(soft, {}, [](const Sprite& sprite) { return sprite.position.z; });
  for (const Sprite& sprite : soft) painter.behind = painter.draw({sprite});
  EXPECT_LT(largest_difference(at_once, painter.behind), 1e-3);

  Drawing drawing;
  const Image image = tbb::task_arena(1).execute([&] { return drawing.draw(sprites); });
  EXPECT_EQ(largest_difference(image, tbb::task_arena(3).execute([&] { return drawing.draw(sprites); })), 0);
  for (const std::string& isa : cpu::available_isas()) {
    drawing.overlay.routines = &effects::routines_for(isa);
    EXPECT_LT(mean_difference(drawing.draw(sprites), image), 1e-4) << isa;
  }
}

TEST(Sprites, KeepTheirLightWhenSmallerThanAPixelOrOutOfFocus) {
  Sprite spark{.position = {0.03f, 0.07f, -10}, .radius = 0.02f, .glow = {1, 1, 1}};
  const double expected = kPi / 3 * square(0.02 * 5) / square(kSide);
  EXPECT_TRUE(near(mean(Drawing().draw({spark})), expected, 0.1f));
  const Image blurred = Drawing("fov = 90\naperture_radius = 0.3\nfocus_distance = 2").draw({spark});
  EXPECT_TRUE(near(mean(blurred), expected, 0.02f));
  EXPECT_GT(blurred.at(54, 50).x, 0);
}

TEST(Heat, BendsLessWithDistanceAndNotAtAllPastItsReach) {
  Drawing drawing;
  float before = kHuge;
  for (const float distance : {5.f, 10.f, 20.f, 40.f, 55.f}) {
    // As large on the film each time, so that only the distance differs.
    drawing.draw({heat(distance, distance / 3)});
    EXPECT_GT(drawing.largest_shift(), 0);
    EXPECT_LT(drawing.largest_shift(), 0.55f * before) << distance;
    before = drawing.largest_shift();
  }
  drawing.draw({heat(61, 20)});
  EXPECT_EQ(drawing.largest_shift(), 0);
}

TEST(Heat, NeitherBendsNorSmearsWhatStandsBeforeIt) {
  Drawing drawing;
  const auto is_post = [](uint32_t x) { return x >= 48 && x < 53; };
  for (uint32_t y = 0; y < kSide; ++y) {
    for (uint32_t x = 0; x < kSide; ++x) {
      const float stripe = to_float(y / 3 % 2);
      drawing.behind.at(x, y) = is_post(x) ? Vec4f{1 + stripe, 0, 0, 1} : Vec4f{0, stripe, 0, 1};
      drawing.depth[y * kSide + x] = is_post(x) ? 2 : 50;
    }
  }
  const Image image = drawing.draw({heat(6, 3)});
  EXPECT_GT(drawing.largest_shift(), 2);
  EXPECT_GT(largest_difference(image, drawing.behind), 0.9);
  for (uint32_t i = 0; i < kSide * kSide; ++i) {
    ASSERT_EQ(image.pixels[i].x, drawing.behind.pixels[i].x) << i;
    if (!is_post(i % kSide)) continue;
    ASSERT_EQ(image.pixels[i].y, 0);
    ASSERT_EQ(drawing.layers[2][size_t{3} * i], 0);
  }
}

TEST(Bloom, KeepsEnergyAndLeavesDarkPicturesAlone) {
  for (const auto& [x, y] : {std::pair{40u, 25u}, {0, 0}, {82, 50}}) {
    Image image(83, 51, {0.2f, 0.3f, 0.4f, 0.5f});
    const Image dark = image;
    add_bloom(image, {.strength = 0.5, .radius = 0.2});
    EXPECT_EQ(largest_difference(image, dark), 0);
    image.at(x, y) = {3000, 1000, 100, 1};
    const Color before = mean(image);
    add_bloom(image, {.strength = 0.5, .radius = 0.2});
    EXPECT_TRUE(near(mean(image), before, 1e-6f));
    EXPECT_NEAR(image.at(x, y).x, 1500, 200);
    const auto at = [&](uint32_t away) { return image.at(x < 60 ? x + away : x - away, y); };
    EXPECT_GT(at(2).x, at(6).x);
    EXPECT_GT(at(6).x, at(15).x);
    EXPECT_GT(at(15).x, 0.21);
    EXPECT_EQ(at(2).w, 0.5);
  }
}

// One still puff of radius 1 at the origin, seen from +Z. More of its keys may follow.
const std::string kPuff = R"(
[camera]
type = "orthographic"
position = [0, 0, 5]
size = 2
[[effects]]
voxels = 40
lead_in = 0.1
[[effects]]
name = "puff"
type = "particles"
rate = 0
burst = 1
speed = 0
variety = 0
size = 1
)";
const std::string kSun = "[lights.sun]\ntype = 'directional'\ndirection = [0, -1, 0]\nintensity = 10\n";

Scene traced(Scene scene) {
  scene.settings.effects.mode = EffectsMode::kTraced;
  return scene;
}

TEST(Modes, AgreeOnWhatAPuffHidesGivesAndScatters) {
  for (const std::string& rest : {std::string("color = 0\nopacity = 2\n[lights.sky]\ntype = 'environment'"),
                                  std::string("opacity = 0\nglow = 3\nglow_color = [1, 0.5, 0.2]"),
                                  "opacity = 0.1\ncolor = [0.9, 0.5, 0.2]\n" + kSun}) {
    const Scene scene = parse(kPuff + rest, 16, 1024);
    EXPECT_TRUE(near(mean(finished(traced(scene)).image), mean(finished(scene).image), 0.05f)) << rest;
  }
}

TEST(Modes, SpritesAreShadowedByTheScene) {
  const std::string roof = "[objects.roof]\nshape = 'cube'\nposition = [0, 4, 0]\n";
  EXPECT_GT(mean(finished(parse(kPuff + kSun, 16, 1)).image).x, 0.05);
  EXPECT_EQ(mean(finished(parse(kPuff + kSun + roof, 16, 1)).image).x, 0);
}

TEST(Modes, TracedEffectsCastShadowsAndAppearInPassesAndFlamesLightTheFloor) {
  const auto floor_under = [](const std::string& keys, bool is_traced) {
    const std::string probe =
        "[change.camera]\nposition = [0, -2.9, 0]\nlook_at = [0, -3, 0]\nsize = 0.01\n"
        "[objects.floor]\nshape = 'plane'\nrotate = [-90, 0, 0]\nposition = [0, -3, 0]\n"
        "material = { type = 'diffuse', color = 0.5 }\n";
    Scene scene = parse(kPuff + keys + probe, 16, 256);
    scene.settings.render.max_depth = 1;
    return mean(finished(is_traced ? traced(scene) : scene).image);
  };
  EXPECT_TRUE(near(floor_under("color = 0\n" + kSun, true), 5 / kPi * std::exp(-1), 0.03f));
  // Its intensity is pi / 3, and it is 3 m away.
  for (const bool is_traced : {false, true})
    EXPECT_TRUE(near(floor_under("opacity = 0\nglow = 1\n", is_traced), 0.5 / 27, 0.08f)) << is_traced;

  const std::string pass = "[passes]\nown = { expression = \"C<V.'puff'>.*\", dialect = 'osl' }";
  const RenderResult result = finished(traced(parse(kPuff + kSun + pass)));
  EXPECT_GT(mean(result.image).x, 0.05);
  EXPECT_LT(largest_difference(layer(result, "own"), result.image), 1e-4);
}

const std::string kPouring = kSun + R"(
[camera]
position = [0, 1.5, 5]
look_at = [0, 1, 0]
[objects.floor]
shape = "plane"
rotate = [-90, 0, 0]
[objects.chute]
shape = "group"
keyframes = [{ time = 0, position = [-1, 2, 0] }, { time = 2, position = [1, 2, 0] }]
[[effects]]
voxels = 16
[[effects]]
type = "falling_soil"
parent = "chute"
grains.rate = 500
[[effects]]
type = "heap"
size = [3, 3]
[[effects]]
type = "flare"
parent = "chute"
scale = 0.3
)";

TEST(Frames, AreTheSameReachedDirectlyOrByPlayingOrFromAStill) {
  for (Scene scene : {parse(kPouring, 24, 2), traced(parse(kPouring, 24, 2))}) {
    Warnings warnings;
    Renderer player(scene, warnings);
    for (const double frame : {5., 30., 12., 25.5}) {
      scene.settings.animation.frame = frame;
      player.update(scene, warnings);
    }
    RenderResult played = player.render();
    finish(played, {});
    const Image direct = finished(scene).image;
    EXPECT_EQ(largest_difference(played.image, direct), 0);
    EXPECT_EQ(largest_difference(finished(still_at(scene, 25.5, warnings)).image, direct), 0);
    scene.settings.effects.mode = EffectsMode::kOff;
    EXPECT_GT(largest_difference(finished(scene).image, direct), 0.1);
  }
}

TEST(Frames, KeepTheirSpritesInAFileAndHaveTheirOwnFingerprints) {
  Scene scene = parse(kPouring + "[animation]\nframe = 24", 24, 1);
  RenderResult result = render_passes(scene, {"effects"}), stored = result;
  const ScratchFolder folder;
  constexpr ArchiveKind kKind{"test", 1};
  write_archive(folder / "part", kKind, [&](ArchiveWriter& file) { write_overlay(file, *result.sprites); });
  stored.sprites = read_overlay(ArchiveReader(folder / "part", kKind));
  finish(result, {});
  finish(stored, {});
  EXPECT_EQ(largest_difference(stored.image, result.image), 0);
  EXPECT_GT(mean(layer(stored, "effects")).x, 0);

  EXPECT_NE(fingerprint_of(parse(kPuff)), fingerprint_of(parse(kPuff + "opacity = 2")));
  EXPECT_NE(fingerprint_of(parse(kPuff)), fingerprint_of(parse(kPuff + "[animation]\nframe = 1")));
}

TEST(Passes, HoldTheSpritesAndStillAddUpToTheBeauty) {
  Scene scene = parse(kPouring + "[bloom]\nstrength = 0.5\n[animation]\nframe = 24", 24, 2);
  const RenderResult result = finished(scene, {"classic"});
  Image sum(24, 24);
  for (const std::string& name : result.sets.at(0)) {
    const Image member = layer(result, name);
    for (size_t i = 0; i < sum.pixels.size(); ++i) sum.pixels[i] = sum.pixels[i] + member.pixels[i];
  }
  EXPECT_LT(mean_difference(sum, result.image), 1e-5);
  EXPECT_GT(mean_difference(layer(result, kFinishing), Image(24, 24)), 0.001);

  const RenderResult puff =
      finished(parse(kPuff + kSun, 16, 1), {"effects", "z=effects_depth", "effects_distortion"});
  ASSERT_EQ(puff.layers.size(), 3);
  EXPECT_EQ(mean_difference(layer(puff, "effects"), puff.image), 0);
  EXPECT_NEAR(layer(puff, "effects").at(8, 8).w, 1 - std::exp(-1), 0.02);
  EXPECT_NEAR(layer(puff, "z").at(8, 8).x, 5, 1e-4);
}

}  // namespace
}  // namespace lambent::testing
