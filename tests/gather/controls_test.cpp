#include "rooms.h"

namespace lambent::testing {
namespace {

class Controls : public ::testing::TestWithParam<const char*> {
 protected:
  static Scene under_integrator(const Scene& scene) {
    return with(under_gather(scene), {std::string("render.integrator=") + GetParam()});
  }
};
INSTANTIATE_TEST_SUITE_P(Each, Controls, ::testing::Values("path", "whitted", "gather", "lookup"));

TEST_P(Controls, DirectOnlyAndIndirectOnlyMakeTheBeauty) {
  const Scene scene = under_integrator(room(16, 64));
  const RenderResult whole = render_passes(scene, {"bounces"});
  const Color direct = mean(render(with(scene, {"illumination.indirect=false"})));
  const Color indirect = mean(render(with(scene, {"illumination.direct=false"})));
  EXPECT_TRUE(near(direct + indirect, mean(whole.image), 0.015f));
  EXPECT_TRUE(near(indirect, mean(layer(whole, "indirect")), 1e-3f));
}

TEST_P(Controls, TheFilterScalesIndirectLightByItsFirstEvent) {
  const Scene scene = under_integrator(room(16, 4));
  const RenderResult plain = render_passes(scene, {"bounces", "diffuse_indirect"});
  const Color diffuse = mean(layer(plain, "diffuse_indirect")),
              specular = mean(layer(plain, "indirect")) - diffuse;
  const Scene filtered =
      with(scene, {"illumination.diffuse_multiplier=2", "illumination.diffuse_color=1,1,0.25",
                   "illumination.specular_multiplier=3", "illumination.specular_color=0,1,1"});
  const RenderResult result = render_passes(filtered, {"classic", "lightgroups"}, true);
  EXPECT_TRUE(near(mean(result.image),
                   mean(plain.image) + diffuse * Color{1, 1, -0.5f} + specular * Color{-1, 2, 2}, 1e-3f));
  expect_sets_to_add_up(result);
  EXPECT_EQ(largest_difference(result.image, render(filtered)), 0);
}

TEST(Controls, SwitchEachLightAndEachType) {
  for (const Scene& scene : {hollow_sphere(16, 64), under_gather(hollow_sphere())}) {
    EXPECT_TRUE(near(mean(render(with(scene, {"illumination.point=direct"}))), 0.5, 1e-3f));
    EXPECT_TRUE(near(mean(render(with(scene, {"illumination.point=indirect", "illumination.spot=none"}))),
                     0.5, 0.01f));
    EXPECT_EQ(max_component(mean(render(with(scene, {"illumination.point=none"})))), 0);
  }
  // Without contrast, the cache's points lie in the same places whichever lights it holds.
  for (Scene scene : {room(16, 4), under_gather(room(16, 4), {"gi.contrast=255"})}) {
    const RenderResult whole = render_passes(scene, {"indirect"});
    called(scene.lights, "red").traits.direct = false;
    called(scene.lights, "blue").traits.indirect = false;
    const Color indirect = mean(layer(whole, "indirect"));
    EXPECT_TRUE(near(mean(render(scene)), {indirect.x, 0, mean(whole.image).z - indirect.z}, 1e-3f));
  }
}

TEST(Controls, ExcludeObjectsAsExpressionsWould) {
  const Scene scene = room(16, 64);
  const RenderResult whole =
      render_passes(scene, {"given=C.*D.*'block'.*", "received=C.*<RD'block'>[RTV].*"}, true);
  for (const auto& [pass, trait] :
       {std::pair{"given", &Traits::gives_indirect}, {"received", &Traits::receives_indirect}}) {
    Scene excluded = scene;
    called(excluded.objects, "block").traits.*trait = false;
    const Color lost = mean(layer(whole, pass));
    ASSERT_GT(lost.x, 0.004f * mean(whole.image).x);
    EXPECT_TRUE(near(mean(whole.image) - mean(render(excluded)), lost, 0.01f)) << pass;
    EXPECT_TRUE(near(mean(render(under_gather(scene))) - mean(render(under_gather(excluded))), lost, 0.2f))
        << pass;
  }
}

TEST(Controls, HoldForPhotons) {
  Scene scene = room(16, 8);
  for (Light& light : scene.lights) light.kind = LightKind::kPoint;
  for (Scene lit :
       {with(scene, {"gi.caustics=on"}), under_gather(scene, {"gi.photons=10000", "gi.bounces=1"})}) {
    const RenderResult whole =
        render_passes(lit, {"indirect", "diffuse_indirect", "via_ball=C.*D.*'ball'.*"}, true);
    const Color beauty = mean(whole.image), via_ball = mean(layer(whole, "via_ball"));
    EXPECT_TRUE(
        near(mean(render(with(lit, {"illumination.direct=false"}))), mean(layer(whole, "indirect")), 0.02f));
    EXPECT_TRUE(near(mean(render(with(lit, {"illumination.diffuse_multiplier=2"}))),
                     beauty + mean(layer(whole, "diffuse_indirect")), 0.02f));
    called(lit.objects, "ball").traits.gives_indirect = false;
    ASSERT_GT(via_ball.z, 0.01f * beauty.z);
    EXPECT_TRUE(near(beauty - mean(render(lit)), via_ball, 0.2f));
  }
}

TEST(Controls, AreKeysOfLightsAndObjects) {
  const Scene scene = parse(R"(
[lights]
bulb = { type = "point", direct = false }
[objects]
ball = { shape = "sphere", gives_indirect = false }
)");
  EXPECT_EQ(scene.lights.at(0).traits.direct, false);
  EXPECT_EQ(scene.objects.at(0).traits.gives_indirect, false);
}

}  // namespace
}  // namespace lambent::testing
