#include <gmock/gmock.h>

#include "formats/load.h"
#include "render/harness.h"

namespace lambent::testing {
namespace {

using ::testing::HasSubstr;

class Fibres : public ::testing::Test {
 protected:
  Scene read(const std::string& name, const std::string& text) {
    Warnings warnings;
    Scene scene = read_scene(folder.write(name, text), warnings);
    EXPECT_THAT(warnings.messages(), ::testing::IsEmpty());
    scene.settings.film.resolution = {8, 8};
    scene.settings.render.spp = 256;
    return scene;
  }

  // One fibre along x, a unit wide, that fills the film.
  Scene in_mitsuba(const std::string& light) {
    folder.write("hair.txt", "-30 0 0 0.5\n-10 0 0 0.5\n10 0 0 0.5\n30 0 0 0.5\n");
    return read("hair.xml", fmt::format(R"(<scene version="3.0.0">
      <sensor type="orthographic">
        <transform name="to_world"><scale value="0.5"/><lookat origin="0,0,5" target="0,0,0" up="0,1,0"/></transform>
        <film type="hdrfilm"><rfilter type="box"/></film></sensor>
      <emitter type="directional"><vector name="direction" value="{}"/><rgb name="irradiance" value="10"/></emitter>
      <shape type="bsplinecurve"><string name="filename" value="hair.txt"/>
        <bsdf type="hair"><float name="eumelanin" value="0.3"/><float name="scale_tilt" value="5"/></bsdf></shape>
      </scene>)",
                                        light));
  }

  // The same in pbrt, which makes it a prism, or a tube inside an object.
  Scene in_pbrt(const std::string& light, bool instanced,
                const std::string& pigment = R"("float eumelanin" 0.3 "float pheomelanin" 0.2)") {
    const std::string curve = R"(Shape "curve" "float width" 1 "point3 P" [-9 0 0 -3 0 0 3 0 0 9 0 0])";
    return read(
        "hair.pbrt",
        fmt::format(R"(LookAt 0 0 5 0 0 0 0 1 0 PixelFilter "box"
      Film "rgb" "integer xresolution" 8 "integer yresolution" 8
      Camera "orthographic" "float screenwindow" [-0.5 0.5 -0.5 0.5] WorldBegin LightSource {}
      Material "hair" "float alpha" 5 {} {})",
                    light, pigment,
                    instanced ? R"(ObjectBegin "a" )" + curve + R"( ObjectEnd ObjectInstance "a")" : curve));
  }

  ScratchFolder folder;
};

// The expected values are from Mitsuba 3.9.1, in scalar_rgb. The first two differ by the tilt of the scales,
// and the rows by the offset.
TEST_F(Fibres, LookAsInMitsubaOnPrismsAndTubes) {
  struct Case {
    const char* direction;
    Color mean;
    uint32_t brightest_row;
  };
  for (const auto& [direction, expected, row] : {Case{"-0.3 -0.6 -0.7", {0.148f, 0.143f, 0.137f}, 2},
                                                 Case{"0.3 -0.6 -0.7", {0.059f, 0.051f, 0.042f}, 2},
                                                 Case{"0.3 0.5 0.8", {2.539f, 2.025f, 1.127f}, 1}}) {
    const std::string sun = fmt::format(R"("distant" "rgb L" [10 10 10] "point3 to" [{}])", direction);
    for (const Scene& scene : {in_mitsuba(direction), in_pbrt(sun, false), in_pbrt(sun, true)}) {
      const Image image = render(scene);
      EXPECT_TRUE(near(mean(image), expected, 0.05f)) << direction;
      EXPECT_GT(mean(image, 0, row, 8, row + 1).x, 3 * expected.x) << direction;
    }
  }
}

// With one bounce, a ray that met the fibre again would bring nothing.
TEST_F(Fibres, WithNoPigmentVanishInAConstantSky) {
  for (const bool instanced : {false, true}) {
    Scene scene = in_pbrt(R"("infinite")", instanced, R"("rgb sigma_a" [0 0 0])");
    scene.settings.render.max_depth = 1;
    EXPECT_TRUE(near(mean(render(scene)), 1, 0.002f)) << instanced;
  }
}

TEST_F(Fibres, HaveAPassForEachLobe) {
  const RenderResult result = render_passes(in_pbrt(R"("infinite")", false),
                                            {"r=C<RG'hair_r'>L", "tt=C<TG'hair_tt'>L", "trt=C<RG'hair_trt'>L",
                                             "rest=C<RG'hair_trrt'>L", "all=C<..'hair'>L"});
  const auto of = [&](const char* name) { return mean(layer(result, name)); };
  EXPECT_TRUE(near(of("r") + of("tt") + of("trt") + of("rest"), of("all"), 1e-4f));
  // The mean of Fresnel's term over the offset, at an index of 1.55.
  EXPECT_TRUE(near(of("r"), 0.074, 0.1f));
  EXPECT_GT(of("tt").x, 2 * of("tt").z);
  EXPECT_GT(of("trt").x, 2 * of("rest").x);
}

TEST(HairMaterial, TakesItsPigmentFromTheKeyThatIsGiven) {
  const auto hair = [](const std::string& keys) {
    return parse("[materials.a]\ntype = 'hair'\n" + keys).materials.at(0).hair;
  };
  EXPECT_EQ(hair("pheomelanin = 2").pigment, Pigment::kMelanin);
  EXPECT_EQ(hair("sigma_a = 2").pigment, Pigment::kSigmaA);
  EXPECT_EQ(hair("color = 0.25").pigment, Pigment::kColor);
  EXPECT_EQ(hair("color = 0.25").color.value.x, 0.25f);
  EXPECT_THAT([&] { hair("color = 0.2\neumelanin = 1"); },
              ::testing::ThrowsMessage<Error>(HasSubstr("keep one")));
}

// A profile's whole area lies on a plane, and on a sphere too (Archimedes).
TEST(Diffusion, GivesItsColourOnASlabAndABall) {
  for (const char* shape : {"'sphere'", "'cube'"}) {
    const Image image = render(parse(fmt::format(R"(
      camera = {{ type = "orthographic", position = [0, 0, 3], size = 0.5 }}
      lights.sky.type = "environment"
      [objects.a]
      shape = {}
      material = {{ type = "openpbr", specular_weight = 0, subsurface_weight = 1, subsurface_method = "diffusion", subsurface_color = [0.8, 0.5, 0.2], subsurface_radius = 0.01 }}
      )",
                                                 shape),
                                     8, 512));
    EXPECT_TRUE(near(mean(image), {0.8f, 0.5f, 0.2f}, 0.015f)) << shape;
  }
}

TEST(OpenPbrFurnace, WhitePlasticMetalAndGlassVanishAtFullRoughness) {
  for (const auto& [metalness, transmission] : {std::pair(0.0, 0), {0.5, 0}, {1.0, 0}, {0.0, 1}}) {
    const Image image = render(parse(fmt::format(R"(
        render.max_depth = 256
        camera = {{ type = "orthographic", position = [0, 0, 3] }}
        lights.sky.type = "environment"
        [objects.a]
        shape = "sphere"
        material = {{ type = "openpbr", base_color = 1, specular_roughness = 1, base_metalness = {}, transmission_weight = {} }}
        )",
                                                 metalness, transmission),
                                     8, 1024));
    EXPECT_TRUE(near(mean(image), 1, 0.015f)) << metalness << ' ' << transmission;
  }
}

TEST_F(Fibres, OrangeLightOnARedWallIsTheProductOfTheirSpectra) {
  const Scene scene = read("wall.pbrt", R"(WorldBegin LightSource "point" "rgb I" [17 12 4]
    Material "diffuse" "rgb reflectance" [0.63 0.065 0.05] Shape "sphere")");
  // By a separate fit of Jakob and Hanika's spectra: 9.752, 0.754, 0.059, of which weak channels take
  // their share. The product of the colours is 10.71, 0.78, 0.2.
  EXPECT_TRUE(
      near(scene.materials.at(0).color.value * scene.lights.at(0).color, {9.752f, 0.762f, 0.167f}, 0.003f));
}

}  // namespace
}  // namespace lambent::testing
