#include "backends/cpu/launcher.h"

#include <fmt/ranges.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "backends/cpu/stage_table.h"
#include "base/diagnostics.h"

namespace lambent::cpu {
namespace {

struct Module {
  std::string isa;
  const StageTable* stages;
};

std::vector<Module> available_modules() {
  std::vector<Module> modules;
#ifdef LM_HAS_AVX512
  if (__builtin_cpu_supports("x86-64-v4")) modules.push_back({"avx512", &lambent_stages_avx512});
#endif
#ifdef LM_HAS_AVX2
  if (__builtin_cpu_supports("x86-64-v3")) modules.push_back({"avx2", &lambent_stages_avx2});
#endif
#ifdef LM_HAS_BASELINE
  modules.push_back({"baseline", &lambent_stages_baseline});
#endif
#ifdef LM_HAS_SCALAR
  modules.push_back({"scalar", &lambent_stages_scalar});
#endif
  return modules;
}

// Denormal numbers take a hundred times as long as others, and no image needs them.
class FlushDenormals {
#ifdef __x86_64__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | kFlushToZero | kDenormalsAreZero); }
  ~FlushDenormals() { _mm_setcsr(saved_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  static constexpr uint32_t kFlushToZero = 0x8000, kDenormalsAreZero = 0x40;
  uint32_t saved_ = _mm_getcsr();
#endif
};

constexpr size_t kListedShapesPerLane = 8;

rays::Hierarchy build_hierarchy(const kernel::FlatScene& scene, uint32_t lanes) {
  std::vector<rays::MeshBuffers> meshes;
  meshes.reserve(scene.meshes.size());
  for (const kernel::Mesh& mesh : scene.meshes) {
    meshes.push_back({&scene.vertices[mesh.first_vertex], sizeof scene.vertices[0], mesh.vertex_count,
                      &scene.triangles[mesh.first_triangle], sizeof scene.triangles[0], mesh.triangle_count});
  }
  std::vector<rays::ObjectGeometry> objects;
  objects.reserve(scene.bodies.size());
  for (size_t i = 0; i < scene.bodies.size(); ++i) {
    const kernel::Body<float>& body = scene.bodies[i];
    const bool instance = (body.flags & kernel::kIsInstance) != 0;
    objects.push_back({scene.body_meshes[i], instance ? &scene.transforms[body.transform] : nullptr,
                       scene.visibilities[i]});
  }
  return {meshes, objects, scene.quadrics, kListedShapesPerLane * lanes};
}

// Square tiles of some thousands of samples: enough to keep a wavefront full for most of its rounds.
// Their size must not depend on the number of threads, since it decides which rays share a packet.
uint32_t tile_side(uint32_t sample_count) {
  constexpr uint32_t kMostSamples = 1 << 14;
  uint32_t side = 8;
  while (4 * side * side * sample_count <= kMostSamples) side *= 2;
  return side;
}

class CpuLauncher final : public transport::Launcher {
 public:
  CpuLauncher(const kernel::FlatScene& scene, Module module)
      : scene_(scene.view()),
        hierarchy_(build_hierarchy(scene, module.stages->lanes)),
        module_(std::move(module)) {}

  bool advance(transport::RenderState& state, uint32_t end, const transport::Heartbeat& heartbeat) override {
    const kernel::Window& window = scene_.window;
    const uint32_t side = tile_side(end - state.samples);
    const uint32_t columns = (window.width + side - 1) / side;
    const uint32_t tiles = columns * ((window.height + side - 1) / side);

    std::atomic<uint32_t> done = 0;
    std::atomic<uint64_t> rays = 0;
    std::atomic<bool> stopped = false;
    std::mutex reporting;
    const auto work = [&](uint32_t index) {
      if (stopped) return;
      const uint32_t x = index % columns * side, y = index / columns * side;
      const kernel::Window pixels{window.x + x, window.y + y, std::min(side, window.width - x),
                                  std::min(side, window.height - y)};
      rays += trace({pixels, state.samples, end - state.samples}, state);
      ++done;
      const std::unique_lock lock(reporting, std::try_to_lock);
      if (lock && !heartbeat(static_cast<double>(done) / tiles)) stopped = true;
    };
    tbb::parallel_for(0u, tiles, work, tbb::simple_partitioner());
    state.rays += rays;
    return done == tiles;
  }

  std::string name() const override { return module_.isa; }

 private:
  struct Workspace {
    std::shared_ptr<void> wavefront;
    std::vector<Vec4f> sums;
  };

  uint64_t trace(const Tile& tile, transport::RenderState& state) {
    Workspace& workspace = workspaces_.local();
    const StageTable& stages = *module_.stages;
    if (!workspace.wavefront) workspace.wavefront.reset(stages.new_wavefront(), stages.delete_wavefront);
    workspace.sums.assign(size_t{tile.pixels.width} * tile.pixels.height * tile.sample_count, {0, 0, 0, 0});

    [[maybe_unused]] const FlushDenormals flush;
    const uint64_t rays = stages.trace_tile(workspace.wavefront.get(), scene_, hierarchy_.view(), tile,
                                            {workspace.sums.data()});

    const Vec4f* sums = workspace.sums.data();
    const kernel::Window& window = scene_.window;
    for (uint32_t y = 0; y < tile.pixels.height; ++y) {
      const size_t row = size_t{tile.pixels.y - window.y + y} * window.width + (tile.pixels.x - window.x);
      for (uint32_t x = 0; x < tile.pixels.width; ++x, sums += tile.sample_count) {
        kernel::add_samples(state.pixels[row + x], sums, 1, tile.first_sample, tile.sample_count);
      }
    }
    return rays;
  }

  kernel::SceneView scene_;
  rays::Hierarchy hierarchy_;
  Module module_;
  tbb::enumerable_thread_specific<Workspace> workspaces_;
};

}  // namespace

std::vector<std::string> available_isas() {
  std::vector<std::string> names;
  for (const Module& module : available_modules()) names.push_back(module.isa);
  return names;
}

std::unique_ptr<transport::Launcher> make_launcher(const kernel::FlatScene& scene, const std::string& isa) {
  for (const Module& module : available_modules()) {
    if (module.isa == isa) return std::make_unique<CpuLauncher>(scene, module);
  }
  throw Error("render.isa is '{}', which this CPU or this build lacks; use auto or one of {}", isa,
              fmt::join(available_isas(), ", "));
}

}  // namespace lambent::cpu
