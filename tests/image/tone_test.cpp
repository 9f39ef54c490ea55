#include <gmock/gmock.h>

#include "image/color.h"
#include "image/diagnose.h"
#include "image/tone_map.h"

namespace lambent {
namespace {

using ::testing::HasSubstr;

template <class Grey>
Image painted(const Grey& grey) {
  Image image(64, 16);
  for (uint32_t y = 0; y < image.height; ++y) {
    for (uint32_t x = 0; x < image.width; ++x) {
      const float value = grey(static_cast<float>(x), static_cast<float>(y));
      image.at(x, y) = {value, value, value, 1};
    }
  }
  return image;
}

TEST(ToneMap, TheGlobalOperatorScalesByTheLogAverageAndBurns) {
  const Image halves = painted([](float x, float /*y*/) { return x < 32 ? 1.f : 100.f; });
  const Image plain = tone_map(halves, {ToneOperator::kPhotographic});
  EXPECT_NEAR(plain.at(0, 0).x, 0.018 / 1.018, 1e-5);
  EXPECT_NEAR(plain.at(63, 0).x, 1.8 / 2.8, 1e-5);
  for (const auto curve : {ToneOperator::kPhotographic, ToneOperator::kFilmicCurve, ToneOperator::kAcesCurve})
    EXPECT_NEAR(tone_map(halves, {curve, 0.18, 1}).at(63, 0).x, 1, 1e-5);
}

TEST(ToneMap, TheLocalOperatorKeepsFineContrastWithoutAHalo) {
  const Image stripes =
      painted([](float x, float /*y*/) { return x < 32 ? 1 : std::fmod(x, 2.f) * 100 + 1000; });
  const Image local = tone_map(stripes, {ToneOperator::kPhotographicLocal});
  const Image global = tone_map(stripes, {ToneOperator::kPhotographic});
  EXPECT_NEAR(local.at(57, 8).x / local.at(56, 8).x, 1.1, 0.01);
  EXPECT_LT(global.at(57, 8).x / global.at(56, 8).x, 1.02);
  EXPECT_NEAR(local.at(29, 8).x / local.at(0, 8).x, 1, 0.15);
}

TEST(ToneMap, BlackAndWildPixelsStayFinite) {
  Image image(2, 2);
  image.at(0, 0) = {NAN, INFINITY, -1, 1};
  for (const auto curve :
       {ToneOperator::kPhotographic, ToneOperator::kPhotographicLocal, ToneOperator::kAcesCurve}) {
    for (const Vec4f& p : tone_map(image, {curve, 0.18, 50}).pixels) EXPECT_TRUE(is_finite(p.xyz()));
  }
}

TEST(Diagnose, RecognisesCommonSlipsAndNothingElse) {
  const auto ramp = [](float x, float y) { return 0.01f + x / 100 + y / 50; };
  const auto cause = [&](const auto& grey) {
    return diagnose(painted(grey), painted(ramp)).value_or(Diagnosis{"none", 0}).cause;
  };
  EXPECT_EQ(cause(ramp), "none");
  EXPECT_EQ(cause([&](float x, float y) { return x == 3 ? 0 : ramp(x, y); }), "none");
  EXPECT_THAT(cause([&](float x, float y) { return ramp(x, 15 - y); }), HasSubstr("upside down"));
  EXPECT_THAT(cause([&](float x, float y) { return ramp(63 - x, y); }), HasSubstr("left to right"));
  EXPECT_THAT(cause([&](float x, float y) { return std::min(3.14f * ramp(x, y), 1.f); }),
              HasSubstr("light is 3.14 times"));
  EXPECT_THAT(cause([&](float x, float y) { return srgb_to_linear(linear_to_srgb(ramp(x, y)) / 2); }),
              HasSubstr("values are 0.5 times"));
  EXPECT_THAT(
      cause([&](float x, float y) { return srgb_to_linear(std::pow(linear_to_srgb(ramp(x, y)), 2.2f)); }),
      HasSubstr("lacks a gamma correction of 2.2"));
}

}  // namespace
}  // namespace lambent
