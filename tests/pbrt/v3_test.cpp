// Where pbrt-v3's source means something else than pbrt-v4's by the same words.

#include "image/write.h"
#include "pbrt/reading.h"
#include "render/render.h"

namespace lambent::testing {
namespace {

class PbrtV3 : public Pbrt {
 protected:
  Scene old_world(const std::string& text) { return world(text + " WorldEnd"); }

  // A row of 16 pixels across kSquare, from its front. Its u runs from 0 to 1 along them.
  Image seen(const std::string& text, const char* ending = "WorldEnd") {
    const Scene scene = read(fmt::format(R"(Camera "orthographic" "float screenwindow" [-1 1 -0.1 0.1]
      Film "rgb" "integer xresolution" 16 "integer yresolution" 1 PixelFilter "box"
      Sampler "sobol" "integer pixelsamples" 64 WorldBegin {} {})",
                                         text, ending));
    return Renderer(scene, warnings).render().image;
  }
};

const std::string kSquare = R"( Shape "trianglemesh" "point P" [-1 -1 1  1 -1 1  1 1 1  -1 1 1]
  "float uv" [0 0 1 0 1 1 0 1] "integer indices" [0 2 1 0 3 2] )";

TEST_F(PbrtV3, ALampWithoutAMaterialShinesAndHidesNothing) {
  for (const char* type : {"none", ""}) {
    const std::string text = fmt::format(R"(LightSource "infinite" Material "{}"
      AreaLightSource "diffuse" "rgb L" [2 2 2] {})",
                                         type, kSquare);
    EXPECT_NEAR(seen(text).at(8, 0).y, 3, 0.01) << type;
    EXPECT_NEAR(seen(text, "").at(8, 0).y, 1, 0.01) << type;
  }
}

TEST_F(PbrtV3, AFloatImageIsItsLuminanceWhateverItsAlpha) {
  write_image(folder / "green.exr", Image(2, 2, {0, 0.25f, 0, 0.25f}));
  const auto roughness = [](const char* more) {
    return fmt::format(R"(Texture "t" "float" "imagemap" "string filename" "green.exr" {}
      Material "disney" "texture roughness" "t" Shape "sphere")",
                       more);
  };
  EXPECT_EQ(old_world(roughness("")).textures.at(0).channel, Channel::kRgb);
  EXPECT_EQ(world(roughness("")).textures.at(0).channel, Channel::kAlpha);
  const Scene baked = old_world(roughness(R"("bool invert" "true")"));
  EXPECT_NEAR(std::get<Image>(*baked.textures.at(0).pixels).at(0, 0).y, 1 - 0.7152, 1e-3);
}

TEST_F(PbrtV3, AlphaCutsOnlyWhereItIsZero) {
  EXPECT_EQ(material_of(old_world(kSquare + R"("float alpha" 0.25)"), 0).opacity.value, 1);
  EXPECT_EQ(material_of(old_world(kSquare + R"("float alpha" 0)"), 0).opacity.value, 0);
  Image mask(4, 1, {0, 0, 0, 1});
  mask.at(2, 0).x = mask.at(3, 0).x = 0.1f;
  write_image(folder / "mask.exr", mask);
  const Image row = seen(R"(LightSource "infinite" Material "matte" "rgb Kd" [0 0 0]
    Texture "t" "float" "imagemap" "string filename" "mask.exr" "string wrap" "clamp")" +
                         kSquare + R"("texture alpha" "t")");
  // The last black texel has its centre where the pixels 5 and 6 meet.
  for (uint32_t x = 0; x < 16; ++x) EXPECT_NEAR(row.at(x, 0).y, x < 6 ? 1 : 0, 0.02) << x;
}

TEST_F(PbrtV3, APointLightIsMovedAfterItsTransform) {
  const std::string text = R"(Translate 0 0 5 Scale 2 2 2 LightSource "point" "point from" [1 0 0])";
  EXPECT_TRUE(is_near(old_world(text).lights.at(0).transform.origin, {1, 0, 5}));
  EXPECT_TRUE(is_near(world(text).lights.at(0).transform.origin, {2, 0, 5}));
}

TEST_F(PbrtV3, AShapeColoursTheDefaultMaterial) {
  const Scene scene = old_world(R"(Shape "sphere" "rgb Kd" [0.1 0.2 0.3])");
  EXPECT_TRUE(is_near(material_of(scene, 0).color.value, {0.1, 0.2, 0.3}));
}

TEST_F(PbrtV3, UberAloneTakesItsSecondRoughnessFromItsFirst) {
  const Scene scene = old_world(R"(
    Material "uber" "rgb Kd" [0 0 0] "float uroughness" 0.4 "bool remaproughness" "false" Shape "sphere"
    Material "metal" "float uroughness" 0.4 "bool remaproughness" "false" Shape "sphere")");
  EXPECT_EQ(material_of(scene, 0).roughness.value, 0.4f);
  EXPECT_FALSE(material_of(scene, 0).roughness_v);
  EXPECT_EQ(material_of(scene, 1).roughness_v.value().value, 0.01f);
}

}  // namespace
}  // namespace lambent::testing
