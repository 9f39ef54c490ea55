#include "render/smooth.h"

#include <random>

#include "render/finish.h"
#include "render/outline.h"
#include "results.h"

namespace lambent::testing {
namespace {

using enum Layer::Kind;

constexpr uint32_t kWidth = 64, kHeight = 48;

using Map = std::function<float(uint32_t x, uint32_t y)>;

float one(uint32_t /*x*/, uint32_t /*y*/) { return 1; }
float halves(uint32_t x, uint32_t /*y*/) { return x < kWidth / 2 ? 1 : 0.2f; }
float checks(uint32_t x, uint32_t y) { return (x + y) % 2 == 0 ? 1 : 0.2f; }

// A wall under a red and a blue lamp, from 4 samples that each find a lamp with the chance `found`.
RenderResult wall(const Map& light, const Map& albedo, float found) {
  constexpr int kSamples = 4;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  RenderResult result = blank(kWidth, kHeight);
  std::vector<float> variances;
  for (uint32_t i = 0; i < kWidth * kHeight; ++i) {
    const float each = light(i % kWidth, i / kWidth) * albedo(i % kWidth, i / kWidth) / found;
    const auto draw = [&] { return to_float(random() >> 8) < found * (1 << 24) ? each : 0; };
    Color mean{0, 0, 0};
    double squares = 0;
    for (int sample = 0; sample < kSamples; ++sample) {
      const Color value{draw(), 0, draw()};
      mean += value * (1.f / kSamples);
      squares += square<double>(luminance(value)) / kSamples;
    }
    result.image.pixels[i] = {mean.x, mean.y, mean.z, 1};
    variances.push_back(found == 1 ? 0
                                   : max(static_cast<float>(squares - square<double>(luminance(mean))), 0.f) /
                                         (kSamples - 1));
  }
  for (const auto& [name, channel] : {std::pair{"red", 0u}, {"blue", 2u}}) {
    add_layer(result, name, "RGB", kLight, [&](uint32_t x, uint32_t y, size_t c) {
      return c == channel ? result.image.at(x, y).xyz()[static_cast<int>(c)] : 0;
    });
  }
  add_layer(result, "albedo", "RGB", kData, [&](uint32_t x, uint32_t y, size_t) { return albedo(x, y); });
  add_flat(result, "normal", "XYZ", kData, {0, 0, 1});
  add_flat(result, "variance", "Y", kExact, {0}).values = variances;
  return result;
}

RenderResult smoothed(RenderResult result) {
  smooth(result, {});
  return result;
}

// Of the red channel over the truth, in the columns from `left` up to `right`.
struct Ratios {
  double mean = 0, squared_error = 0;

  Ratios(const RenderResult& result, const Map& truth, uint32_t left = 0, uint32_t right = kWidth) {
    const uint32_t count = (right - left) * kHeight;
    for (uint32_t i = 0; i < count; ++i) {
      const uint32_t x = left + i / kHeight, y = i % kHeight;
      const double ratio = result.image.at(x, y).x / truth(x, y);
      mean += ratio / count;
      squared_error += square(ratio - 1) / count;
    }
  }
};

TEST(Smoothing, TakesTheNoiseAndKeepsTheLightOfSparseSpecksToo) {
  for (const float found : {0.5f, 0.05f}) {
    const RenderResult noisy = wall(one, one, found);
    const Ratios before(noisy, one), after(smoothed(noisy), one);
    EXPECT_LT(after.squared_error, before.squared_error / 8) << found;
    EXPECT_NEAR(after.mean, before.mean, 1e-5) << found;
  }
}

TEST(Smoothing, KeepsATextureSharp) {
  const RenderResult noisy = wall(one, checks, 0.5f);
  EXPECT_LT(Ratios(smoothed(noisy), checks).squared_error, Ratios(noisy, checks).squared_error / 8);
}

TEST(Smoothing, LeavesWhatHasNoNoise) {
  EXPECT_LT(Ratios(smoothed(wall(checks, one, 1)), checks).squared_error, 1e-12);
}

TEST(Smoothing, LeavesNoGhostsAroundALampOrAHighlight) {
  for (const uint32_t side : {1u, 12u}) {
    // Half of the samples in its outermost pixels meet it.
    const auto cover = [&](uint32_t x, uint32_t y) {
      const auto within = [&](uint32_t by) {
        return x - 24 - by < side - 2 * by && y - 20 - by < side - 2 * by;
      };
      return side > 1 && within(1) ? 1 : within(0) ? 0.5f : 0;
    };
    const auto light = [&](uint32_t x, uint32_t y) { return 1 + 1000 * cover(x, y); };
    RenderResult lamp = wall(light, one, 1);
    for (uint32_t i = 0; i < kWidth * kHeight; ++i) {
      if (cover(i % kWidth, i / kWidth) == 0.5f)
        find_layer(lamp, "variance")->values[i] = square(luminance(lamp.image.pixels[i].xyz())) / 3;
    }
    EXPECT_LT(Ratios(smoothed(lamp), light).squared_error, 1e-10) << side;
  }
}

TEST(Smoothing, SharesNothingAroundACorner) {
  RenderResult noisy = wall(halves, one, 0.05f);
  const auto beside_the_edge = [&] {
    return Ratios(smoothed(noisy), halves, kWidth / 2, kWidth / 2 + 4).mean;
  };
  ASSERT_GT(beside_the_edge(), 1.3) << "the noise must hide the edge";
  std::vector<float>& normals = find_layer(noisy, "normal")->values;
  for (size_t i = 0; i < noisy.image.pixels.size(); ++i) {
    if (i % kWidth < kWidth / 2) std::swap(normals[3 * i], normals[3 * i + 2]);
  }
  EXPECT_NEAR(beside_the_edge(), 1, 0.2);
}

TEST(Smoothing, KeepsGroupsPureAndAddingUpAndTheBeautyTheSameWithoutThem) {
  RenderResult bare = wall(halves, checks, 0.3f);
  const RenderResult result = smoothed(bare);
  std::erase_if(bare.layers, is_light_pass);
  bare = smoothed(bare);
  for (size_t i = 0; i < result.image.pixels.size(); ++i) {
    const Color beauty = result.image.pixels[i].xyz();
    ASSERT_EQ(max_component(abs(bare.image.pixels[i].xyz() - beauty)), 0);
    ASSERT_EQ(max_component(abs(color_at(*find_layer(result, "red"), i) - Color{beauty.x, 0, 0})), 0);
    ASSERT_EQ(max_component(abs(color_at(*find_layer(result, "blue"), i) - Color{0, 0, beauty.z})), 0);
  }
}

TEST(Smoothing, PutsNoLightInEmptyPixelsAndLosesNoneToThem) {
  RenderResult noisy = wall(one, one, 0.5f);
  for (uint32_t i = 0; i < kWidth * kHeight; ++i) {
    if (i % kWidth < kWidth / 2) noisy.image.pixels[i] = {0, 0, 0, 0};
  }
  const RenderResult result = smoothed(noisy);
  EXPECT_EQ(Ratios(result, one, 0, kWidth / 2).mean, 0);
  EXPECT_NEAR(Ratios(result, one, kWidth / 2, kWidth / 2 + 2).mean, 1, 0.06);
}

TEST(Smoothing, StaysFiniteInTinyImagesOfHugeLight) {
  for (const auto& [width, height] : {std::pair{1u, 1u}, {1u, 9u}, {5u, 2u}}) {
    RenderResult result = blank(width, height);
    result.image.pixels[0] = {kHuge, kHuge, kHuge, 1};
    add_flat(result, "albedo", "RGB", kData, {0, 0, 0});
    add_flat(result, "normal", "XYZ", kData, {0, 0, 0});
    add_flat(result, "variance", "Y", kExact, {std::numeric_limits<float>::infinity()});
    for (const Vec4f& pixel : smoothed(result).image.pixels) EXPECT_TRUE(is_finite(pixel.xyz()));
  }
}

TEST(Smoothing, IsForPreviewsThatAreNotDenoisedAndLeavesOnlyThePassesAskedFor) {
  Scene scene;
  Warnings warnings;
  scene.settings.gather.preset = GatherPreset::kPreview;
  EXPECT_FALSE(finishing_of(scene, warnings).smooth);
  scene.settings.render.integrator = Integrator::kGather;
  scene.passes = {{"normal", {}, "", ""}};
  RenderResult result = wall(one, one, 0.5f);
  finish(result, finishing_of(scene, warnings));
  EXPECT_LT(Ratios(result, one).squared_error, 0.03);
  EXPECT_THAT(result.layers, ::testing::ElementsAre(::testing::Field(&Layer::name, "red"),
                                                    ::testing::Field(&Layer::name, "blue"),
                                                    ::testing::Field(&Layer::name, "normal")));
  scene.settings.render.denoise = true;
  EXPECT_FALSE(finishing_of(scene, warnings).smooth);
}

TEST(Smoothing, HasTheSameGuidesWhenPartsAreMerged) {
  Scene scene;
  Warnings warnings;
  scene.settings.render.smooth = true;
  scene.cameras.emplace_back();
  scene.textures.emplace_back().name = "grid";
  scene.passes = {{"albedo", {}, "texture:grid", ""}};
  const std::vector<std::string> guides{"albedo_2", "normal", "variance"};
  EXPECT_EQ(finishing_of(scene, warnings).borrowed, guides);
  EXPECT_EQ(finishing_of(outline_of(scene), warnings).borrowed, guides);
}

}  // namespace
}  // namespace lambent::testing
