// Each test puts a tiny lamp in space, and finds it in the picture.

#include "render/harness.h"

namespace lambent::testing {
namespace {

struct Spot {
  Vec2<double> centre;  // In pixels, from the top left corner.
  double variance;      // Along x.
};

Spot find_lamp(const std::string& camera, const Vec3d& at, const std::string& film = "filter = 'tent'") {
  const Image image = render(
      parse(fmt::format("[film]\nresolution = [64, 48]\n{}\n[camera]\nposition = [0, 0, 0]\n{}\n"
                        "[lights.a]\ntype = 'area'\nshape = 'sphere'\nradius = {}\nposition = [{}, {}, {}]",
                        film, camera, length(at) / 100, at.x, at.y, at.z),
            1, 1024));
  double total = 0, squares = 0;
  Vec2<double> sum{0, 0};
  for (uint32_t y = 0; y < image.height; ++y) {
    for (uint32_t x = 0; x < image.width; ++x) {
      const double weight = image.at(x, y).x;
      total += weight;
      sum = sum + Vec2<double>{x + 0.5, y + 0.5} * weight;
      squares += square(x + 0.5) * weight;
    }
  }
  return {sum * (1 / total), squares / total - square(sum.x / total)};
}

void expect_at(const Spot& spot, double x, double y) {
  EXPECT_NEAR(spot.centre.x, x, 0.03);
  EXPECT_NEAR(spot.centre.y, y, 0.03);
}

TEST(Camera, FocalLengthFilmBackAndShift) {
  // 48 mm on 32 mm is 96 pixels per unit of tangent.
  expect_at(find_lamp("focal_length = 48\nfilm_back = 32", {1, 0.5, -5}), 32 + 19.2, 24 - 9.6);
  expect_at(find_lamp("focal_length = 48\nfilm_back = 32\nshift = [0.25, 0.125]", {1, 0.5, -5}),
            32 + 19.2 - 16, 24 - 9.6 + 8);
}

TEST(Camera, OpenCvIntrinsicsAndDistortion) {
  const double x = 0.3, y = 0.2, r2 = x * x + y * y;
  const double radial = (1 - 0.3 * r2 + 0.1 * r2 * r2 + 0.05 * r2 * r2 * r2) / (1 + 0.2 * r2);
  const double seen_x = x * radial + 2 * 0.01 * x * y - 0.02 * (r2 + 2 * x * x);
  const double seen_y = y * radial + 0.01 * (r2 + 2 * y * y) - 2 * 0.02 * x * y;
  expect_at(find_lamp("intrinsics = { fx = 80, fy = 70, cx = 30, cy = 22 }\ndistortion = [-0.3, 0.1, 0.01, "
                      "-0.02, 0.05, 0.2, 0, 0]",
                      {x * 2, -y * 2, -2}),
            80 * seen_x + 30 + 0.5, 70 * seen_y + 22 + 0.5);
}

TEST(Camera, OrthographicAndFisheye) {
  expect_at(find_lamp("type = 'orthographic'\nsize = 4", {1, 0.5, -5}), 48, 16);
  expect_at(find_lamp("type = 'fisheye'\nfov = 120", {1, 0, -1}), 32 + 24, 24);
}

TEST(Camera, ThinLensBlursByTheCircleOfConfusion) {
  const std::string lens = "focal_length = 48\nfilm_back = 32\nfocus_distance = 2\naperture_radius = ";
  const double sharp = find_lamp(lens + "0", {0, 0, -4}).variance;
  EXPECT_NEAR(find_lamp(lens + "0.2", {0, 0, -2}).variance, sharp, 0.03);
  // A disc of radius r has the variance r^2 / 4.
  EXPECT_NEAR(find_lamp(lens + "0.2", {0, 0, -4}).variance - sharp, square(96 * 0.2 * (0.5 - 0.25)) / 4,
              0.15);
}

TEST(Camera, ClipsNearAndFar) {
  const auto sees = [](const char* clip) {
    return mean(render(parse(fmt::format("[camera]\nposition = [0, 0, 0]\nfov = 5\n{}\n[lights.a]\ntype = "
                                         "'area'\nposition = [0, 0, -3]\n"
                                         "look_at = [0, 0, 0]",
                                         clip),
                             4, 4)))
        .x;
  };
  EXPECT_EQ(sees("near_clip = 2.9\nfar_clip = 3.1"), 1);
  EXPECT_EQ(sees("near_clip = 3.1"), 0);
  EXPECT_EQ(sees("far_clip = 2.9"), 0);
}

TEST(Film, FiltersHaveTheirWidths) {
  const auto variance = [](const char* film) { return find_lamp("fov = 15", {0, 0, -1}, film).variance; };
  const double box = variance("filter = 'box'") - 1 / 12.0;
  EXPECT_NEAR(variance("filter = 'tent'") - box, 1 / 6.0, 0.02);
  EXPECT_NEAR(variance("filter = 'gaussian'") - box, 0.25, 0.02);
  EXPECT_NEAR(variance("filter = 'tent'\nfilter_radius = 3") - box, 1.5, 0.03);
}

TEST(Film, EdgePixelsOfAnEvenWallEqualTheCentre) {
  const Image image = render(parse(
      kFloorProbe + "[film]\nfilter = 'gaussian'\nfilter_radius = 4\n[lights.a]\ntype = 'environment'"));
  EXPECT_LT(largest_difference(image, Image(16, 16, {0.5f, 0.5f, 0.5f, 1})), 1e-5f);
}

TEST(Film, DefocusedWhiteDiscVanishesOverWhite) {
  const Image image =
      render(parse("[film]\ntransparent = true\n[camera]\nposition = [0, 0, 5]\naperture_radius = "
                   "0.3\nfocus_distance = 2\n"
                   "[lights.sky]\ntype = 'environment'\ncolor = 7\n[lights.a]\ntype = 'area'\nshape = "
                   "'disc'\nlook_at = [0, 0, 1]"));
  int partial = 0;
  for (const Vec4f& pixel : image.pixels) {
    EXPECT_NEAR(pixel.x + (1 - pixel.w), 1, 1e-5f);
    partial += pixel.w > 0.1f && pixel.w < 0.9f ? 1 : 0;
  }
  EXPECT_GT(partial, 20);
}

}  // namespace
}  // namespace lambent::testing
