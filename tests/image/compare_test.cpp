#include "image/compare.h"

#include "pixels.h"

namespace lambent::testing {
namespace {

TEST(Compare, EqualImagesHaveNoError) {
  const Image image(4, 4, {0.1f, 2, 0, 1});
  const Comparison result = compare(image, image);
  EXPECT_EQ(result.relative_mse, 0);
  EXPECT_EQ(result.psnr, INFINITY);
  EXPECT_EQ(result.differing_pixels, 0u);
  EXPECT_TRUE(result.worst.empty());
}

TEST(Compare, ErrorIsRelativeToTheReference) {
  const Image black(2, 2), white(2, 2, {1, 1, 1, 1}), red(2, 2, {1, 0, 0, 1});
  EXPECT_NEAR(compare(black, white).relative_mse, 1 / 1.01, 1e-12);
  EXPECT_NEAR(compare(white, black).relative_mse, 100, 1e-9);
  EXPECT_NEAR(compare(red, black).psnr, 10 * std::log10(3), 1e-5);
}

TEST(Compare, OnlyTheWorstThousandthIsLeftOut) {
  const Image reference(100, 10);
  Image image = reference;
  image.at(7, 3) = {1000, 1000, 1000, 1};
  EXPECT_EQ(compare(image, reference).relative_mse, 0);
  image.at(2, 9).y = 3;
  const Comparison result = compare(image, reference);
  EXPECT_NEAR(result.relative_mse, 900.0 / 3 / 999, 1e-9);
  ASSERT_EQ(result.worst.size(), 2u);
  EXPECT_EQ(std::pair(result.worst[0].x, result.worst[0].y), std::pair(7u, 3u));
}

TEST(Compare, NanIsCountedAndMarked) {
  const Image reference(2, 1, {1, 1, 1, 1});
  Image image(2, 1, {0.25f, 1, 3, 1});
  image.at(1, 0).y = NAN;
  EXPECT_EQ(compare(image, reference).non_finite_pixels, 1u);
  EXPECT_TRUE(std::isfinite(compare(image, reference).relative_mse));
  EXPECT_THAT(difference(image, reference).pixels,
              ::testing::ElementsAre(is_pixel({0.75f, 0, 2, 1}), is_pixel({1, 0, 1, 1})));
}

TEST(Compare, SizesMustAgree) {
  EXPECT_THAT([] { compare({2, 3}, {3, 2}); }, refuses("2x3"));
}

}  // namespace
}  // namespace lambent::testing
