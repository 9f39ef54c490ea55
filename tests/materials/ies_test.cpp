#include "scene/ies.h"

#include <gmock/gmock.h>

#include "render/harness.h"
#include "scene/environment.h"

namespace lambent::testing {
namespace {

using ::testing::HasSubstr;

class Ies : public ::testing::Test {
 protected:
  // `counts` are those of vertical and horizontal angles, and the type.
  static std::string text(const std::string& counts, const std::string& data,
                          const std::string& tilt = "NONE") {
    return fmt::format("IESNA:LM-63-2002\n[TEST] a = b\nTILT={}\n1 -1 2 {} 2 0 0 0\n1 1 60\n{}\n", tilt,
                       counts, data);
  }
  Photometry read(const std::string& file) { return read_ies(folder.write("a.ies", file)); }

  // The intensity that a lamp sends to the floor, from a direction.
  float sent(const std::string& file, const Vec3f& place, const std::string& keys) {
    const Image image = render(
        parse(fmt::format("render.max_depth = 1\n{}\n[lights.a]\nies = '{}'\nposition = [{}, {}, {}]\n{}",
                          kFloorProbe, folder.write("a.ies", file).string(), place.x, place.y, place.z, keys),
              2, 4));
    return mean(image).x * (kPi / 0.5f) * length_squared(place) / normalize(place).y;
  }

  static Vec3d aim(double from_nadir, double around) {
    const double sine = std::sin(radians(from_nadir));
    return {sine * std::cos(radians(around)), sine * std::sin(radians(around)),
            -std::cos(radians(from_nadir))};
  }

  ScratchFolder folder;
};

TEST_F(Ies, EveryYearAndEveryWayOfSavingReadsTheSame) {
  for (const char* file :
       {"A lamp of 1986, with no version\nTILT=NONE\n1 1000 4 2 1 1 1 0 0 0 0.5 0.5 60 0 90 0 100 20",
        "IESNA91\r\nTILT = none \r\n1,1000,1,2,1,1,1,0,0,0\r\n1,1,60\r\n0,90\r\n0\r\n100,20\r\n\x1a",
        "\xEF\xBB\xBFTILT=NONE\r1\t1000 1 2 1\r1 1 -.1 0 0 0 0 0 0. 90. 0 +1e2 20 END",
        "IESNA:LM-63-1995\n[MORE] caf\xe9\nTILT=NONE\n1 1000 1 2.0 1.0 1 2 0 0 0 1 1 60 0 90 0 100 20",
        "IES:LM-63-2019\nTILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1.11100 60 0 90 0 100 20"}) {
    const Photometry lamp = read(file);
    EXPECT_NEAR(lamp.towards(aim(45, 123)), 60, 1e-9) << file;
    EXPECT_EQ(lamp.towards(aim(91, 0)), 0) << file;
  }
}

TEST_F(Ies, PlanesStandForTheirMirrorImagesOrCloseTheCircle) {
  struct Case {
    const char* planes;
    std::array<double, 4> expected;  // At 45, 135, 225 and 315 degrees.
  };
  for (const auto& [planes, expected] :
       {Case{"0 45 90", {4, 4, 4, 4}}, Case{"0 90 180", {3, 6, 6, 3}}, Case{"90 180 270", {3, 3, 6, 6}},
        Case{"0 180 360", {2.5, 3.5, 5, 7}}, Case{"0 120 240", {2.75, 4.5, 7.5, 4.25}}}) {
    const Photometry lamp = read(text("2 3 1", fmt::format("0 180 {} 1 1 2 2 4 4", planes)));
    for (size_t i = 0; i < 4; ++i)
      EXPECT_NEAR(lamp.towards(aim(60, 45 + 90.0 * i)), expected[i], 1e-9) << planes;
  }
}

TEST_F(Ies, TypesAAndBTurnAboutDifferentAxes) {
  // The intensity is 2 x (the vertical angle + 90), whatever the horizontal one.
  const std::string data = "-90 90 0 90 0 180 0 180";
  const Vec3d direction = normalize(Vec3d{-1, 1, -1});
  EXPECT_NEAR(read(text("2 2 2", data)).towards(direction), 2 * (90 + 45), 1e-9);
  EXPECT_NEAR(read(text("2 2 3", data)).towards(direction), 2 * (90 + degrees(std::asin(direction.y))), 1e-9);
  EXPECT_EQ(read(text("2 2 3", data)).towards({0, 0, 1}), 0);
}

TEST_F(Ies, LampsLightTheFloorByTheirProfile) {
  // At 45 degrees it is 25 + the horizontal angle / 3.6, but for the last quarter turn.
  const std::string file = text("2 3 1", "0 60 0 270 360  50 0  50 50  50 0");
  const std::string down = "type = 'point'\nrotate = [-90, 0, 0]\n",
                    candelas = down + "ies_normalize = false\n";
  EXPECT_NEAR(sent(file, {-1, 1, 0}, candelas), 25, 0.1);
  EXPECT_NEAR(sent(file, {0, 2, 2}, candelas), 50, 0.1);  // Its +Y is the world's -Z.
  EXPECT_NEAR(sent(file, {0, 1, -1}, candelas), 100, 0.1);
  EXPECT_NEAR(sent(file, {0, 1, -1}, candelas + "scale = [1, -1, 1]"), 50, 0.1);
  EXPECT_EQ(sent(file, {0, 1, -2}, candelas), 0);
  EXPECT_NEAR(sent(file, {1, 1, 0}, down + "intensity = 8"), 8 * 0.75, 0.01);
  EXPECT_NEAR(
      sent(file, {1, 1, 0}, "type = 'spot'\nrotate = [-90, 0, 0]\ninner_angle = 40\nouter_angle = 50"), 0.375,
      0.002);
}

TEST_F(Ies, TiltDimsALampByItsAngleFromStraightDown) {
  folder.write("lamp.tlt", "1 2 0 90 1 0.5");
  for (const char* tilt : {"INCLUDE\n1\n2\n0 90\n1 0.5", "LAMP.TLT"}) {
    EXPECT_NEAR(sent(text("2 1 1", "0 180 0 1 1", tilt), {0, 1, 0}, "type = 'point'\nrotate = [-45, 0, 0]"),
                0.75, 1e-3);
  }
}

TEST_F(Ies, AFileOfTiltsIsAnInputOfTheScene) {
  const std::filesystem::path tilts = folder.write("lamp.tlt", "1 2 0 90 1 0.5");
  Scene scene;
  scene.lights.emplace_back().ies = folder.write("a.ies", text("2 1 1", "0 180 0 1 1", "lamp.tlt"));
  EXPECT_THAT(files_of_lights(scene), ::testing::Contains(tilts));
}

TEST_F(Ies, FaultsAreNamedWithTheirLine) {
  for (const auto& [file, message] : std::vector<std::pair<std::string, const char*>>{
           {"", "not an IES file"},
           {text("2 1 1", "0 90 0 1"), "a.ies:6: the file ends before the candela values"},
           {text("2 1 1", "0 90 0 1 nan"), "a.ies:6: expected a number"},
           {text("2 1 1", "90 0 0 1 1"), "must ascend"},
           {text("2 1 1", "0 90 0 0 -1"), "all the candela values are 0"},
           {text("2000000000 1 1", ""), "a.ies:4: the number of vertical angles"},
           {text("2 1 1", "0 90 0 100,5 20,5"), "more values than the counts say"},
           {text("2 1 4", ""), "the photometric type is 4"},
           {text("2 1 1", "0 90 0 1 1", "none.tlt"), "none.tlt"}}) {
    EXPECT_THAT([&] { read(file); }, ::testing::ThrowsMessage<Error>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace lambent::testing
