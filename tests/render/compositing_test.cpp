// Holdouts, shadow catchers, ray visibility and light links.

#include "render/harness.h"

namespace lambent::testing {
namespace {

Scene ball_on_floor(uint32_t spp) {
  return parse(R"(
[camera]
position = [0, 2.5, 4]
look_at = [0, 0.3, 0]
[objects]
floor = { shape = "rectangle", size = 40, rotate = [-90, 0, 0], material = { type = "plastic", roughness = 0.2, color = 0.4 } }
ball = { shape = "sphere", radius = 0.6, position = [0, 0.6, 0], material = { type = "diffuse", color = [0.9, 0.05, 0.05] } }
[lights]
sky = { type = "environment", color = 0.4 }
lamp = { type = "area", position = [-3, 4, 1], look_at = [0, 0, 0], intensity = 10 })",
               32, spp);
}

TEST(Catcher, OverAPhotographOfTheFloorGivesWhatARealFloorDoes) {
  Scene scene = ball_on_floor(512);
  const Image real = render(scene);
  scene.objects[1].hidden = true;
  const Image plate = render(scene);
  scene.objects[1].hidden = false;
  scene.objects[0].traits.role = Role::kShadowCatcher;
  const RenderResult result = render_passes(scene, {"classic"});
  const Image shadow = layer(result, kCatcherShadow), added = layer(result, kCatcherLight);

  Image composite = real;
  float darkest = 1, reddest = 0;
  for (size_t i = 0; i < real.pixels.size(); ++i) {
    const Vec4f& front = result.image.pixels[i];
    const Color color =
        front.xyz() +
        (plate.pixels[i].xyz() * shadow.pixels[i].xyz() + added.pixels[i].xyz()) * (1 - front.w);
    composite.pixels[i] = {color.x, color.y, color.z, 1};
    if (front.w > 0) continue;
    EXPECT_TRUE(near(front.xyz(), 0, 0));
    darkest = min(darkest, shadow.pixels[i].y);
    reddest = max(reddest, added.pixels[i].x - added.pixels[i].y);
  }
  EXPECT_LT(largest_difference(composite, real), 0.01f);
  EXPECT_LT(mean_difference(composite, real), 2e-4f);
  EXPECT_LT(darkest, 0.3f);
  EXPECT_GT(reddest, 0.03f);
}

TEST(Catcher, WithNothingOnItLeavesThePlateExactlyAlone) {
  Scene scene = ball_on_floor(8);
  scene.objects[0].traits.role = scene.objects[1].traits.role = Role::kShadowCatcher;
  const RenderResult result = render_passes(scene, {});
  EXPECT_LT(largest_difference(result.image, Image(32, 32, {0, 0, 0, 0})), 1e-6f);
  EXPECT_LT(largest_difference(layer(result, kCatcherShadow), Image(32, 32, {1, 1, 1, 1})), 1e-5f);
  EXPECT_TRUE(near(mean(layer(result, kCatcherLight)), 0, 0));
}

TEST(Catcher, GlowingObjectAddsLightUnlessItIsALamp) {
  Scene scene = parse(kFloorProbe +
                      "[objects.orb]\nshape = 'sphere'\nposition = [0, 2, 0]\nmaterial = { type = 'diffuse', "
                      "color = 0, emission = 8 }");
  scene.objects[0].traits.role = Role::kShadowCatcher;
  EXPECT_TRUE(
      near(mean(layer(render_passes(scene, {}), kCatcherLight)), 0, 0));  // It is a lamp of the real place.
  scene.objects[1].traits.is_light = false;
  const RenderResult result = render_passes(scene, {});
  EXPECT_TRUE(near(mean(layer(result, kCatcherLight)), 0.5 * 8 / 4, 5e-3f));
  EXPECT_TRUE(near(mean(layer(result, kCatcherShadow)), 1, 0));
}

TEST(Holdout, IsAHoleThatStillCastsShadowsAndBounces) {
  Scene scene = ball_on_floor(16);
  const Image real = render(scene);
  scene.objects[1].traits.role = Role::kHoldout;
  const RenderResult result = render_passes(scene, {"held=lpe:holdouts;C[DS]+[LO]"});
  size_t holes = 0;
  for (size_t i = 0; i < real.pixels.size(); ++i) {
    const Vec4f& pixel = result.image.pixels[i];
    ASSERT_TRUE(pixel.w < 1 || near(pixel.xyz(), real.pixels[i].xyz(), 1e-5f));
    if (pixel.w > 0) continue;
    ++holes;
    ASSERT_TRUE(near(pixel.xyz(), 0, 0));
    ASSERT_TRUE(near(layer(result, "held").pixels[i].xyz(), real.pixels[i].xyz(), 1e-4f));
  }
  EXPECT_GT(holes, 50);
}

TEST(Holdout, CutsOnlyAsMuchAsItIsOpaque) {
  Scene scene = parse(kFloorProbe + "[lights.sky]\ntype = 'environment'", 4, 1024);
  scene.objects[0].traits.role = Role::kHoldout;
  scene.materials[0].opacity.value = 0.25f;
  const Vec4f pixel = render(scene).at(1, 1);
  EXPECT_NEAR(pixel.w, 0.75f, 1e-5f);
  EXPECT_NEAR(pixel.x, 0.75f, 3e-3f);
}

// A floor that is half matte and half mirror, under a black roof and a white sky.
Scene under_roof() {
  Scene scene = parse(kFloorProbe + R"(
[materials]
matte = { type = "diffuse", color = [1, 0, 0] }
metal = { type = "conductor", color = 1, specular_tint = [0, 1, 0], roughness = 0.3 }
[change.objects.floor]
material = { type = "mix", parts = ["matte", "metal"] }
[objects.roof]
shape = "sphere"
radius = 20
material = { type = "diffuse", color = 0 }
[lights.sky]
type = "environment")",
                      16, 1024);
  return scene;
}

TEST(Visibility, ShadowlessObjectLetsAllDirectLightReachMatteSurfaces) {
  Scene scene = under_roof();
  EXPECT_TRUE(near(mean(render(scene)), 0, 0));
  scene.objects[1].traits.visibility.shadow = false;
  EXPECT_NEAR(mean(render(scene)).x, 0.5f, 0.005f);
  EXPECT_LT(mean(render(scene)).y, 0.1f);  // The mirror still shows the roof.
  scene.objects[1].traits.visibility.shadow = true;
  scene.lights[0].traits.visibility.shadow = false;
  EXPECT_NEAR(mean(render(scene)).x, 0.5f, 0.005f);
}

TEST(Visibility, EachKindOfLobeSeesOnlyWhatItMay) {
  Scene scene = under_roof();
  scene.objects[1].hidden = true;
  scene.lights[0].traits.visibility.specular = false;
  EXPECT_TRUE(near(mean(render(scene)), {0.5f, 0, 0}, 0.01f));

  // Light that the roof reflects, from a lamp that shines on it alone.
  scene = under_roof();
  scene.settings.render.max_depth = 2;
  scene.materials[*scene.objects[1].material].color.value = {1, 1, 1};
  scene.lights[0].kind = LightKind::kPoint;
  scene.lights[0].transform = translation({0, 0.001, 0});
  scene.lights[0].intensity = 400 * kPi;
  scene.lights[0].traits.links.only = {1};
  EXPECT_TRUE(near(mean(render(scene)), {0.5f, 0.5f, 0}, 0.01f));
  scene.objects[1].traits.visibility.diffuse = false;
  EXPECT_TRUE(near(mean(render(scene)), {0, 0.5f, 0}, 0.01f));
}

TEST(Visibility, WhatTheCameraCannotSeeStillLights) {
  Scene scene =
      parse(kFloorProbe + "[lights.lamp]\ntype = 'area'\nposition = [0, 0.005, 0]\nlook_at = [0, 0, 0]");
  EXPECT_TRUE(near(mean(render(scene)), 0, 0));
  scene.lights[0].traits.visibility.camera = false;
  EXPECT_TRUE(near(mean(render(scene)), 0.5, 3e-3f));

  scene = parse("[camera]\nposition = [0, 0, 1]\n[lights.sky]\ntype = 'environment'");
  scene.lights[0].traits.visibility.camera = false;
  EXPECT_EQ(largest_difference(render(scene), Image(16, 16)), 0);
}

TEST(LightLinks, ReachGroupsAndBothWaysOfFindingALight) {
  Scene scene =
      parse(kFloorProbe +
                "[objects.set]\nshape = 'group'\n[lights.sky]\ntype = 'environment'\ncolor = [0, 0, 1]\n"
                "[lights.lamp]\ntype = 'area'\nposition = [0, 1, 0]\nlook_at = [0, 0, 0]\ncolor = [1, 0, 0]",
            16, 256);
  scene.objects[0].parent = 1;
  const Color both = mean(render(scene));
  scene.lights[0].traits.links.only = {1};
  scene.lights[1].traits.links.except = {1};
  EXPECT_TRUE(near(mean(render(scene)), {0, 0, both.z}, 1e-5f));
  std::swap(scene.lights[0].traits, scene.lights[1].traits);
  EXPECT_TRUE(near(mean(render(scene)), {both.x, 0, 0}, 1e-5f));
}

TEST(Visibility, FlagsElsewhereLeavePolishedMetalClean) {
  Scene scene =
      parse(kFloorProbe +
            "[lights.sky]\ntype = 'environment'\n[objects.speck]\nshape = 'sphere'\nposition = [0, -3, 0]\n"
            "visibility = { shadow = false, diffuse = false }\n"
            "[change.objects.floor]\nmaterial = { type = 'conductor', color = 1, roughness = 0.05 }");
  EXPECT_LT(largest_difference(render(scene), Image(16, 16, {1, 1, 1, 1})), 0.05f);
}

TEST(Visibility, ShadowlessGlassPassesLightOnce) {
  for (const char* roughness : {"0", "0.3"}) {
    const Image image = render(parse(
        kFloorProbe +
            "[lights.sky]\ntype = 'environment'\n[objects.pane]\nshape = 'cube'\nscale = [20, 0.1, 20]\n"
            "position = [0, 1, 0]\nvisibility.shadow = false\n[objects.pane.material]\ntype = 'dielectric'\n"
            "specular_tint = 0\nroughness = " +
            roughness,
        16, 256));
    EXPECT_TRUE(near(mean(image), 0.5, 0.01f)) << roughness;
  }
}

TEST(Catcher, IsNotStoppedEarlyForItsBlackBeauty) {
  Scene scene = ball_on_floor(128);
  scene.objects[0].traits.role = Role::kShadowCatcher;
  scene.settings.render.noise = 0.01;
  EXPECT_EQ(layer(render_passes(scene, {"samples"}), "samples").at(2, 28).x, 128);
}

}  // namespace
}  // namespace lambent::testing
