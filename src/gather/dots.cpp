#include "gather/dots.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <functional>

#include "backends/cpu/launcher.h"
#include "backends/cpu/stage_table.h"
#include "kernel/camera.h"

namespace lambent::gathering {
namespace {

// Counts those of `rows` whose position(row) is the first thing along the camera's ray to it.
template <class Row, class Position>
void count_dots(kernel::SceneView scene, transport::Launcher& launcher, const std::vector<Row>& rows,
                const Position& position, std::vector<float>& layer) {
  constexpr size_t kBatch = 4096;
  constexpr float kTolerance = 2e-3f;
  scene.gathering = nullptr;
  scene.sweep.automaton_count = 0;
  scene.sweep.is_beauty = scene.sweep.collects_albedo = scene.has_holes = false;
  const kernel::Window& window = scene.window;
  tbb::parallel_for(size_t{0}, rows.size(), kBatch, [&](size_t first) {
    std::vector<Path> paths;
    std::vector<std::pair<size_t, float>> dots;  // Each one's pixel and distance.
    for (size_t i = first; i < std::min(first + kBatch, rows.size()); ++i) {
      const Vec3f point = position(rows[i]);
      const Vec2f seen = kernel::project(scene.camera, point);
      const auto [x, y] = seen - Vec2f{to_float(window.x), to_float(window.y)};
      bool shows = x >= 0 && y >= 0 && x < to_float(window.width) && y < to_float(window.height);
      if (!shows) continue;
      const Ray<float> ray = kernel::camera_ray<float>(scene.camera, seen, {0.5f, 0.5f}, 0.5f, shows);
      if (!shows) continue;
      paths.push_back(feeler(scene, ray, kSeenByDiffuse, paths.size()));
      dots.emplace_back(size_t{to_uint(y)} * window.width + to_uint(x),
                        dot(point - ray.origin, ray.direction));
    }
    std::vector<float> distances(paths.size());
    cpu::BounceLog no_log{};
    cpu::trace_tile(
        launcher, scene,
        {nullptr, static_cast<uint32_t>(paths.size()), 1, &no_log, paths.data(), distances.data()}, {});
    for (size_t i = 0; i < dots.size(); ++i) {
      const auto [pixel, distance] = dots[i];
      if (abs(distances[i] - distance) <= kTolerance * distance) std::atomic_ref(layer[pixel]) += 1;
    }
  });
}

}  // namespace

void draw_dots(const kernel::FlatScene& scene, transport::Launcher& launcher, const Store& store,
               transport::RenderState& state) {
  for (const kernel::Probe& probe : scene.probes) {
    if (probe.kind != kernel::ProbeKind::kCachePoints && probe.kind != kernel::ProbeKind::kPhotons) continue;
    std::vector<float>& layer = state.layers[probe.layer];
    std::ranges::fill(layer, 0);
    cpu::expect_tiles(launcher, 0);
    if (probe.kind == kernel::ProbeKind::kCachePoints) {
      count_dots(
          scene.view(), launcher, store.visible.balls, [](const Vec4f& ball) { return ball.xyz(); }, layer);
      continue;
    }
    for (const transport::PhotonMap* map : {&store.photons.global, &store.photons.caustic})
      count_dots(scene.view(), launcher, map->photons, std::mem_fn(&kernel::Photon<float>::position), layer);
  }
}

}  // namespace lambent::gathering
