#include "scene/animation.h"

#include <random>

#include "formats/native/native.h"
#include "native/fixture.h"
#include "scene/placements.h"
#include "scene/staging.h"
#include "scene/still.h"

namespace lambent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Keyframes : public NativeScene {
 protected:
  Scene at(const Scene& scene, double seconds) {
    Scene still = still_at(scene, seconds * scene.settings.animation.fps, warnings_);
    validate(still);
    EXPECT_TRUE(is_still(still));
    return still;
  }
  Transform placed(const Scene& scene, double seconds, size_t index = 0) {
    return placements(at(scene, seconds)).at(index).transform;
  }
};

constexpr const char* kBusy = R"(
[camera]
look_at = [0, 0, 0]
keyframes = [{ time = 0, position = [0, 0, 4], fov = 20 }, { time = 1, position = [6, 0, 4], fov = 40 }]
[lights.lamp]
type = "point"
parent = "arm"
position = [1, 0, 0]
keyframes = [{ time = 0, color = [1, 0, 0], intensity = 0 }, { time = 1, color = [0, 0, 1], intensity = 8 }]
[objects.arm]
shape = "cube"
scale = [2, -2, 2]
interpolation = "cubic"
keyframes = [
  { time = 0, rotate = { axis = [0, 1, 0], angle = 0 }, position = { value = [0, 0, 0], out = [0, 8, 0] } },
  { time = 1, rotate = { axis = [0, 1, 0], angle = 180 }, position = [0, 0, 0] },
]
)";

TEST_F(Keyframes, StepLinearAndCubicFollowTheirFormulas) {
  const Scene scene = read(R"(animation.fps = 10
    [objects.ball]
    shape = "sphere"
    keyframes = [
      { frame = 10, position = [0, 0, 0], interpolation = "cubic" },
      { time = 2, position = [32, 0, 0], interpolation = "step" },
      { time = 3, position = [0, 0, 0] },
      { time = 5, position = [0, 4, 0] },
    ])");
  EXPECT_EQ(end_of_animation(scene), 5);
  EXPECT_THAT(placed(scene, 0).origin, is_near(0, 0, 0));
  EXPECT_THAT(placed(scene, 1.25).origin, is_near(5, 0, 0));  // 32 (3 / 16 - 2 / 64).
  EXPECT_THAT(placed(scene, 2.99).origin, is_near(32, 0, 0));
  EXPECT_THAT(placed(scene, 3).origin, is_near(0, 0, 0));
  EXPECT_THAT(placed(scene, 3.5).origin, is_near(0, 1, 0));
  EXPECT_THAT(placed(scene, 9).origin, is_near(0, 4, 0));
}

TEST(Cubic, IsSmoothAndNeverOvershoots) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::uniform_real_distribution<double> unit(0.05, 1);
  Track track{Property::kIntensity, {}};
  for (double time = 0; track.keys.size() < 200; time += unit(random))
    track.keys.push_back({time, Interpolation::kCubic, {unit(random)}});
  const auto value = [&](double time) { return value_at(track, time)[0]; };
  for (size_t i = 1; i < track.keys.size(); ++i) {
    const Keyframe &a = track.keys[i - 1], &b = track.keys[i];
    const double between = value(std::lerp(a.time, b.time, unit(random)));
    EXPECT_LE((between - a.value[0]) * (between - b.value[0]), 1e-12);
    constexpr double kStep = 2e-5;
    EXPECT_NEAR((value(b.time + kStep) - b.value[0]) / kStep, (b.value[0] - value(b.time - kStep)) / kStep,
                0.05);
  }
}

TEST_F(Keyframes, CamerasKeepTheirTargetAndLightsRideOnObjects) {
  const Scene still = at(read(kBusy), 0.5);
  EXPECT_THAT(still.cameras[0].transform.z, is_near(0.6, 0, 0.8));
  EXPECT_NEAR(still.cameras[0].focus_distance, 5, 1e-9);
  EXPECT_NEAR(still.cameras[0].fov, 30, 1e-9);
  EXPECT_THAT(still.objects[0].transform.y, is_near(0, -2, 0));
  EXPECT_THAT(still.lights[0].transform.origin, is_near(0, 1, -2));
  EXPECT_THAT(still.lights[0].color * still.lights[0].intensity, is_near(2, 0, 2));
}

TEST_F(Keyframes, SurviveConversion) {
  const Scene scene = read(kBusy);
  write_native(scene, folder_ / "converted.toml");
  const Scene before = at(scene, 0.3), after = at(read_scene(folder_ / "converted.toml", warnings_), 0.3);
  EXPECT_TRUE(after.cameras[0].transform == before.cameras[0].transform);
  EXPECT_EQ(after.cameras[0].focus_distance, before.cameras[0].focus_distance);
  EXPECT_EQ(after.cameras[0].fov, before.cameras[0].fov);
  EXPECT_TRUE(after.objects[0].transform == before.objects[0].transform);
  EXPECT_TRUE(after.lights[0].transform == before.lights[0].transform);
  EXPECT_TRUE(after.lights[0].color == before.lights[0].color);
}

TEST_F(Keyframes, AnAssetMovesWithItsGroup) {
  folder_.write("busy.toml", std::string(kBusy) + "[lights.fixed]\ntype = 'point'\nposition = [0, 0, 1]");
  const Scene still = at(read(R"([objects.placed]
    file = "busy.toml"
    keyframes = [{ time = 0, position = [0, 0, 0] }, { time = 1, position = [10, 0, 0] }])"),
                         0.5);
  EXPECT_THAT(placements(still).at(0).transform.origin, is_near(5, 1, 0));
  EXPECT_THAT(called(still.lights, "placed/lamp").transform.origin, is_near(5, 1, -2));
  EXPECT_THAT(called(still.lights, "placed/fixed").transform.origin, is_near(5, 0, 1));
}

TEST_F(Keyframes, AnOverlayReplacesTracks) {
  folder_.write("busy.toml", kBusy);
  const Scene still = at(read(R"(include = "busy.toml"
    change.lights.lamp.intensity = 3
    change.objects.arm.keyframes = []
    change.camera.keyframes = [{ time = 0, fov = 70 }])"),
                         0.5);
  EXPECT_THAT(still.lights[0].color * still.lights[0].intensity, is_near(1.5, 0, 1.5));
  EXPECT_THAT(still.lights[0].transform.origin, is_near(2, 0, 0));
  EXPECT_THAT(still.cameras[0].transform.origin, is_near(3, 0, 4));
  EXPECT_EQ(still.cameras[0].fov, 70);
  const Scene aimed = at(read("include = 'busy.toml'\nchange.camera.look_at = [3, 0, 0]"), 0.5);
  EXPECT_THAT(aimed.cameras[0].transform.z, is_near(0, 0, 1));
}

TEST_F(Keyframes, SlipsAreRefused) {
  const std::string ball = "[objects.ball]\nshape = 'sphere'\nkeyframes = ";
  expect_refused(ball + "[{ position = [0, 0, 0] }]", "scene.toml:3: a keyframe needs a 'time'");
  expect_refused(ball + "[{ time = 1, scale = 1 },\n{ time = 1, scale = 2 }]",
                 "scene.toml:4: this keyframe of scale");
  expect_refused(ball + "[{ time = 0, positon = [0, 0, 0] }]", "did you mean 'position'");
  expect_refused(ball + "[{ time = 0, fov = 3 }]", "fov");
  expect_refused(ball + "[{ time = 0, rotate = [0, 0, 0] }, { time = 1, look_at = [1, 0, 0] }]",
                 "more than one way");
  expect_refused(
      ball + "[{ time = 0, rotate = [0, 0, 0] }, { time = 1, rotate = { axis = [1, 0, 0], angle = 1 } }]",
      "the same form");
  expect_refused("camera.keyframes = [{ time = 0, fov = 40 }, { time = 9, fov = 200 }]", "fov is 200");
  expect_refused("lights.a = { type = 'point', keyframes = [{ time = 9, intensity = -1 }] }",
                 "intensity is -1");
}

TEST_F(Keyframes, TheShutterIsCentredOnTheFrame) {
  const Scene scene = read(R"(animation = { fps = 1, shutter = 0.5 }
    objects.car = { shape = "cube", scale = 2, keyframes = [{ time = 0, position = [0, 0, 0] }, { time = 2, position = [8, 0, 0] }] }
    objects.load = { shape = "sphere", parent = "car", position = [0, 1, 0] })");
  const std::vector<Placement> all = placements(at(scene, 1));
  for (size_t i = 0; i < 2; ++i) {
    const double height = i == 0 ? 0 : 2;
    ASSERT_EQ(all[i].poses->size(), 2);
    EXPECT_THAT(all[i].poses->front().origin, is_near(3, height, 0));
    EXPECT_THAT(all[i].transform.origin, is_near(4, height, 0));
    EXPECT_THAT(all[i].poses->back().origin, is_near(5, height, 0));
  }
}

TEST_F(Keyframes, TheDefaultCameraSeesTheWholePath) {
  Scene scene = read(R"([objects.ball]
    shape = "sphere"
    keyframes = [{ time = 0, position = [0, 0, 0] }, { time = 1, position = [30, 9, 0] }])");
  stage(scene);
  const Camera& camera = scene.cameras.at(0);
  const PixelProjection lens = pixel_projection(camera, scene.settings.film.resolution);
  for (const double time : {0.0, 1.0}) {
    const Vec3d seen = inverse(camera.transform).point(placed(scene, time).origin);
    EXPECT_LT(std::abs(lens.fx * seen.x), lens.cx * -seen.z);
    EXPECT_LT(std::abs(lens.fy * seen.y), lens.cy * -seen.z);
  }
}

}  // namespace
}  // namespace lambent::testing
