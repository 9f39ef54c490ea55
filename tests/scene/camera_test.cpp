#include <gmock/gmock.h>

#include "scene/scene.h"

namespace lambent {
namespace {

TEST(PixelProjection, TheFieldOfViewSpansTheFit) {
  Camera camera;
  camera.fov = 90;
  for (const auto& [fit, focal] : {std::pair{Fit::kWidth, 150},
                                   {Fit::kHeight, 200},
                                   {Fit::kDiagonal, 250},
                                   {Fit::kSmaller, 150},
                                   {Fit::kLarger, 200}}) {
    camera.fit = fit;
    EXPECT_NEAR(pixel_projection(camera, {300, 400}).fy, focal, 1e-9);
  }
  camera.projection = Projection::kFisheye;
  camera.fov = 180;
  EXPECT_NEAR(pixel_projection(camera, {400, 400}).fx * radians(90), 200, 1e-9);
  camera.projection = Projection::kOrthographic;
  camera.size = 4;
  EXPECT_EQ(pixel_projection(camera, {400, 400}).fx, 100);
}

TEST(PixelProjection, ShiftingTheViewRightAndUpMovesTheAxisLeftAndDown) {
  Camera camera;
  camera.focal_length = 50;
  camera.shift = {0.1, 0.25};
  const PixelProjection p = pixel_projection(camera, {360, 240});
  EXPECT_DOUBLE_EQ(p.fx, 500);
  EXPECT_DOUBLE_EQ(p.cx, 180 - 36);
  EXPECT_DOUBLE_EQ(p.cy, 120 + 90);
}

TEST(PixelProjection, ACentredCalibrationStaysCentredAtAnotherResolution) {
  Camera camera;
  camera.intrinsics = Intrinsics{500, 510, 319.5, 239.5, {640, 480}};
  const PixelProjection p = pixel_projection(camera, {320, 240});
  EXPECT_THAT((std::array{p.fx, p.fy, p.cx, p.cy}), ::testing::ElementsAre(250, 255, 160, 120));
}

TEST(ActiveCamera, IsChosenByNameBeforeNumber) {
  Scene scene;
  scene.cameras.resize(3);
  scene.cameras[1].name = "closeup";
  scene.cameras[2].name = "1";
  for (const auto& [wanted, index] : {std::pair{"", 0}, {"closeup", 1}, {"2", 1}, {"1", 2}}) {
    scene.settings.render.camera = wanted;
    EXPECT_EQ(&active_camera(scene), &scene.cameras[index]) << wanted;
  }
  scene.settings.render.camera = "close-up";
  EXPECT_THAT([&] { active_camera(scene); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("did you mean 'closeup'")));
}

}  // namespace
}  // namespace lambent
