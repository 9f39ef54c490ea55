// Scenes whose pictures are known exactly.

#include <numbers>

#include "render/harness.h"

namespace lambent::testing {
namespace {

constexpr double kPiExact = std::numbers::pi;
constexpr double kFloorAlbedo = 0.5;

Color floor_under(const std::string& parts, uint32_t spp = 256) {
  return mean(render(parse(kFloorProbe + parts, 16, spp)));
}

// The form factor of an a by b rectangle from a point at height h under one corner.
double corner_form_factor(double a, double b, double h) {
  const double x = std::hypot(a, h), y = std::hypot(b, h);
  return (a / x * std::atan(b / x) + b / y * std::atan(a / y)) / (2 * kPiExact);
}

TEST(ClosedForm, PointLightFallsOffWithDistanceAndCosine) {
  const Color seen = floor_under("[lights.a]\ntype = 'point'\nposition = [3, 4, 0]\ncolor = [50, 25, 0]");
  EXPECT_TRUE(near(seen, Color{50, 25, 0} * static_cast<float>(kFloorAlbedo / kPiExact * 0.8 / 25), 1e-4f));
}

TEST(ClosedForm, SpotFadesLinearlyInAngle) {
  for (const auto& [tilt, share] : {std::pair(10, 1.0), {25, 0.75}, {35, 0.25}, {45, 0.0}}) {
    const Color seen =
        floor_under(fmt::format("[lights.a]\ntype = 'spot'\nposition = [0, 2, 0]\nrotate = [{}, 0, 0]\n"
                                "inner_angle = 20\nouter_angle = 40",
                                tilt - 90),
                    4);
    EXPECT_TRUE(near(seen, share * kFloorAlbedo / kPiExact / 4, 1e-3f)) << tilt;
  }
}

TEST(ClosedForm, DirectionalLightGivesItsIrradianceAtAnySize) {
  for (const double diameter : {0.0, 0.02, 0.53, 40.0}) {
    const Color seen = floor_under(fmt::format(
        "[lights.a]\ntype = 'directional'\ndirection = [0, -4, 3]\nintensity = 2\nangular_diameter = {}",
        diameter));
    EXPECT_TRUE(near(seen, kFloorAlbedo / kPiExact * 2 * 0.8, 1e-3f)) << diameter;
  }
}

TEST(ClosedForm, RectangleAndItsTrianglesGiveTheFormFactor) {
  for (const double height : {0.05, 1.0, 12.0}) {
    const double expected = kFloorAlbedo * corner_form_factor(2, 1, height);
    EXPECT_TRUE(
        near(floor_under(fmt::format("[lights.a]\ntype = 'area'\nsize = [2, 1]\nposition = [1, {}, 0.5]\n"
                                     "rotate = [-90, 0, 0]",
                                     height)),
             expected, 3e-3f))
        << height;
    EXPECT_TRUE(near(
        floor_under(
            fmt::format("[objects.a]\nvertices = [[0, {0}, 0], [2, {0}, 0], [2, {0}, 1], [0, {0}, 1]]\n"
                        "faces = [[0, 1, 2, 3]]\nmaterial = {{ type = 'diffuse', color = 0, emission = 1 }}",
                        height),
            1024),
        expected, 3e-3f))
        << height;
  }
}

TEST(ClosedForm, DiscAndSphereGiveTheirFormFactors) {
  const std::string lamp = "[lights.a]\ntype = 'area'\nposition = [0, 2, 0]\nlook_at = [0, 0, 0]\n";
  EXPECT_TRUE(near(floor_under(lamp + "shape = 'disc'\nradius = 1.5"), kFloorAlbedo * 2.25 / 6.25, 2e-3f));
  EXPECT_TRUE(near(floor_under(lamp + "shape = 'sphere'\nradius = 1.5"), kFloorAlbedo * 2.25 / 4, 2e-3f));
  EXPECT_TRUE(near(floor_under(lamp + "shape = 'sphere'\nradius = 0.001"), kFloorAlbedo * 1e-6 / 4, 2e-3f));
}

TEST(ClosedForm, AreaLightShinesFromItsFrontUnlessTwoSided) {
  const std::string facing_up = "[lights.a]\ntype = 'area'\nposition = [0, 1, 0]\nrotate = [90, 0, 0]\n";
  EXPECT_TRUE(near(floor_under(facing_up), 0, 0));
  EXPECT_TRUE(near(floor_under(facing_up + "two_sided = true"),
                   kFloorAlbedo * 4 * corner_form_factor(1, 1, 1), 2e-3f));
}

TEST(ClosedForm, TexturedLightGivesTheSumOfItsSquares) {
  const Color seen = floor_under(R"([objects.a]
shape = "rectangle"
position = [1, 1, 1]
rotate = [90, 0, 0]
material = { type = "diffuse", color = 0, emission = { type = "checker", colors = [1, 0] } })",
                                 1024);
  const double nearest = corner_form_factor(1, 1, 1);
  const double farthest = corner_form_factor(2, 2, 1) - 2 * corner_form_factor(2, 1, 1) + nearest;
  EXPECT_TRUE(near(seen, kFloorAlbedo * (nearest + farthest), 3e-3f));
}

TEST(ClosedForm, ThousandLampsSunAndSkyAddUp) {
  std::string parts =
      "[lights.sun]\ntype = 'directional'\ndirection = [0, -1, 0]\n[lights.sky]\ntype = 'environment'\n";
  double irradiance = 1 + kPiExact;
  for (int i = 0; i < 1000; ++i) {
    const Vec3d at{0.02 * i * std::cos(i), 2.0 * (i % 3) - 1, 0.02 * i * std::sin(i)};
    const double intensity = 0.05 * (1 + i % 7);
    parts += fmt::format("[lights.l{}]\ntype = 'point'\nposition = [{}, {}, {}]\nintensity = {}\n", i, at.x,
                         at.y, at.z, intensity);
    irradiance += intensity * std::max(at.y, 0.0) / std::pow(length(at), 3);
  }
  EXPECT_TRUE(near(floor_under(parts), kFloorAlbedo / kPiExact * irradiance, 5e-3f));
}

TEST(ClosedForm, GlowingRoomSumsOneTermPerBounce) {
  for (const char* shape : {"shape = 'sphere'", "shape = 'sphere'\nscale = [1, 2, 0.7]", "shape = 'cube'"}) {
    for (const uint32_t depth : {0, 1, 3, 64}) {
      Scene scene = parse(
          fmt::format(
              "[camera]\nposition = [0.1, 0.2, 0.3]\nfov = 120\n[objects.room]\n{}\nflip_normals = true\n"
              "material = {{ type = 'diffuse', color = [0.2, 0.5, 0.8], emission = 1 }}",
              shape),
          16, 256);
      scene.settings.render.max_depth = depth;
      const auto series = [&](double albedo) {
        return static_cast<float>((1 - std::pow(albedo, depth + 1)) / (1 - albedo));
      };
      EXPECT_TRUE(near(mean(render(scene)), {series(0.2), series(0.5), series(0.8)}, 4e-3f))
          << shape << depth;
    }
  }
}

const std::string kLampBehind = R"(
[camera]
type = "orthographic"
position = [0, 0, 5]
size = 0.1
[lights.lamp]
type = "area"
position = [0, 0, -5]
look_at = [0, 0, 0]
)";

TEST(ClosedForm, GlassSlabTransmitsByFresnelAndBeer) {
  const Color seen = mean(render(parse(
      kLampBehind +
          "[objects.slab]\nshape = 'cube'\nmaterial = { type = 'dielectric', absorption = [0, 0.25, 1] }",
      16, 256)));
  const auto through = [](double depth) {
    return static_cast<float>(0.96 * 0.96 * std::exp(-depth) / (1 - 0.04 * 0.04 * std::exp(-2 * depth)));
  };
  EXPECT_TRUE(near(seen, {through(0), through(0.5), through(2)}, 2e-3f));
}

TEST(ClosedForm, SheerSurfacesDimViewsAndShadowsAlikeAndUseNoDepth) {
  const std::string sheets = R"(
[materials]
veil = { type = "diffuse", color = 0, opacity = 0.25 }
pane = { type = "dielectric", thin = true, transmission_tint = [1, 0.5, 1] }
ink = { type = "diffuse", opacity = 0, absorption = [0, 0, 2] }
[objects.veil]
shape = "rectangle"
material = "veil"
parent = "stack"
position = [0, 0, 1]
[objects.pane]
shape = "disc"
material = "pane"
parent = "stack"
position = [0, 0, 2]
[objects.ink]
shape = "cube"
size = 0.5
material = "ink"
parent = "stack"
position = [0, 0, 3]
[objects.stack]
shape = "group"
)";
  const Color transmittance = Color{1, 0.5f, std::exp(-1.f)} * (0.75f * 0.96f / 1.04f);
  EXPECT_TRUE(near(mean(render(parse("[render]\nmax_depth = 0\n" + kLampBehind + sheets, 16, 256))),
                   transmittance, 3e-3f));
  for (const char* lamp :
       {"type = 'point'\nposition = [0, 5, 0]\nintensity = 25",
        "type = 'directional'\ndirection = [0, -1, 0]",
        "type = 'area'\nshape = 'sphere'\nposition = [0, 5, 0]\nradius = 0.05\nintensity = 3183.1"}) {
    const Color seen =
        floor_under(sheets + "rotate = [-90, 0, 0]\n[render]\nmax_depth = 1\n[lights.a]\n" + lamp);
    EXPECT_TRUE(near(seen, transmittance * static_cast<float>(kFloorAlbedo / kPiExact), 2e-3f)) << lamp;
  }
}

TEST(ClosedForm, EachSideShowsItsOwnMaterial) {
  const auto seen_from = [](int z, const char* keys) {
    return mean(render(parse(
        fmt::format("[camera]\nposition = [0, 0, {}]\nlook_at = [0, 0, 0]\n[lights.a]\ntype = 'environment'\n"
                    "[objects.a]\nshape = 'rectangle'\nmaterial = {{ type = 'diffuse', color = 0.5, {} }}",
                    z, keys))));
  };
  EXPECT_TRUE(near(seen_from(-1, "two_sided = true"), 0.5, 1e-4f));
  EXPECT_TRUE(near(seen_from(1, "two_sided = false"), 0.5, 1e-4f));
  EXPECT_TRUE(near(seen_from(-1, "two_sided = false"), 0, 0));
  EXPECT_TRUE(near(seen_from(1, "back = { type = 'conductor', color = 1 }"), 0.5, 1e-4f));
  EXPECT_TRUE(near(seen_from(-1, "back = { type = 'conductor', color = 1 }"), 1, 1e-4f));
}

TEST(Furnace, WhiteMaterialsVanishInAConstantSky) {
  for (const double roughness : {0.0, 0.3, 1.0}) {
    const std::string materials = fmt::format(R"([materials]
matte = {{ type = "diffuse", color = 0.6, translucency = 0.4, opacity = 0.7 }}
plastic = {{ type = "plastic", color = 1, roughness = {0} }}
metal = {{ type = "conductor", color = 1, roughness = {0} }}
half_metal = {{ type = "mix", parts = ["plastic", "metal"] }}
glass = {{ type = "dielectric", roughness = {0} }}
sheet = {{ type = "dielectric", thin = true, roughness = {0} }}
)",
                                              roughness);
    for (const char* name : {"matte", "plastic", "metal", "half_metal", "glass", "sheet"}) {
      const Image image = render(parse(
          fmt::format("[render]\nmax_depth = 256\n[camera]\ntype = 'orthographic'\nposition = [0, 0, 3]\n"
                      "[lights.a]\ntype = 'environment'\n[objects.a]\nshape = 'sphere'\nmaterial = '{}'\n{}",
                      name, materials),
          16, 1024));
      EXPECT_TRUE(near(mean(image), 1, 0.01f)) << name << roughness;
      EXPECT_TRUE(near(mean(image, 4, 4, 12, 12), 1, 0.015f)) << name << roughness;
    }
  }
}

// The worst pixel's error, relative to the mean.
float spread_of(const Image& image) {
  const Color middle = mean(image);
  return largest_difference(image, Image(image.width, image.height, {middle.x, middle.y, middle.z, 1})) /
         middle.x;
}

TEST(Noise, RoughGlassHasNoFireflies) {
  const Image image =
      render(parse("[camera]\nposition = [2, 3, 4]\nlook_at = [0, 0, 0]\n[lights.a]\ntype = 'environment'\n"
                   "[objects.a]\nshape = 'cube'\nmaterial = { type = 'dielectric', roughness = 0.32 }",
                   48, 64));
  EXPECT_LT(spread_of(image), 0.2f);
}

TEST(Noise, PictureLightIsSampledWhereItIsBright) {
  Scene scene = parse(kFloorProbe +
                      "[objects.a]\nshape = 'rectangle'\nposition = [0, 1, 0]\nrotate = [90, 0, 0]\n"
                      "material = { type = 'diffuse', color = 0, emission = { type = 'checker' } }");
  Image picture(32, 32);
  picture.at(16, 15) = {1000, 1000, 1000, 1};
  Texture& texture = scene.textures[0];
  texture.kind = TextureKind::kImage;
  texture.filter = TextureFilter::kNearest;
  texture.pixels = std::make_shared<const TextureImage>(picture);
  const Image image = render(scene);
  EXPECT_TRUE(near(mean(image), kFloorAlbedo * 1000 * corner_form_factor(1 / 16.0, 1 / 16.0, 1), 3e-3f));
  EXPECT_LT(spread_of(image), 0.05f);
}

TEST(Noise, FaintSunTakesNoSamplesFromALamp) {
  const std::string lamp = kFloorProbe + "[lights.a]\ntype = 'point'\nposition = [0, 1, 0]\n";
  const Image image = render(
      parse(lamp + "[lights.b]\ntype = 'directional'\ndirection = [0, -1, 0]\nintensity = 1e-9", 8, 1));
  EXPECT_LT(spread_of(image), 1e-3f);
}

TEST(ClosedForm, CutOutPartsOfALightAreDark) {
  const std::string sign =
      "[objects.a]\nshape = 'rectangle'\nposition = [0, 1, 0]\nrotate = [90, 0, 0]\n"
      "material = { type = 'diffuse', color = 0, emission = 1, opacity = ";
  const double whole = kFloorAlbedo * 4 * corner_form_factor(1, 1, 1);
  EXPECT_TRUE(near(floor_under(sign + "0.25 }"), whole / 4, 3e-3f));
  EXPECT_TRUE(near(floor_under(sign + "{ type = 'checker', colors = [1, 0] } }"), whole / 2, 3e-3f));
}

TEST(ClosedForm, CameraInsideAMediumSeesThroughIt) {
  for (const char* shape : {"sphere", "cube"}) {
    const Image image = render(parse(fmt::format(
        "[camera]\nposition = [0, 0, 0]\nfov = 0.5\n[lights.a]\ntype = 'environment'\n[objects.a]\n"
        "shape = '{}'\nmaterial = {{ type = 'dielectric', ior = 1, absorption = 1 }}",
        shape)));
    EXPECT_TRUE(near(mean(image), std::exp(-1.0), 1e-4f)) << shape;
  }
}

TEST(Materials, SlipsAreNamed) {
  EXPECT_THROW(render(parse(kFloorProbe + "[change.materials.'*']\ncolor = [255, 128, 0]")), Error);
  for (const char* slip : {"translucency = 0.7", "back = { type = 'diffuse', emission = 1 }"}) {
    Warnings warnings;
    const Renderer renderer(
        parse(kFloorProbe + "[lights.a]\ntype = 'environment'\n[change.materials.'floor/*']\n" + slip),
        warnings);
    EXPECT_EQ(warnings.messages().size(), 1) << slip;
  }
}

}  // namespace
}  // namespace lambent::testing
