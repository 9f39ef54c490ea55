#include <OpenImageIO/imageio.h>

#include "image/read.h"
#include "program.h"

namespace lambent::testing {
namespace {

// A small lamp at kLamp in the dark, seen from a camera that is turned and shifted.
constexpr Vec3d kLamp{0.4, 0.5, -0.3};

class Header : public Program {
 protected:
  void render(const std::string& lens) {
    folder.write("lamp.toml", R"(
render.spp = 64
film = { resolution = [96, 64], filter = "box" }
materials.glow = { type = "diffuse", color = 0, emission = 1 }
objects.lamp = { shape = "sphere", radius = 0.08, position = [0.4, 0.5, -0.3], material = "glow" }
[camera]
position = [3, 0, 4]
look_at = [0, 0, 0]
)" + lens);
    expect(0, {"render", "lamp.toml", "-o", "a.exr"});
    const auto input = OIIO::ImageInput::open((folder / "a.exr").string());
    ASSERT_TRUE(input);
    spec = input->spec();
  }

  // kLamp as a row vector times the matrix, divided by w.
  Vec3d lamp_through(const char* name) const {
    std::array<float, 16> m{};
    EXPECT_TRUE(spec.getattribute(name, OIIO::TypeMatrix44, m.data())) << name;
    const auto column = [&](int c) {
      return kLamp.x * m[c] + kLamp.y * m[4 + c] + kLamp.z * m[8 + c] + m[12 + c];
    };
    return Vec3d{column(0), column(1), column(2)} / column(3);
  }

  // In pixels from the corner of the image.
  void expect_lamp_at(double x, double y) const {
    const Image image = read_image(folder / "a.exr");
    Vec3d sum{0, 0, 0};
    for (uint32_t row = 0; row < image.height; ++row) {
      for (uint32_t column = 0; column < image.width; ++column) {
        sum += Vec3d{column + 0.5, row + 0.5, 1} * image.at(column, row).x;
      }
    }
    EXPECT_NEAR(sum.x / sum.z, x, 0.1);
    EXPECT_NEAR(sum.y / sum.z, y, 0.1);
  }

  OIIO::ImageSpec spec;
};

TEST_F(Header, WorldToNdcPutsAPointWhereItWasRendered) {
  for (const char* lens : {"fov = 40", "type = 'orthographic'\nsize = 4"}) {
    render(std::string("shift = [0.1, -0.05]\n") + lens);
    const Vec3d ndc = lamp_through("worldToNDC");
    expect_lamp_at(ndc.x * 96, ndc.y * 64);
  }
}

TEST_F(Header, CameraSpaceIsLeftHandedAndIntrinsicsAreOpenCvs) {
  render("intrinsics = { fx = 130, fy = 140, cx = 40, cy = 35 }");
  const Vec3d seen = lamp_through("worldToCamera");
  EXPECT_LT(length(seen - Vec3d{0.5, 0.5, 5}), 1e-5);
  std::array<float, 9> k{};
  ASSERT_TRUE(spec.getattribute("lambent:intrinsics", OIIO::TypeMatrix33, k.data()));
  EXPECT_THAT(k, ::testing::ElementsAre(130, 0, 40, 0, 140, 35, 0, 0, 1));
  expect_lamp_at(40.5 + 130 * seen.x / seen.z, 35.5 - 140 * seen.y / seen.z);
}

TEST_F(Header, DistortionIsRecordedAndAPanoramaHasNoMatrix) {
  render("distortion = [0.125, 0, 0, 0.03125]");
  std::array<float, 8> distortion{};
  ASSERT_TRUE(spec.getattribute("lambent:distortion", {OIIO::TypeDesc::FLOAT, 8}, distortion.data()));
  EXPECT_THAT(distortion, ::testing::ElementsAre(0.125f, 0, 0, 0.03125f, 0, 0, 0, 0));
  render("type = 'panoramic'");
  EXPECT_EQ(spec.find_attribute("worldToNDC"), nullptr);
  EXPECT_EQ(spec.get_string_attribute("lambent:projection"), "panoramic");
}

}  // namespace
}  // namespace lambent::testing
