#include "render/ray_cast.h"

#include <tbb/parallel_for.h>

#include <limits>

#include "backends/cpu/geometry.h"
#include "compile/compile.h"
#include "kernel/surface.h"
#include "rays/query.h"
#include "scene/names.h"

namespace lambent {
namespace {

// So that no image is read and no pass is compiled.
Scene bare(Scene scene) {
  scene.lights.clear();
  scene.passes.clear();
  scene.effects.clear();
  scene.cameras = {Camera{}};
  scene.materials.assign(scene.materials.size(), {});
  for (Object& object : scene.objects) {
    object.traits = {};
    object.cull_back_faces = false;
  }
  scene.settings.environment = {};
  scene.settings.render = {};
  scene.settings.render.integrator = Integrator::kWhitted;
  scene.settings.animation.shutter = 0;
  return scene;
}

}  // namespace

struct RayCaster::Parts {
  explicit Parts(CompiledScene compiled)
      : scene(std::move(compiled)), hierarchy(cpu::build_hierarchy(scene, 1)) {}

  CompiledScene scene;
  rays::Hierarchy hierarchy;
};

RayCaster::RayCaster(const Scene& scene) {
  Warnings about_rendering;
  parts_ = std::make_unique<const Parts>(compile(bare(scene), about_rendering, Naming::kEverything));
}

RayCaster::~RayCaster() = default;

std::vector<std::string> RayCaster::objects() const { return names_of(parts_->scene.names.objects); }

std::vector<CastHit> RayCaster::cast(std::span<const Vec3f> origins,
                                     std::span<const Vec3f> directions) const {
  if (origins.size() != directions.size())
    throw Error("there are {} origins but {} directions", origins.size(), directions.size());
  constexpr float kFurthest = 1e18f;  // Embree takes no ray from further out.
  const kernel::SceneView view = parts_->scene.view();
  const rays::HierarchyView shapes = parts_->hierarchy.view();
  std::vector<CastHit> hits(origins.size(), {std::numeric_limits<float>::infinity(), {}, {}, {}, -1});
  tbb::parallel_for(size_t{0}, hits.size(), [&](size_t i) {
    const Ray<float> ray{origins[i], kHuge, as<float>(normalize(as<double>(directions[i]))), 0.5f};
    if (!is_finite(ray.origin) || !is_finite(ray.direction) || max_component(abs(ray.origin)) > kFurthest)
      return;
    const Hit<float> hit = rays::closest_hit(shapes, ray, kSeenByCamera, true);
    if (hit.object == kNone) return;
    const kernel::Surface<float> surface = kernel::surface_at(view, ray, hit, false, true);
    const Vec3f facing = dot(surface.normal, ray.direction) > 0 ? -surface.normal : surface.normal;
    hits[i] = {hit.distance, surface.position, facing, surface.uv, static_cast<int32_t>(hit.object)};
  });
  return hits;
}

}  // namespace lambent
