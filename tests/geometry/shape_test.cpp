#include <gmock/gmock.h>

#include <map>

#include "formats/obj/obj.h"
#include "formats/ply/ply.h"
#include "render/harness.h"
#include "scene/animation.h"
#include "scene/displace.h"
#include "scene/polygons.h"
#include "scene/subdivide.h"
#include "support/meshes.h"

namespace lambent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// Sees from -2 to 2, where white shapes give each pixel the share of the shutter for which they cover it.
Scene stage(const std::string& toml, uint32_t spp = 2048) {
  return parse(R"(animation = { fps = 1, shutter = 1, frame = 0.5 }
    materials.white = { type = "diffuse", color = 0, emission = 1, unlit = true }
    )" + toml +
                   (toml.find("camera") == std::string::npos
                        ? "\n[camera]\ntype = 'orthographic'\nsize = 4\nposition = [0, 0, 9]"
                        : ""),
               16, spp);
}

float at_point(const Image& image, float x, float y) {
  return image.at(to_uint(4 * x + 8), to_uint(8 - 4 * y)).x;
}

TEST(Blur, ABladeThatTurnsOnceCoversTheAngleThatItSubtends) {
  for (const char* shape : {"rectangle", "disc"}) {
    const Image image = render(stage(fmt::format(R"(
      objects.hub = {{ shape = "group", keyframes = [{{ time = 0, rotate = [0, 0, 0] }}, {{ time = 1, rotate = [0, 0, 360] }}] }}
      objects.blade = {{ shape = "{}", parent = "hub", scale = [30, 0.25, 1], material = "white" }})",
                                                 shape)));
    for (const auto& [x, y] : {std::pair(1.125f, 1.125f), {-1.625f, 0.125f}, {0.125f, -0.875f}})
      EXPECT_NEAR(at_point(image, x, y), 2 * std::asin(0.25 / std::hypot(x, y)) / kPi, 0.015) << shape;
  }
}

TEST(Blur, AnInstanceThatGrowsCoversEachPointFromWhenItGetsThere) {
  const Image image = render(stage(R"(objects.ball = { shape = "sphere", hidden = true, material = "white" }
    objects.copy = { instance = "ball", keyframes = [{ time = 0, scale = 0.5 }, { time = 1, scale = 2 }] })"));
  for (const float x : {0.875f, 1.375f})
    EXPECT_NEAR(at_point(image, x, 0.125f), (2 - std::hypot(x, 0.125)) / 1.5, 0.015);
}

TEST(Blur, AMovingCameraBlursWhatStandsStill) {
  const RenderResult result =
      render_passes(stage(R"(objects.card = { shape = "rectangle", scale = [0.25, 9, 1], material = "white" }
    camera = { type = "orthographic", size = 4, keyframes = [{ time = 0, position = [-1, 0, 9] }, { time = 1, position = [1, 0, 9] }] })"),
                    {"motion"});
  EXPECT_NEAR(at_point(result.image, 0.375f, 0), 0.25, 0.015);
  const Vec4f step = layer(result, "motion").at(8, 8);
  EXPECT_NEAR(step.x, -8, 1e-3);
  EXPECT_NEAR(step.z, 8, 1e-3);
}

TEST(Blur, AMorphStretchesAMesh) {
  Scene scene = stage(R"(objects.card = { shape = "group", material = "white" })");
  // The right side goes from x = 1 to x = 2.
  Rig rig{rectangle_mesh(), {Mesh{{{0, 0, 0}, {1, 0, 0}, {1, 0, 0}, {0, 0, 0}}, {}, {}, {}}}, {}, ""};
  Animation animation;
  animation.tracks = {
      {Property::kWeights, {{0, Interpolation::kLinear, {0}}, {1, Interpolation::kLinear, {1}}}}};
  animation.rig = std::make_shared<const Rig>(rig);
  scene.objects[0].shape = Shape::kMesh;
  scene.objects[0].mesh = std::make_shared<const Mesh>(rig.rest);
  scene.objects[0].animation = std::make_shared<const Animation>(animation);
  const RenderResult result = render_passes(scene, {"motion"});
  for (const float x : {1.125f, 1.625f}) EXPECT_NEAR(at_point(result.image, x, 0.125f), 2 - x, 0.015);
  // In mid-shutter x = 0.125 is 0.45 of the way across, and a unit is 4 pixels.
  EXPECT_NEAR(layer(result, "motion").at(8, 8).x, 4 * 0.45, 1e-3);
}

TEST(Blur, ATurningBallIsLitAsOneAtRest) {
  const auto brightness = [](const char* keys, int levels) {
    Scene scene = stage(fmt::format("lights.sun = {{ type = 'directional', direction = [1, -1, -1] }}\n"
                                    "objects.ball = {{ shape = 'sphere', scale = 1.5{} }}",
                                    keys),
                        64);
    if (levels > 0) {
      scene.objects[0].shape = Shape::kMesh;
      scene.objects[0].mesh = icosphere(levels);
    }
    return mean(render(scene));
  };
  for (const int levels : {0, 3}) {
    EXPECT_TRUE(near(
        brightness(", keyframes = [{ time = 0, rotate = [0, 0, 0] }, { time = 1, rotate = [70, 200, 0] }]",
                   levels),
        brightness("", levels), 0.01f));
  }
}

TEST(Blur, ShapesThatGiveLightStandStill) {
  Warnings warnings;
  const Renderer renderer(
      stage(
          R"(objects.lamp = { shape = "sphere", material = { type = "diffuse", emission = 1 }, blur = [[0, 0, 0], [1, 0, 0]] })"),
      warnings);
  EXPECT_THAT(warnings.messages(), ElementsAre(HasSubstr("shapes that give light are not blurred")));
}

bool is_closed(const Mesh& mesh) {
  const std::vector<uint32_t> points = first_at_each_position(mesh);
  std::map<uint64_t, int> uses;
  for (const auto& corners : mesh.triangles) {
    for (size_t k = 0; k < 3; ++k) ++uses[edge_key(points[corners[k]], points[corners[(k + 1) % 3]])];
  }
  return std::ranges::all_of(uses, [](const auto& edge) { return edge.second == 2; });
}

TEST(Subdivision, ACubeReachesItsLimitSurfaceAndKeepsItsSeams) {
  // By the limit mask of Halstead, Kass and DeRose 1993, a corner ends at 1/2 and a face's middle at 68/81.
  for (const uint32_t levels : {1, 3}) {
    const Mesh mesh = subdivided(cube_mesh(), levels);
    EXPECT_EQ(mesh.triangles.size(), size_t{12} << 2 * levels);
    for (const auto& [a, b, c] : mesh.triangles) {
      const Vec2f s = mesh.uvs[b] - mesh.uvs[a], t = mesh.uvs[c] - mesh.uvs[a];
      EXPECT_NEAR(s.x * t.y - s.y * t.x, std::pow(0.25, levels), 1e-6);
    }
    EXPECT_TRUE(is_closed(mesh));
    EXPECT_NEAR(bounds_of(mesh).upper.y, 68.0 / 81, 1e-6);
    for (size_t i = 0; i < mesh.positions.size(); ++i) {
      EXPECT_GT(dot(mesh.normals[i], normalize(mesh.positions[i])), 0.98f);
      if (mesh.uvs[i].x + mesh.uvs[i].y > 0) continue;
      EXPECT_NEAR(length(abs(mesh.positions[i]) - all_three(0.5f)), 0, 1e-6);
    }
  }
}

TEST(Subdivision, CreasesStaySharp) {
  const Mesh box = subdivided(cube_mesh(), 2, 60);
  EXPECT_NEAR(area(box), 24, 1e-4);
  for (const Vec3f& normal : box.normals) EXPECT_NEAR(max_component(abs(normal)), 1, 1e-6);

  Mesh cube = cube_mesh();
  const auto front_with = [&](float sharpness) {
    cube.creases = {{0, 1, sharpness}, {1, 2, sharpness}, {2, 3, sharpness}, {3, 0, sharpness}};
    return bounds_of(subdivided(cube, 3)).upper.z;
  };
  EXPECT_NEAR(front_with(10), 1, 1e-6);
  EXPECT_GT(front_with(0.5f), front_with(0) + 0.05f);
  EXPECT_LT(front_with(0.5f), 0.99f);
  cube.creases = {{0, 2, 1}};
  EXPECT_THAT([&] { subdivided(cube, 1); }, ThrowsMessage<Error>(HasSubstr("no face has that edge")));
  EXPECT_THAT([&] { subdivided(*icosphere(2), 10); }, ThrowsMessage<Error>(HasSubstr("past the limit")));
}

TEST(Subdivision, PolygonsAndCreasesSurviveObjAndPly) {
  const ScratchFolder folder;
  Warnings warnings;
  // A triangle, a concave pentagon that is no fan, and a quad.
  Mesh mesh = read_obj_mesh(folder.write("a.obj",
                                         "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 .3 0\nv 0 2 0\nv 0 0 1\nv 2 0 1\n"
                                         "f 1 5 6\nf 3 4 5 1 2\nf 2 1 6 7\n"),
                            warnings);
  EXPECT_THAT(polygons_of(mesh).sizes, ElementsAre(3, 5, 4));
  mesh.creases = {{0, 1, 2.5f}};
  write_ply(mesh, folder / "a.ply");
  const Mesh again = read_ply_mesh(folder / "a.ply", warnings);
  EXPECT_THAT(polygons_of(again).sizes, ElementsAre(3, 5, 4));
  ASSERT_EQ(again.creases.size(), 1);
  EXPECT_NEAR(area(subdivided(again, 2)), area(subdivided(mesh, 2)), 1e-4);
  EXPECT_TRUE(warnings.messages().empty());
}

TEST(Displacement, OpensNoCrackAtSeamsOfUvsOrNormals) {
  for (Mesh mesh : {cube_mesh(), subdivided(cube_mesh(), 1, 60)}) {
    split_long_edges(mesh, kIdentity, 0.3, "edge_length");
    const std::vector<Vec3f> flat = mesh.positions;
    displace(mesh, [&](size_t vertex) { return mesh.uvs[vertex].x * 0.3f; });
    EXPECT_TRUE(is_closed(mesh));
    const auto middle = std::ranges::find(flat, Vec3f{0, 0, 1}) - flat.begin();
    EXPECT_NEAR(mesh.positions.at(middle).z, 1.15, 1e-5);
  }
}

TEST(Displacement, FollowsItsTextureAndAGroupsKeysAndEdits) {
  Scene scene = stage(R"(
    objects.all = { shape = "group", displacement = { type = "checker", colors = [0.25, 1] }, displacement_scale = 2, displacement_midlevel = 0.5, edge_length = 0.1 }
    objects.card = { shape = "rectangle", parent = "all", material = "white" })",
                      1);
  scene.passes.push_back({"position", {}, "", ""});
  Warnings warnings;
  Renderer renderer(scene, warnings);
  const auto height = [&](uint32_t x) { return layer(renderer.render(), "position").at(x, 9).z; };
  EXPECT_NEAR(height(6), -0.5, 1e-4);
  EXPECT_NEAR(height(9), 1, 1e-4);
  scene.textures[0].gain = 2;
  renderer.update(scene, warnings);
  EXPECT_NEAR(height(9), 3, 1e-4);
  scene.objects[0].refinement.edge_length = 1e-6;
  EXPECT_THAT([&] { renderer.update(scene, warnings); },
              ThrowsMessage<Error>(HasSubstr("raise 'edge_length'")));
}

TEST(Displacement, ATextureInWorldSpaceStaysWhereItIs) {
  // Both have a vertex at the middle of each pixel.
  const auto height = [](double x, const char* space) {
    const Scene scene = stage(fmt::format(R"(objects.all = {{ shape = "group", subdivisions = 4 }}
      objects.card = {{ shape = "rectangle", parent = "all", position = [{}, 0, 0], material = "white", displacement = {{ type = "noise", space = "{}" }} }})",
                                          x, space),
                              1);
    return layer(render_passes(scene, {"position"}), "position").at(9, 9).z;
  };
  EXPECT_NEAR(height(0, "world"), height(0.5, "world"), 1e-4);
  EXPECT_GT(abs(height(0, "object") - height(0.5, "object")), 0.01f);
}

TEST(Subdivision, TheWholeSceneHasALimit) {
  Scene scene = stage(R"(objects.all = { shape = "group", subdivisions = 10 })");
  for (int i = 0; i < 20; ++i) {
    Object& object = scene.objects.emplace_back();
    object.shape = Shape::kMesh;
    object.mesh = std::make_shared<const Mesh>(cube_mesh());
    object.parent = 0;
  }
  EXPECT_THAT([&] { render(scene); }, ThrowsMessage<Error>(HasSubstr("take the scene past the limit")));
}

}  // namespace
}  // namespace lambent::testing
