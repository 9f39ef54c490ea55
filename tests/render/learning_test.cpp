// Path guiding and the sharing out of samples, which need an image of 128x128 or more.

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

// With no instances, AVX-512 traces this through the broad tree, and every other set through Embree.
TEST(BroadTree, FindsTheHitsThatEmbreeFinds) {
  Scene scene = scene_with_everything(96, 2);
  scene.settings.photons.caustics = Caustics::kOff;  // The specks would change where they are aimed.
  scene.objects.resize(scene.objects.size() - 4);
  scene.objects.back().traits.visibility.specular = false;
  const Image widest = render(scene);
  // Enough copies of a mesh, far away, to be instances; a scene with those has no broad tree.
  Object speck = scene.objects.back();
  speck.mesh = icosphere(4);
  speck.transform = translation({0, -1000, 0}) * scaling({1e-3, 1e-3, 1e-3});
  scene.objects.insert(scene.objects.end(), 8, speck);
  const Image through_embree = render(scene);
  size_t strays = 0;
  for (size_t i = 0; i < widest.pixels.size(); ++i)
    strays += near(widest.pixels[i].xyz(), through_embree.pixels[i].xyz(), 0.01f) ? 0 : 1;
  EXPECT_LT(strays, widest.pixels.size() / 200);
}

TEST(BroadTree, MicroscopicTrianglesCastNoShadows) {
  Scene scene = parse(kFloorProbe + "[lights.sky]\ntype = 'environment'\n[objects.dust]\nshape = 'cube'");
  scene.cameras[0].transform.origin = {3, 0.01, 3};
  auto dust = std::make_shared<Mesh>();
  for (uint32_t i = 0; i < 100; ++i) {
    const Vec3f at{0, 0.1f * to_float(i), 0};
    dust->positions.insert(dust->positions.end(), {at, at + Vec3f{1e-9f, 0, 0}, at + Vec3f{0, 0, 1e-9f}});
    dust->triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  // Some have a neighbour far off, so that their leaves are large.
  for (uint32_t i = 0; i < 300; ++i) dust->positions[i].x += i / 3 % 2 == 0 ? 0 : 8;
  scene.objects[1].shape = Shape::kMesh;
  scene.objects[1].mesh = dust;
  EXPECT_TRUE(near(mean(render(scene)), 0.5, 1e-4f));
}

}  // namespace
}  // namespace lambent::testing
