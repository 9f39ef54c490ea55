// On AVX-512, rays walk a broad tree: from the start in a small scene with no instances, and with spatial
// splits once a render has gone on for long enough. These images are large enough for half their samples to
// have those.

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "backends/cpu/launcher.h"
#include "math/frame.h"
#include "math/warp.h"
#include "render/harness.h"

namespace lambent::testing {
namespace {

constexpr uint32_t kSide = 256, kSamples = 4;

Scene busy_scene() {
  Scene scene = scene_with_everything(kSide, kSamples);
  scene.settings.render.learning = false;
  scene.settings.photons.caustics = Caustics::kOff;  // Specks would change where they are aimed.
  return scene;
}

// A scene with many spheres has no broad tree.
void expect_the_hits_of_embree(Scene scene) {
  if (cpu::available_isas().front() != "avx512") GTEST_SKIP() << "there is no broad tree";
  const Image broad = render(scene);
  Object speck = scene.objects[0];
  speck.shape = Shape::kSphere;
  speck.mesh = nullptr;
  speck.transform = translation({0, -1000, 0}) * scaling({1e-3, 1e-3, 1e-3});
  scene.objects.insert(scene.objects.end(), 17, speck);
  const Image through_embree = render(scene);
  size_t strays = 0;
  for (size_t i = 0; i < broad.pixels.size(); ++i)
    strays += near(broad.pixels[i].xyz(), through_embree.pixels[i].xyz(), 0.01f) ? 0 : 1;
  EXPECT_LT(strays, broad.pixels.size() / 200);
  EXPECT_GT(largest_difference(broad, through_embree), 0) << "each rounds in its own way";
}

TEST(BroadTree, FindsTheHitsThatEmbreeFinds) {
  Scene scene = busy_scene();
  scene.objects.resize(scene.objects.size() - 4);
  scene.objects.back().traits.visibility.specular = false;
  expect_the_hits_of_embree(scene);
}

TEST(BroadTree, EntersInstancesThatAreHiddenCulledSheerOrInOnePlace) {
  Scene scene = busy_scene();
  const size_t first = scene.objects.size() - 6;
  const Object& leaf = *std::ranges::find(scene.objects, "leaf", &Object::name);
  scene.objects[first].traits.visibility.shadow = false;
  scene.objects[first + 1].material = scene.objects[first + 2].material = leaf.material;
  scene.objects[first + 2].cull_back_faces = scene.objects[first + 3].cull_back_faces = true;
  // Models of two meshes.
  Object halo = scene.objects[first + 1];
  auto mesh = std::make_shared<Mesh>(*halo.mesh);
  for (Vec3f& position : mesh->positions) position = position * 0.8f + Vec3f{0, 2, 0};
  halo.mesh = mesh;
  for (size_t i = scene.objects.size(); i > first; --i) {
    halo.transform = scene.objects[i - 1].transform;
    scene.objects.insert(scene.objects.begin() + static_cast<ptrdiff_t>(i), halo);
  }
  expect_the_hits_of_embree(scene);
}

TEST(BroadTree, CullsFaces) {
  Scene scene = busy_scene();
  scene.objects.resize(scene.objects.size() - 4);
  for (Object& object : scene.objects) object.cull_back_faces = true;
  scene.objects.back().transform = translation({0, 1, 0}) * scaling({8, 8, 8});
  expect_the_hits_of_embree(scene);
}

TEST(BroadTree, LetsNoLightIntoAClosedMeshOrInstance) {
  Scene scene = parse(R"(
[camera]
position = [100.1, 20, 3]
look_at = [0, 0, 0]
[lights]
sky = { type = "environment" }
sun = { type = "directional", direction = [1, -2, 3] }
[objects]
shell = { shape = "sphere", material = { type = "diffuse", color = 0.7 } })",
                      kSide, kSamples);
  Object shell = scene.objects[0];
  shell.shape = Shape::kMesh;
  shell.mesh = icosphere(4, false);
  scene.objects.clear();
  for (int i = 0; i < 6; ++i) {
    shell.transform = translation({100. + 9 * i, 20, 3}) * rotation({1, 2, 3}, 40) * scaling({1, 2, 0.5});
    scene.objects.push_back(shell);
  }
  EXPECT_EQ(max_component(mean(render(scene))), 0);
  scene.objects.resize(1);
  EXPECT_EQ(max_component(mean(render(scene))), 0);
}

// Three-sided tubes of eight steps. The first points straight at the camera.
std::shared_ptr<Mesh> tuft(std::mt19937& random) {
  std::normal_distribution<float> normal;
  const auto vector = [&] { return Vec3f{normal(random), normal(random), normal(random)}; };
  auto mesh = std::make_shared<Mesh>();
  for (uint32_t strand = 0; strand < 600; ++strand) {
    Vec3f point = strand == 0 ? Vec3f{} : vector() * 0.3f,
          way = strand == 0 ? Vec3f{0, 0, 1} : normalize(vector());
    for (uint32_t step = 0; step <= 8; ++step) {
      const auto ring = static_cast<uint32_t>(mesh->positions.size());
      for (uint32_t i = 0; i < 3; ++i) {
        const Vec2f side = unit_circle(to_float(i) / 3) * 0.004f;
        mesh->positions.push_back(point + frame_around(way).to_world(Vec3f{side.x, side.y, 0}));
        if (step == 8) continue;
        mesh->triangles.push_back({ring + i, ring + (i + 1) % 3, ring + 3 + (i + 1) % 3});
        mesh->triangles.push_back({ring + i, ring + 3 + (i + 1) % 3, ring + 3 + i});
      }
      point += way * 0.15f;
      if (strand > 0) way = normalize(way + vector() * 0.2f);
    }
  }
  return mesh;
}

// Out of order, the same triangles are no strands. From afar a tube's front and back round to one distance,
// and their order decides; so there they are black.
TEST(BroadTree, StrandsGiveThePixelsOfTheirTriangles) {
  if (cpu::available_isas().front() != "avx512") GTEST_SKIP() << "there is no broad tree";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const std::shared_ptr<Mesh> strands = tuft(random), shuffled = std::make_shared<Mesh>(*strands);
  std::ranges::shuffle(shuffled->triangles, random);
  for (const auto& [distance, copies] : {std::pair{4., 1}, {3000., 1}, {4., 12}}) {
    Scene scene = parse(fmt::format(R"(
[camera]
position = [0, 0, {}]
look_at = [0, 0, 0]
fov = {}
[lights]
sky = {{ type = "environment" }}
sun = {{ type = "directional", direction = [1, -2, -3] }}
[objects]
hair = {{ shape = "cube", material = {{ type = "diffuse", color = {} }} }})",
                                    distance, 140 / distance, distance < 100 ? 0.7 : 0.),
                        kSide, kSamples);
    scene.settings.render.learning = false;
    const auto render_as = [&](const std::shared_ptr<Mesh>& mesh) {
      Scene own = scene;
      own.objects[0].shape = Shape::kMesh;
      own.objects[0].mesh = mesh;
      for (int i = 1; i < copies; ++i) {
        own.objects.push_back(own.objects[0]);
        own.objects.back().transform =
            translation({0, 0, -0.5 * i}) * rotation({1, 2, 3}, 40 * i) * scaling({1, 2, 0.5});
      }
      return render(own);
    };
    const Image ours = render_as(strands), plain = render_as(shuffled);
    size_t strays = 0;
    for (size_t i = 0; i < ours.pixels.size(); ++i)
      strays += near(ours.pixels[i].xyz(), plain.pixels[i].xyz(), 0.01f) ? 0 : 1;
    EXPECT_LE(strays, distance < 100 ? ours.pixels.size() / 1000 : 0) << distance << " " << copies;
    EXPECT_LT(max_component(mean(ours)), 0.97) << "the strands are seen";
  }
}

TEST(BroadTree, MicroscopicTrianglesCastNoShadows) {
  Scene scene = parse(kFloorProbe + "[lights.sky]\ntype = 'environment'\n[objects.dust]\nshape = 'cube'",
                      kSide, kSamples);
  scene.settings.render.learning = false;
  scene.cameras[0].transform.origin = {3, 0.01, 3};
  auto dust = std::make_shared<Mesh>();
  for (uint32_t i = 0; i < 100; ++i) {
    const Vec3f at{0, 0.1f * to_float(i), 0};
    dust->positions.insert(dust->positions.end(), {at, at + Vec3f{1e-9f, 0, 0}, at + Vec3f{0, 0, 1e-9f}});
    dust->triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  // Some have a neighbour far off, so that their leaves are large.
  for (uint32_t i = 0; i < 300; ++i) dust->positions[i].x += i / 3 % 2 == 0 ? 0 : 8;
  scene.objects[1].shape = Shape::kMesh;
  scene.objects[1].mesh = dust;
  EXPECT_TRUE(near(mean(render(scene)), 0.5, 1e-4f));
}

}  // namespace
}  // namespace lambent::testing
