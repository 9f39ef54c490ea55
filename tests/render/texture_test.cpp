#include "render/harness.h"

namespace lambent::testing {
namespace {

const std::string kCard = R"(
[camera]
type = "orthographic"
position = [0, 0, 1]
size = 2
[objects.card]
shape = "rectangle"
)";

// A binary PPM: 8 bits, sRGB by default, like a PNG.
std::string picture(const ScratchFolder& folder, int width, int height,
                    std::initializer_list<uint8_t> bytes) {
  return folder
      .write("map.ppm",
             fmt::format("P6 {} {} 255\n", width, height) + std::string(bytes.begin(), bytes.end()))
      .string();
}

TEST(Texture, StandsUprightAndIsDecodedAsSrgb) {
  const ScratchFolder folder;
  const std::string file = picture(folder, 2, 2, {255, 0, 0, 0, 255, 0, 0, 0, 255, 128, 128, 128});
  const Image image = render(parse(kCard + fmt::format("material = {{ type = 'diffuse', color = 0, emission "
                                                       "= {{ file = '{}', filter = 'nearest' }} }}",
                                                       file),
                                   2));
  EXPECT_TRUE(near(image.at(0, 0).xyz(), {1, 0, 0}, 1e-5f));
  EXPECT_TRUE(near(image.at(1, 0).xyz(), {0, 1, 0}, 1e-5f));
  EXPECT_TRUE(near(image.at(0, 1).xyz(), {0, 0, 1}, 1e-5f));
  EXPECT_TRUE(near(image.at(1, 1).xyz(), 0.21586, 5e-4f));
}

TEST(Texture, OneFileIsSrgbAsAColourAndRawAsANormalMap) {
  const ScratchFolder folder;
  const std::string stage = fmt::format(
      "[textures.map]\nfile = '{}'\n[lights.a]\ntype = 'directional'\ndirection = [-4, 0, -3]\nintensity = "
      "{}\n{}",
      picture(folder, 1, 1, {128, 128, 255}), kPi / 0.6, kCard);
  const Image mapped =
      render(parse(stage + "material = { type = 'diffuse', color = 'map', normal_map = 'map' }"));
  EXPECT_TRUE(near(mean(mapped), {0.21586f, 0.21586f, 1}, 5e-4f));
  EXPECT_LT(
      largest_difference(mapped, render(parse(stage + "material = { type = 'diffuse', color = 'map' }"))),
      1e-5f);
}

// A white card whose normal is n, lit head-on along l with irradiance pi, has the radiance n . l.
float lit_from(const Vec3f& towards, const std::string& material) {
  const Image image = render(parse(fmt::format(
      "[render]\nmax_depth = 1\n[lights.a]\ntype = 'directional'\ndirection = [{}, {}, {}]\nintensity = {}\n"
      "{}material = {{ type = 'diffuse', color = 1, {} }}",
      -towards.x, -towards.y, -towards.z, kPi, kCard, material)));
  return mean(image, 6, 6, 9, 9).x;
}

TEST(Texture, NormalMapHasRedAlongUAndGreenAlongV) {
  const ScratchFolder folder;
  const std::string material =
      fmt::format("normal_map = {{ file = '{}' }}", picture(folder, 1, 1, {128 + 30, 128 + 60, 128 + 100}));
  const Vec3f normal = normalize(Vec3f{30, 60, 100});
  for (const Vec3f& towards : {Vec3f{0.6f, 0, 0.8f}, {0, 0.6f, 0.8f}, {0, -0.6f, 0.8f}}) {
    EXPECT_NEAR(lit_from(towards, material), dot(normal, towards), 1e-3f);
  }
}

TEST(Texture, BumpTiltsTheNormalByItsSlope) {
  const ScratchFolder folder;
  // Between the two texels' centres, one unit apart on the card, it rises by its factor.
  const std::string material =
      fmt::format("bump = {{ file = '{}', factor = 0.5, wrap = 'clamp', scale = [1, 64] }}",
                  picture(folder, 2, 1, {0, 0, 0, 255, 255, 255}));
  const Vec3f normal = normalize(Vec3f{-0.5f, 0, 1});
  for (const Vec3f& towards : {Vec3f{0.6f, 0, 0.8f}, {-0.6f, 0, 0.8f}}) {
    EXPECT_NEAR(lit_from(towards, material), dot(normal, towards), 2e-3f);
  }
}

// The map leans the normal 10 degrees along v, and the camera looks that way from 8 degrees above the floor.
Scene leaning_floor(const ScratchFolder& folder, const std::string& material, const std::string& light) {
  return parse(fmt::format(
      "[camera]\nposition = [0, 0.14, 1]\nlook_at = [0, 0, 0]\nfov = 1\n[lights.a]\n{}\n[objects.floor]\n"
      "shape = 'rectangle'\nscale = 50\nrotate = [-90, 0, 0]\nmaterial = {{ {}, normal_map = {{ file = '{}' "
      "}} }}",
      light, material, picture(folder, 1, 1, {128, 150, 253})));
}

TEST(Texture, NormalThatFacesAwayLeavesNoBlack) {
  const ScratchFolder folder;
  for (const char* material :
       {"type = 'conductor', color = 1", "type = 'conductor', color = 1, roughness = 0.3",
        "type = 'plastic', color = 1", "type = 'dielectric', thin = true", "type = 'diffuse', color = 1"}) {
    EXPECT_TRUE(near(mean(render(leaning_floor(folder, material, "type = 'environment'"))), 1, 0.01f))
        << material;
  }
}

TEST(Texture, NormalMapLetsNoLightThroughAWall) {
  const ScratchFolder folder;
  for (const bool corrected : {false, true}) {
    for (const char* direction : {"[0, 0.05, 1]", "[0, 0.05, -1]", "[0, 1, 0]"}) {
      Scene scene = leaning_floor(folder, "type = 'diffuse'",
                                  std::string("type = 'directional'\ndirection = ") + direction);
      scene.settings.render.correct_normals = corrected;
      EXPECT_TRUE(near(mean(render(scene)), 0, 0)) << corrected << direction;
    }
  }
}

}  // namespace
}  // namespace lambent::testing
