#include <gmock/gmock.h>

#include <random>

#include "backends/cpu/geometry.h"
#include "compile/compile.h"
#include "render/harness.h"

namespace lambent::testing {
namespace {

Object& add_mesh(Scene& scene, std::shared_ptr<const Mesh> mesh, const Vec3d& position) {
  Object& object = scene.objects.emplace_back();
  object.shape = Shape::kMesh;
  object.mesh = std::move(mesh);
  object.material = 0;
  object.transform = translation(position) * scaling({0.4, 0.4, 0.4});
  return object;
}

// A floor, a ball, then meshes in world space and instances.
Scene yard() {
  Scene scene = parse(R"(camera = { position = [0, 3, 6], look_at = [0, 0, 0] }
    lights.sun = { type = "directional", direction = [1, -2, -1] }
    lights.sky = { type = "environment", intensity = 0.3 }
    materials.clay = { type = "diffuse", color = { type = "checker" } }
    materials.glass = { type = "dielectric" }
    materials.veil = { type = "diffuse", opacity = 0.5 }
    objects.floor = { shape = "rectangle", size = 20, rotate = [-90, 0, 0], position = [0, -1, 0] }
    objects.ball = { shape = "sphere", radius = 0.5, position = [0, 1, 0] })",
                      24, 4);
  for (const double x : {-2, -1, 0, 1, 2}) add_mesh(scene, icosphere(3), {x, 0, 0});
  const auto shared = icosphere(4);
  for (const double x : {-2, -1, 0, 1, 2}) add_mesh(scene, shared, {x, 0, 1.5});
  return scene;
}

// A compiled scene and its hierarchy, as a Renderer has them.
struct Built {
  explicit Built(const Scene& source, Built* previous = nullptr) {
    Warnings warnings;
    if (previous != nullptr) {
      scene.memo.follow(&previous->scene.memo);
      recompile(source, warnings, scene, previous->scene);
      scene.memo.follow(nullptr);
    } else {
      scene = compile(source, warnings);
    }
    hierarchy = std::make_unique<rays::Hierarchy>(
        cpu::build_hierarchy(scene, 16, previous != nullptr ? previous->hierarchy.get() : nullptr));
  }

  CompiledScene scene{};
  std::unique_ptr<rays::Hierarchy> hierarchy;
};

Scene yard_without_instances() {
  Scene scene = yard();
  scene.objects.resize(scene.objects.size() - 4);
  return scene;
}

// What `blurs` becomes an instance.
void expect_edits_to_give_the_pixels_of_a_new_renderer(Scene scene, bool blurs) {
  Warnings warnings;
  Renderer renderer(scene, warnings);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::uniform_real_distribution<double> uniform(-1.5, 1.5);
  const auto place = [&] { return Vec3d{uniform(random), uniform(random) + 1, uniform(random)}; };
  for (uint32_t step = 0; step < 64; ++step) {
    const size_t chosen = 1 + random() % (scene.objects.size() - 1);
    Object& object = scene.objects[chosen];
    const uint32_t edit = step % 8;
    if (edit == 0) object.transform.origin = place();
    if (edit == 4) object.transform.origin += place() * 0.05;
    if (edit == 1) add_mesh(scene, icosphere(static_cast<int>(random() % 4)), place());
    if (edit == 2) scene.objects.erase(scene.objects.begin() + static_cast<ptrdiff_t>(chosen));
    if (edit == 3) object.material = random() % 3;
    if (edit == 5) scene.cameras[0].transform.origin.x = uniform(random) / 4;
    if (edit == 6) scene.textures[0].checker_colors[0].x = to_float(step) / 64;
    if (edit == 7 && blurs) object.motion = step % 16 == 7 ? place() * 0.2 : Vec3d{0, 0, 0};
    renderer.update(scene, warnings);
    ASSERT_EQ(largest_difference(renderer.render().image, render(scene)), 0) << step;
  }
}

TEST(Update, AnyRunOfEditsGivesThePixelsOfANewRenderer) {
  expect_edits_to_give_the_pixels_of_a_new_renderer(yard(), true);
  expect_edits_to_give_the_pixels_of_a_new_renderer(yard_without_instances(), false);
}

TEST(Update, RefitsABroadTreeToASmallMove) {
  Scene scene = yard_without_instances();
  Built first(scene);
  EXPECT_GT(first.hierarchy->work_done(), 0);
  scene.objects[2].transform.origin.y += 0.05;
  const Built moved(scene, &first);
  EXPECT_EQ(moved.hierarchy->work_done(), 0);
  EXPECT_NE(moved.hierarchy->view().broad.leaves, first.hierarchy->view().broad.leaves);
}

TEST(Update, BuildsOverNothingButWhatChanged) {
  Scene scene = yard();
  auto built = std::make_unique<Built>(scene);
  const auto work = [&] {
    built = std::make_unique<Built>(scene, built.get());
    return built->hierarchy->work_done();
  };
  constexpr size_t kOneMesh = 1280, kFewObjects = 5;
  EXPECT_GT(built->hierarchy->work_done(), 9 * kOneMesh);
  scene.cameras[0].fov = 30;
  scene.lights[0].intensity = 2;
  scene.objects[2].material = 1;
  scene.passes.push_back({"diffuse", {}, "", ""});
  EXPECT_EQ(work(), 0);
  for (const size_t moved : {2, 3, 2}) {
    scene.objects[moved].transform.origin.y += 1;
    EXPECT_THAT(work(), ::testing::AllOf(::testing::Gt(kOneMesh), ::testing::Le(kOneMesh + kFewObjects)));
  }
  EXPECT_EQ(work(), 0);
  scene.objects.back().transform.origin.y += 1;
  EXPECT_LE(work(), kFewObjects);
  scene.objects.erase(scene.objects.begin() + 4);
  EXPECT_EQ(work(), 0);
}

TEST(Update, TablesDoNotGrow) {
  Scene scene = yard();
  auto built = std::make_unique<Built>(scene);
  const size_t vertices = built->scene.vertices.size(), texels = built->scene.float_texels.size();
  const std::array meshes{icosphere(1), icosphere(2), icosphere(0)};
  for (uint32_t step = 0; step < 300; ++step) {
    scene.objects[2].mesh = meshes[step % 3];
    scene.objects[2].transform.origin.y += 0.01;
    built = std::make_unique<Built>(scene, built.get());
  }
  EXPECT_LT(built->scene.vertices.size(), vertices + 400);
  EXPECT_LE(built->scene.float_texels.size(), 3 * texels);
}

TEST(Update, ReadsNoImageAgainAndSurvivesAFailure) {
  const ScratchFolder folder;
  // It is spoiled once it has been read.
  const auto file = folder.write("grey.ppm", "P3 1 1 255 100 150 200\n");
  Scene scene = yard();
  scene.textures[0].kind = TextureKind::kImage;
  scene.textures[0].file = file;
  Warnings warnings;
  Renderer renderer(scene, warnings);
  scene.cameras[0].fov = 30;
  scene.objects[2].transform.origin.y = 1;
  const Image expected = render(scene);
  folder.write("grey.ppm", "spoiled");
  renderer.update(scene, warnings);
  EXPECT_EQ(largest_difference(renderer.render().image, expected), 0);

  // The first fails after the new meshes are written.
  Scene unreadable = scene;
  unreadable.objects[3].mesh = icosphere(2);
  Scene bad_pass = unreadable;
  unreadable.textures[0].file = folder.write("other.ppm", "spoiled");
  EXPECT_THROW(renderer.update(unreadable, warnings), Error);
  bad_pass.settings.render.max_depth = 3;
  bad_pass.passes.push_back({"bad", {}, "C<<", ""});
  EXPECT_THROW(renderer.update(bad_pass, warnings), Error);
  EXPECT_EQ(largest_difference(renderer.render().image, expected), 0);
  renderer.update(scene, warnings);
  EXPECT_EQ(largest_difference(renderer.render().image, expected), 0);
}

}  // namespace
}  // namespace lambent::testing
