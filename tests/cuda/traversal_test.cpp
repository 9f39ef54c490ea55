#include "backends/cuda/device/traversal.h"

#include <algorithm>
#include <random>

#include "backends/cpu/geometry.h"
#include "backends/cuda/bvh/build.h"
#include "cuda/compiled.h"
#include "rays/query.h"
#include "render/harness.h"
#include "scene/blur.h"

namespace lambent::testing {
namespace {

class Tracer {
 public:
  explicit Tracer(kernel::FlatScene scene) : scene_(std::move(scene)), bvh_(cuda::build_bvh(scene_)) {}

  Hit<float> closest_hit(const Ray<float>& ray, uint32_t visibility = kSeenByPaths) const {
    return cuda::closest_hit(scene_.view(), view(), ray, visibility);
  }

  uint32_t met(const Ray<float>& ray, uint32_t visibility, uint32_t stoppers) const {
    cuda::Traversal<false> walk;
    walk.begin(ray, visibility, stoppers);
    cuda::walk_to_end(scene_.view(), view(), walk);
    return walk.met();
  }

 private:
  cuda::BvhView view() const { return {bvh_.nodes.data(), bvh_.primitives.data()}; }

  kernel::FlatScene scene_;
  cuda::Bvh bvh_;
};

// Copies of one mesh, which are instances if there are enough of them.
Scene scene_of(const std::shared_ptr<const Mesh>& mesh, const std::vector<Transform>& places) {
  Scene scene = parse("[camera]\nposition = [0, 0, 5]\n[objects.it]\nshape = 'cube'");
  Object object = scene.objects.back();
  object.shape = Shape::kMesh;
  object.mesh = mesh;
  scene.objects.clear();
  for (const Transform& place : places) {
    object.transform = place;
    scene.objects.push_back(object);
  }
  return scene;
}

void expect_embrees_hits(kernel::FlatScene scene) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (uint32_t& visibility : scene.visibilities) visibility = 1 + random() % 7;
  const Tracer tracer(scene);
  const rays::Hierarchy embree = cpu::build_hierarchy(scene, 0);

  std::normal_distribution<float> normal;
  const auto vector = [&] { return Vec3f{normal(random), normal(random), normal(random)}; };
  std::vector<int> hits(scene.bodies.size());
  for (int i = 0; i < 100'000; ++i) {
    Ray<float> ray{vector() * 1.5f + Vec3f{0, 1, 0}, i % 3 == 0 ? 2 : kHuge, vector(), to_float(i % 11) / 10};
    if (i % 5 == 0) ray.direction[i % 3] = 0;
    if (i % 10 == 0) ray.direction[(i + 1) % 3] = -0.f;
    ray.direction = normalize(ray.direction);
    const uint32_t visibility = 1 + i % 7;

    const Hit<float> expected = rays::closest_hit<float>(embree.view(), ray, visibility, true);
    const Hit<float> hit = tracer.closest_hit(ray, visibility);
    ASSERT_EQ(hit.object, expected.object) << i;
    const bool blocked = !rays::unblocked<float>(embree.view(), ray, visibility, true);
    ASSERT_EQ(tracer.met(ray, visibility, visibility) != 0, blocked) << i;
    // With no stoppers, it reports everything along the ray.
    ASSERT_EQ((tracer.met(ray, 7, 0) & visibility) != 0, blocked) << i;
    if (hit.object == kNone) continue;
    ++hits[hit.object];
    ASSERT_NEAR(hit.distance, expected.distance, 1e-4f * (1 + expected.distance)) << i;
    if (scene.body_meshes[hit.object] == kNone) continue;
    ASSERT_EQ(hit.triangle, expected.triangle) << i;
    ASSERT_NEAR(hit.u, expected.u, 5e-3f) << i;
    ASSERT_NEAR(hit.v, expected.v, 5e-3f) << i;
  }
  EXPECT_EQ(std::ranges::count(hits, 0), 0) << "every shape must take part";
}

TEST(GpuTraversal, FindsWhatEmbreeFinds) { expect_embrees_hits(compiled(scene_with_everything(4, 1))); }

TEST(GpuTraversal, FindsWhatEmbreeFindsAmongPlanesAndWhatMovesOrIsCulled) {
  Scene scene = scene_of(nullptr, {});
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  std::uniform_real_distribution<double> uniform(-2, 2);
  const auto vector = [&] { return Vec3d{uniform(random), uniform(random), uniform(random)}; };
  const std::shared_ptr<const Mesh> shared = icosphere(4);
  for (uint32_t kind = 0; kind < 32; ++kind) {
    Object object = scene_of((kind & 1) != 0 ? shared : icosphere(1), {kIdentity}).objects[0];
    object.transform = translation(vector()) * scaling({(kind & 2) != 0 ? -0.3 : 0.3, 0.4, 0.5});
    object.flip_normals = (kind & 4) != 0;
    object.cull_back_faces = (kind & 8) != 0;
    if ((kind & 16) != 0) object.motion = vector();
    scene.objects.push_back(object);
  }
  // The last is squashed flat, so that it has no map to its own space.
  for (const Shape shape : {Shape::kSphere, Shape::kDisc, Shape::kPlane, Shape::kPlane, Shape::kRectangle}) {
    Object& object = scene.objects.emplace_back();
    object.shape = shape;
    object.transform = translation(vector()) * rotation(vector(), 50) *
                       scaling({1, 1, shape == Shape::kRectangle ? 0. : 1.});
    object.motion = vector();
  }
  expect_embrees_hits(compiled(scene));
}

TEST(GpuTraversal, FindsWhatEmbreeFindsAmongWhatTurnsAndDeforms) {
  Scene scene =
      scene_of(icosphere(2), {translation({-1, 0, 0}), translation({1, 0, 0}), translation({0, 2, 0}),
                              translation({0, 1, 2}), translation({0, 1, -2})});
  const auto turning = blur_along(kIdentity, [](double time) {
    return rotation({1, 2, 3}, 100 * time) * scaling({0.3 + time / 2, 0.5, 0.9});
  });
  Mesh bent = *scene.objects[0].mesh;
  for (Vec3f& position : bent.positions) position.x += position.y * position.y;
  const std::vector meshes{scene.objects[0].mesh, std::make_shared<const Mesh>(bent), scene.objects[0].mesh};
  scene.objects[0].blur = scene.objects[3].blur = scene.objects[4].blur = turning;
  scene.objects[1].blur = std::make_shared<const Blur>(Blur{{}, meshes});
  scene.objects[2].blur = std::make_shared<const Blur>(Blur{turning->steps, meshes});
  scene.objects[3].shape = Shape::kSphere;
  scene.objects[4].shape = Shape::kDisc;
  expect_embrees_hits(compiled(scene));
}

TEST(GpuTraversal, NoRayLeavesAClosedMeshThroughACornerOrAnEdge) {
  const std::shared_ptr<const Mesh> mesh = icosphere(4);
  for (const Transform& place : {kIdentity, translation({1000, -300, 70}) * rotation({1, 2, 3}, 40),
                                 scaling({1e-4, 1e-4, 1e-4}), scaling({-1e5, 1e3, 1e5})}) {
    for (const size_t copies : {1, 8}) {
      std::vector places(copies, translation({0, 1e6, 0}) * place);
      places[0] = place;
      const kernel::FlatScene scene = compiled(scene_of(mesh, places));
      ASSERT_EQ((scene.bodies[0].flags & kernel::kIsInstance) != 0, copies > 1);
      const Tracer tracer(scene);
      const Vec3f origin = as<float>(place.point({0.1, 0.2, -0.3}));
      for (const auto& [a, b, c] : mesh->triangles) {
        for (const Vec3f& local : {mesh->positions[a], mix(mesh->positions[b], mesh->positions[c], 0.3f)}) {
          const Ray<float> ray{origin, kHuge, normalize(as<float>(place.point(as<double>(local))) - origin),
                               0};
          ASSERT_EQ(tracer.closest_hit(ray).object, 0u);
        }
      }
    }
  }
}

TEST(GpuTraversal, TakesScenesThatNoPlaneDivides) {
  const Ray<float> ray{{0.2f, 0.2f, 1}, kHuge, {0, 0, -1}, 0};
  EXPECT_EQ(Tracer(compiled(scene_of(nullptr, {}))).closest_hit(ray).object, kNone);
  for (const size_t copies : {1, 2, 5000}) {
    Mesh stack;
    stack.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    stack.triangles.assign(copies, {0, 1, 2});
    stack.triangles.push_back({0, 0, 0});
    const Hit<float> hit =
        Tracer(compiled(scene_of(std::make_shared<Mesh>(stack), {kIdentity}))).closest_hit(ray);
    EXPECT_LT(hit.triangle, copies);
    EXPECT_EQ(hit.distance, 1);
  }
}

}  // namespace
}  // namespace lambent::testing
