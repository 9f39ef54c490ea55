#include <algorithm>

#include "image/ids.h"
#include "render/harness.h"

namespace lambent::testing {
namespace {

// A card covers the left 10.25 of 16 columns, in front of a wall that covers the lower half.
const std::string kCardAndWall = R"(
[camera]
type = "orthographic"
position = [0, 0, 5]
size = 16
[textures]
checks = { type = "checker", colors = [0.25, 0.75] }
[materials]
paper = { type = "diffuse", color = [0.1, 0.2, 0.3] }
brick = { type = "diffuse" }
[objects]
props = { shape = "group" }
card = { shape = "rectangle", scale = 8, position = [-5.75, 0, 2], material = "paper", parent = "props" }
wall = { shape = "rectangle", scale = [8, 4, 1], position = [0, -4, 0], material = "brick" }
)";

float id_of(const RenderResult& result, const std::string& pass, const std::string& name) {
  const auto& ids = std::ranges::find(result.manifests, pass, &Manifest::pass)->ids;
  const auto entry = std::ranges::find(ids, name, [](const auto& pair) { return pair.first; });
  return entry != ids.end() ? entry->second : NAN;
}

TEST(DataPasses, DepthPositionAndIdsAreNeverAveraged) {
  const RenderResult result = render_passes(
      parse(kCardAndWall), {"depth", "distance", "position", "object_id", "material_id", "motion"});
  const Image depth = layer(result, "depth"), objects = layer(result, "object_id");
  EXPECT_EQ(depth.at(9, 12).x, 3);
  EXPECT_EQ(depth.at(10, 12).x, 5);
  EXPECT_EQ(depth.at(10, 2).x, 0);
  EXPECT_EQ(largest_difference(depth, layer(result, "distance")), 0);
  EXPECT_EQ(layer(result, "position").at(10, 12).xyz(), (Vec3f{2.5f, -4.5f, 0}));
  EXPECT_EQ(objects.at(9, 12).x, id_of(result, "object_id", "card"));
  EXPECT_EQ(objects.at(10, 12).x, id_of(result, "object_id", "wall"));
  EXPECT_EQ(objects.at(10, 2).x, 0);
  EXPECT_EQ(layer(result, "material_id").at(10, 12).x, id_of(result, "material_id", "brick"));
  EXPECT_EQ(mean(layer(result, "motion")), (Color{0, 0, 0}));
}

TEST(DataPasses, IdsSurviveChangesToTheRestOfTheScene) {
  Scene scene = parse(kCardAndWall);
  const float before = id_of(render_passes(scene, {"object_id"}), "object_id", "wall");
  scene.objects[1].hidden = true;
  EXPECT_EQ(layer(render_passes(scene, {"object_id"}), "object_id").at(3, 12).x, before);
}

TEST(DataPasses, CryptomatteRanksWhatEachPixelSees) {
  Scene scene = parse(kCardAndWall);
  const RenderResult result = render_passes(scene, {"cryptomatte"});
  const Vec4f edge = layer(result, "crypto_object00").at(10, 12);
  EXPECT_EQ(edge.x, cryptomatte_id("wall"));
  EXPECT_NEAR(edge.y, 0.75f, 1e-6f);
  EXPECT_EQ(edge.z, cryptomatte_id("card"));
  EXPECT_NEAR(edge.w, 0.25f, 1e-6f);
  EXPECT_EQ(layer(result, "crypto_object01").at(10, 12).y, 0);
  EXPECT_EQ(layer(result, "crypto_material00").at(0, 0).x, cryptomatte_id("paper"));
  EXPECT_EQ(layer(result, "crypto_asset00").at(0, 0).x, cryptomatte_id("props"));
  EXPECT_EQ(id_of(result, "crypto_object", "card"), cryptomatte_id("card"));

  scene.materials[0].opacity.value = 0.3f;
  const RenderResult sheer = render_passes(scene, {"crypto_object", "depth"});
  EXPECT_NEAR(layer(sheer, "crypto_object00").at(3, 12).y, 0.7f, 1e-5f);
  EXPECT_NEAR(layer(sheer, "crypto_object00").at(3, 12).w, 0.3f, 1e-5f);
  EXPECT_EQ(layer(sheer, "depth").at(3, 12).x, 5);
}

TEST(DataPasses, SurfaceDataAreFilteredAsTheBeautyIs) {
  Scene scene = parse(kCardAndWall);
  auto painted = std::make_shared<Mesh>(rectangle_mesh());
  painted->attributes = {{"paint", painted->positions}};
  scene.objects[2].shape = Shape::kMesh;
  scene.objects[2].mesh = painted;
  const RenderResult result =
      render_passes(scene, {"albedo", "normal", "uv", "t=texture:checks", "p=attribute:paint"});
  EXPECT_TRUE(near(layer(result, "albedo").at(10, 12).xyz(),
                   Color{0.1f, 0.2f, 0.3f} * 0.25f + all_three(0.6f), 1e-5f));
  EXPECT_TRUE(near(layer(result, "normal").at(10, 2).xyz(), {0, 0, 0.25f}, 1e-5f));
  EXPECT_TRUE(near(layer(result, "uv").at(12, 14).xyz(), {12.5f / 16, 1.5f / 8, 0}, 1e-3f));
  EXPECT_TRUE(near(layer(result, "t").at(12, 14).xyz(), 0.75, 1e-5f));
  EXPECT_TRUE(near(layer(result, "p").at(12, 14).xyz(), {4.5f / 8, -2.5f / 4, 0}, 2e-3f));
  EXPECT_TRUE(near(layer(result, "p").at(2, 14).xyz(), 0, 0));
}

// Under a ceiling at height h, the rays that travel further than d are the share (h / d)^2.
TEST(DataPasses, OcclusionLooksAsFarAsItIsTold) {
  Scene scene = parse(
      kFloorProbe + "[objects.roof]\nshape = 'disc'\nradius = 50\nposition = [0, 1, 0]\nrotate = [90, 0, 0]");
  scene.settings.film.occlusion_distance = 2;
  EXPECT_NEAR(mean(layer(render_passes(scene, {"ao"}), "ao")).x, 0.25f, 3e-3f);
}

TEST(DataPasses, DepthPositionAndTheCameraReproject) {
  Scene scene = parse(R"(
[film]
resolution = [640, 360]
[camera]
position = [30, 2, 5]
look_at = [29, 0.5, 0]
up = [0.1, 1, 0]
shift = [0.1, -0.05]
aperture_radius = 0.1
[objects]
room = { shape = "cube", scale = 20, position = [30, 20, 0] }
ball = { shape = "sphere", position = [29, 1, 0] })",
                      1, 1);
  const RenderResult result = render_passes(scene, {"depth", "distance", "position"});
  const Image depth = layer(result, "depth"), distance = layer(result, "distance"),
              position = layer(result, "position");
  const Transform to_camera = inverse(scene.cameras[0].transform);
  const PixelProjection lens = pixel_projection(scene.cameras[0], {640, 360});
  for (uint32_t y = 0; y < 360; ++y) {
    for (uint32_t x = 0; x < 640; ++x) {
      const Vec3d p = to_camera.point(as<double>(position.at(x, y).xyz()));
      ASSERT_NEAR(lens.cx + lens.fx * p.x / depth.at(x, y).x, x + 0.5, 0.01);
      ASSERT_NEAR(lens.cy - lens.fy * p.y / depth.at(x, y).x, y + 0.5, 0.01);
      ASSERT_NEAR(length(p), distance.at(x, y).x, 1e-4);
    }
  }
}

TEST(DataPasses, MotionIsInPixelsBothWays) {
  // In mid-shutter the wall is 4 away; 32 pixels per unit of tangent.
  const RenderResult result = render_passes(
      parse("[camera]\nposition = [0, 0, 0]\nfocal_length = 36\n[objects.wall]\nshape = 'rectangle'\n"
            "scale = 20\nposition = [0, 0, -4.5]\nmotion = [0.6, 0.3, 1]",
            32, 1),
      {"motion"});
  const Vec4f step = layer(result, "motion").at(20, 9);
  const Vec2f start{4.5f, 6.5f}, point = start * (4 / 32.f);
  EXPECT_NEAR(step.x, 32 * (point.x + 0.6f) / 3 - start.x, 1e-3f);
  EXPECT_NEAR(step.y, 32 * (point.y + 0.3f) / 3 - start.y, 1e-3f);
  EXPECT_NEAR(step.z, 32 * (point.x - 0.6f) / 5 - start.x, 1e-3f);
  EXPECT_NEAR(step.w, 32 * (point.y - 0.3f) / 5 - start.y, 1e-3f);
}

}  // namespace
}  // namespace lambent::testing
