#include "render/harness.h"

namespace lambent::testing {
namespace {

Object mesh_object(std::shared_ptr<const Mesh> mesh, const Transform& transform,
                   std::optional<uint32_t> material = {}) {
  Object object;
  object.shape = Shape::kMesh;
  object.mesh = std::move(mesh);
  object.transform = transform;
  object.material = material;
  return object;
}

// The same world, `scale` times as large and moved by `shift` times that.
Scene moved(Scene scene, double scale, const Vec3d& shift) {
  const Transform move = scaling(all_three(scale)) * translation(shift) * rotation({3, 1, 2}, 50);
  for (Object& object : scene.objects) object.transform = move * object.transform;
  for (Light& light : scene.lights) light.transform = move * light.transform;
  scene.cameras[0].transform = move * scene.cameras[0].transform;
  return scene;
}

// A convex shape of albedo 0.8 in a sky of 1 is 0.8 everywhere, unless a ray meets the surface it left.
TEST(Geometry, NoSurfaceShadowsItselfAtAnyScaleOrPlace) {
  const std::string stage =
      "[camera]\nposition = [0.5, 1, 3]\nlook_at = [0, 0, 0]\nfov = 15\n[lights.a]\ntype = 'environment'\n";
  std::vector<Scene> scenes;
  for (const char* shape : {"sphere", "cube", "disc", "rectangle"}) {
    scenes.push_back(parse(fmt::format("{}[objects.a]\nshape = '{}'\nscale = [1, 1.5, 0.8]", stage, shape)));
  }
  scenes.push_back(parse(stage + "[objects.a]\nshape = 'rectangle'\nscale = [300, 1, 1]"));
  scenes.push_back(parse(stage));
  scenes.back().objects = {mesh_object(icosphere(2, false), kIdentity)};
  // Instanced: the copies lie hidden inside.
  scenes.push_back(parse(stage));
  const auto fine = icosphere(4, false);
  for (int i = 0; i < 6; ++i)
    scenes.back().objects.push_back(mesh_object(fine, scaling(all_three(1.0 / (1 + i)))));

  for (size_t i = 0; i < scenes.size(); ++i) {
    for (const double scale : {1e-6, 1.0, 1e6}) {
      for (const double shift : {0.0, 1000.0}) {
        const Image image = render(moved(scenes[i], scale, {shift, -shift, shift / 3}));
        EXPECT_TRUE(near(mean(image), 0.8, 1e-4f)) << i << " at " << scale << ", " << shift;
      }
    }
  }
}

TEST(Geometry, LampsAreNotShadowedByThemselvesAtAnyScaleOrPlace) {
  for (const char* shape : {"rectangle", "disc", "sphere"}) {
    const Scene scene = parse(fmt::format(
        "[camera]\nposition = [0, 0.5, 1]\nlook_at = [0, 0, 0]\n[objects.floor]\nshape = 'disc'\nradius = 3\n"
        "rotate = [-90, 0, 0]\n[lights.a]\ntype = 'area'\nshape = '{}'\nposition = [1, 2, 0]\n"
        "look_at = [-1, 0, 0]",
        shape));
    const Color expected = mean(render(scene));
    for (const double scale : {1e-5, 1.0, 1e5}) {
      EXPECT_TRUE(near(mean(render(moved(scene, scale, {200, 100, -300}))), expected, 2e-3f))
          << shape << scale;
    }
  }
}

TEST(Geometry, SmallObjectKeepsItsShadowOnAHugePlane) {
  const auto on_plane = [](double size) {
    return render(parse(
        fmt::format(
            "[camera]\nposition = [0, 0.03, 0.06]\nlook_at = [0, 0, 0]\n[objects.floor]\nshape = "
            "'rectangle'\nsize = {}\n"
            "rotate = [-90, 0, 0]\n[objects.a]\nshape = 'sphere'\nradius = 0.005\nposition = [0, 0.005, 0]\n"
            "[lights.a]\ntype = 'directional'\ndirection = [1, -1, 0]",
            size),
        32));
  };
  EXPECT_LT(mean_difference(on_plane(5e5), on_plane(5)), 1e-4f);
}

TEST(Geometry, SphereFromAFarOrthographicCameraHasNoRings) {
  const auto from = [](int distance) {
    return render(parse(fmt::format("[camera]\ntype = 'orthographic'\nposition = [0, 0, {}]\nsize = "
                                    "1.3\n[objects.a]\nshape = 'sphere'\n"
                                    "[lights.a]\ntype = 'directional'\ndirection = [-1, -1, -3]",
                                    distance),
                        64, 1));
  };
  EXPECT_GT(mean(from(2)).x, 0.1f);
  EXPECT_LT(largest_difference(from(1000), from(2)), 1e-3f);
}

// All that enters the glass meets the glowing ball, and so is weighed by Fresnel's 0.96 over 1.5^2.
TEST(Geometry, NoRaySkipsABallJustInsideGlass) {
  const Image image = render(parse(R"(
[camera]
position = [0, 0, 4]
fov = 2
[objects]
glass = { shape = "sphere", radius = 1.00004, material = { type = "dielectric", specular_tint = 0 } }
ball = { shape = "sphere", material = { type = "diffuse", color = 0, emission = 1 } })",
                                   64, 1));
  EXPECT_LT(largest_difference(image, Image(64, 64, {0.96f / 2.25f, 0.96f / 2.25f, 0.96f / 2.25f, 1})),
            1e-3f);
}

TEST(Geometry, NoLightLeaksIntoAClosedMesh) {
  Scene scene = parse("[camera]\ntype = 'panoramic'\nposition = [0, 0, 0]\n[lights.a]\ntype = 'sky'", 64, 16);
  scene.objects = {mesh_object(icosphere(2), kIdentity)};
  EXPECT_TRUE(near(mean(render(scene)), 0, 0));
}

// Lit from the side, each pixel must follow its shading normal to the terminator, with no facet cut out.
TEST(Geometry, CoarseSmoothSphereHasNoJaggedShadowEdge) {
  Scene scene = parse(
      "[camera]\ntype = 'orthographic'\nposition = [0, 0, 3]\nsize = 1.2\n[render]\nmax_depth = 1\n"
      "[lights.a]\ntype = 'directional'\ndirection = [-1, 0.1, 0.05]\nintensity = 3.927",
      96, 4);
  scene.objects = {mesh_object(icosphere(1), rotation({1, 2, 3}, 20))};
  const Image coarse = render(scene);
  scene.objects[0].shape = Shape::kSphere;
  scene.objects[0].mesh = nullptr;
  EXPECT_LT(largest_difference(coarse, render(scene)), 0.06f);
  // One pixel turns the normal by 0.015; a cut-out facet would be a step ten times that.
  for (uint32_t y = 0; y < 96; ++y) {
    for (uint32_t x = 1; x < 96; ++x)
      ASSERT_LT(abs(coarse.at(x, y).x - coarse.at(x - 1, y).x), 0.04f) << x << ", " << y;
  }
}

// Mirroring the whole world, camera included, must change nothing: plainly, and as instances.
TEST(Geometry, MirroredLampAndBumpedBallLookTheSamePlainAndInstanced) {
  Scene scene = parse(R"(
[camera]
position = [0, 1, 4]
look_at = [0, 0, 0]
[textures.waves]
type = "checker"
[materials]
lamp = { type = "diffuse", color = 0, emission = 4 }
ball = { type = "plastic", roughness = 0.5, two_sided = false, bump = { texture = "waves", factor = 0.1 } })",
                      16, 1024);
  Image waves(16, 16);
  for (uint32_t i = 0; i < 256; ++i)
    waves.pixels[i] = Vec4f{1, 1, 1, 1} * (0.5f + 0.5f * std::sin(to_float(i % 16 + i / 16) * kPi / 8));
  scene.textures[0].kind = TextureKind::kImage;
  scene.textures[0].pixels = std::make_shared<const TextureImage>(waves);
  const auto ball = icosphere(3);
  const auto lamp = std::make_shared<const Mesh>(rectangle_mesh());
  scene.objects = {mesh_object(ball, kIdentity, 1),
                   mesh_object(lamp, translation({2, 2, 1}) * rotation({1, -1, 0}, 120), 0)};
  const Image plain = render(scene);
  ASSERT_GT(mean(plain).x, 0.05f);

  const Transform mirror = scaling({1, 1, -1});
  for (Object& object : scene.objects) object.transform = mirror * object.transform;
  scene.cameras[0].transform = mirror * scene.cameras[0].transform;
  EXPECT_LT(mean_difference(render(scene), plain), 0.01f * mean(plain).x);

  // So many copies, out of sight and too faint to matter, make instances of both.
  for (int i = 0; i < 9000; ++i) {
    scene.objects.push_back(
        mesh_object(i < 20 ? ball : lamp, translation({0.01 * i, -500, 0}) * scaling({1e-3, 1e-3, 1e-3})));
  }
  EXPECT_LT(mean_difference(render(scene), plain), 0.01f * mean(plain).x);
}

TEST(Geometry, NestedTransformsAndInstancesCompose) {
  const std::string stage =
      "[camera]\nposition = [0, 0, 8]\n[lights.a]\ntype = 'directional'\ndirection = [-1, -2, -3]\n";
  const Image nested = render(parse(stage + R"([objects]
arm = { shape = "group", position = [1, 0, 0], hidden = true }
hand = { shape = "cube", scale = [0.5, 0.2, 0.2], position = [0.5, 0, 0], parent = "arm" }
body = { shape = "group", rotate = [0, 0, 90] }
copy = { instance = "arm", scale = 1.5, parent = "body" })"));
  const Image direct =
      render(parse(stage + "[objects.a]\nshape = 'cube'\nscale = [0.3, 0.75, 0.3]\nposition = [0, 2.25, 0]"));
  ASSERT_GT(mean(direct).x, 1e-3f);
  EXPECT_LT(largest_difference(nested, direct), 1e-3f);
}

TEST(Geometry, DegenerateShapesLeaveThePictureAlone) {
  const std::string stage =
      "[camera]\nposition = [0, 0, 4]\n[lights.a]\ntype = 'environment'\n[objects.a]\nshape = 'rectangle'\n";
  Scene scene = parse(stage + R"(
[materials]
glow = { type = "diffuse", emission = 5 }
[objects.dot]
shape = "sphere"
scale = 0
material = "glow"
[objects.line]
shape = "rectangle"
scale = [1, 0, 1]
material = "glow"
[objects.sliver]
vertices = [[0, 0, 1], [1, 1, 1], [2, 2, 1]]
faces = [[0, 1, 2], [0, 0, 0]]
material = "glow")");
  auto zero_normals = std::make_shared<Mesh>(rectangle_mesh());
  zero_normals->normals.assign(4, {0, 0, 0});
  scene.objects[0] = mesh_object(zero_normals, scaling({1, 1, 0}));
  EXPECT_LT(largest_difference(render(scene), render(parse(stage))), 1e-5f);
}

TEST(Geometry, EmptySceneIsItsSky) {
  Warnings warnings;
  EXPECT_TRUE(near(mean(Renderer(parse("[camera]\nposition = [0, 0, 1]"), warnings).render().image), 0, 0));
  EXPECT_EQ(warnings.messages().size(), 1);
  EXPECT_TRUE(
      near(mean(render(parse("[camera]\nposition = [0, 0, 1]\n[lights.a]\ntype = 'environment'\ncolor = 2"))),
           2, 1e-6f));
}

TEST(Geometry, HugeDiscKeepsItsContactShadows) {
  Scene scene =
      parse(kFloorProbe +
            "[lights.a]\ntype = 'directional'\ndirection = [0, -1, 0]\n[objects.coin]\nshape = 'disc'\n"
            "position = [0, 0.0005, 0]\nrotate = [-90, 0, 0]\nvisibility.camera = false");
  scene.objects[0].shape = Shape::kDisc;
  scene.objects[0].transform = scaling({200, 200, 200}) * scene.objects[0].transform;
  EXPECT_TRUE(near(mean(render(scene)), 0, 0));
}

TEST(Geometry, SmallFarMeshLeavesTheNearOnesWhole) {
  const std::string near_cube =
      "[camera]\nposition = [2, 3, 4]\nlook_at = [0, 0, 0]\n[lights.a]\ntype = 'directional'\n"
      "direction = [-1, -2, -3]\n[objects.a]\nshape = 'cube'\n";
  const Image with_speck = render(
      parse(near_cube + "[objects.b]\nshape = 'cube'\nscale = 0.5\nposition = [1e6, 1e6, -1e6]", 64, 1));
  EXPECT_LT(mean_difference(with_speck, render(parse(near_cube, 64, 1))), 1e-4f);
}

TEST(Geometry, ScalesPastSinglePrecisionAreRefused) {
  for (const double scale : {1e-13, 1e13})
    EXPECT_THROW(render(moved(parse(kFloorProbe), scale, {0, 0, 0})), Error);
}

}  // namespace
}  // namespace lambent::testing
