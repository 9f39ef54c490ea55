// Path guiding and the sharing out of samples, which need an image of 128x128 or more.

#include "kernel/allocation.h"
#include "kernel/guide.h"
#include "render/harness.h"

namespace lambent::testing {
namespace {

// A closed room whose lamp shines on a patch of the ceiling alone.
Scene uplit_room(uint32_t spp) {
  return parse(R"(
[camera]
position = [0, 0, 0.9]
look_at = [0, -0.7, -1]
fov = 60
[objects]
room = { shape = "cube", material = { type = "plastic", color = 0.5, roughness = 0.6 } }
[lights]
lamp = { type = "spot", position = [0.4, 0.5, 0], direction = [0, 1, 0], intensity = 20 })",
               128, spp);
}

TEST(Learning, LowersTheNoiseAndKeepsThePicture) {
  Scene scene = uplit_room(64);
  const auto two_seeds = [&](bool learning) {
    scene.settings.render.learning = learning;
    std::array<Image, 2> images;
    for (Image& image : images) {
      ++scene.settings.render.seed;
      image = render(scene);
    }
    return images;
  };
  const auto learned = two_seeds(true), plain = two_seeds(false);
  EXPECT_LT(mean_difference(learned[0], learned[1]), 0.7f * mean_difference(plain[0], plain[1]));
  EXPECT_TRUE(near(mean(learned[0]) + mean(learned[1]), mean(plain[0]) + mean(plain[1]), 0.01f));
}

TEST(Learning, TakesNoiseForNoiseWhenItsSquaresHaveWrappedAround) {
  // Each bin has had the greatest credit about 2^16 times, give or take a standard deviation.
  const kernel::GuideMoments credit = kernel::guide_credit(1e9f, 1);
  std::array<kernel::GuideMoments, kernel::kGuideBins> bins{};
  for (uint32_t i = 0; i < bins.size(); ++i) {
    const uint64_t count = (1 << 16) + i % 2 * 512;
    bins[i] = {credit.sum * count, credit.squares * count};
  }
  std::array<Vec4f, kernel::kGuideSplits> splits{};
  std::array<float, kernel::kGuideBins> densities{};
  kernel::fit_guide(bins.data(), splits.data(), densities.data());
  for (const float density : densities) ASSERT_EQ(density, 1);
}

TEST(Learning, KeepsAFurnaceRightAndNearlyNoiseless) {
  const Image image = render(parse(kFloorProbe + "[lights.sky]\ntype = 'environment'", 128, 64));
  EXPECT_TRUE(near(mean(image), 0.5, 1e-3f));
  EXPECT_LT(mean_difference(image, Image(128, 128, {0.5f, 0.5f, 0.5f, 1})), 2e-3f);
}

TEST(Learning, MovesSamplesFromCleanPixelsAndKeepsTheirMean) {
  const Image samples = layer(render_passes(scene_with_everything(128, 32), {"samples"}), "samples");
  EXPECT_LT(mean(samples, 0, 0, 128, 2).x, 20);  // The sky.
  EXPECT_NEAR(mean(samples).x, 32, 2);
}

TEST(Learning, GivesFewerSamplesToEqualNoiseThatCostsMore) {
  const auto share_at = [](uint32_t legs) {
    std::vector<kernel::Allotment> pixels(9, {.variance = 1, .samples = 4, .legs = legs});
    pixels[4].legs = 1000;  // Its own luck has no say.
    kernel::take_error_around({0, 0, 3, 3}, 1, 1, pixels.data());
    return pixels[4].share;
  };
  // The best ratio is the root of the costs', 4. Estimates are noisy, so it goes most of the way.
  EXPECT_NEAR(share_at(4) / share_at(64), 3.7, 0.3);
}

TEST(Learning, KeepsToALimitJustPastTheSharingOut) {
  const Image samples = layer(render_passes(scene_with_everything(128, 33), {"samples"}), "samples");
  EXPECT_NEAR(mean(samples).x, 33, 1);
}

TEST(Learning, IsTheSameWithPassesWhichStillAddUp) {
  const Scene scene = scene_with_everything(128, 12);
  const RenderResult result = render_passes(scene, {"bounces", "depth", "a=unoccluded;CDL"});
  EXPECT_EQ(largest_difference(result.image, render(scene)), 0);
  const Image visible = layer(result, "visible"), direct = layer(result, "direct"),
              indirect = layer(result, "indirect");
  for (size_t i = 0; i < visible.pixels.size(); ++i) {
    ASSERT_TRUE(near((visible.pixels[i] + direct.pixels[i] + indirect.pixels[i]).xyz(),
                     result.image.pixels[i].xyz(), 1e-4f));
  }
}

}  // namespace
}  // namespace lambent::testing
