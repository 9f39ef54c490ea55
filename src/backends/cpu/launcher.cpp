#include "backends/cpu/launcher.h"

#include <fmt/ranges.h>
#include <tbb/cache_aligned_allocator.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>

#include "backends/cpu/denormals.h"
#include "backends/cpu/geometry.h"
#include "backends/cpu/learning.h"
#include "backends/cpu/photon_tracer.h"
#include "backends/cpu/stage_table.h"
#include "backends/cpu/tiling.h"
#include "base/diagnostics.h"
#include "base/memory.h"
#include "kernel/reuse.h"
#include "transport/caustics.h"
#include "transport/iterations.h"
#include "transport/light_tutor.h"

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

Reuse reuse_in(const kernel::FlatScene& scene) {
  using namespace kernel;
  if (!scene.reuses_paths) return Reuse::kNothing;
  // kernel::link_to knows nothing of these.
  const auto is_ellipsoid = [](const Light<float>& light) {
    return static_cast<LightKind>(light.flags & kLightKindBits) == LightKind::kEllipsoid;
  };
  const auto is_shadowless = [](const Emitter<float>& one) { return (one.flags & kCastsNoShadows) != 0; };
  const bool has_odd_lights = scene.has_extracted_lights || std::ranges::any_of(scene.lights, is_ellipsoid) ||
                              std::ranges::any_of(scene.distant_lights, &DistantLight::is_projected) ||
                              std::ranges::any_of(scene.emitters, is_shadowless);
  return has_odd_lights ? Reuse::kIndirectLight : Reuse::kAllLight;
}

class CpuLauncher final : public transport::Launcher {
 public:
  CpuLauncher(const kernel::FlatScene& scene, Module module, const CpuLauncher* earlier)
      : tables_(scene),
        scene_(scene.view([](const auto& table) { return table.data(); })),
        sweeps_(scene.sweeps),
        tutor_(scene),
        reuse_(reuse_in(scene)),
        hierarchy_(build_hierarchy(scene, module.stages->lanes,
                                   earlier != nullptr && earlier->scene_.vertices == scene_.vertices
                                       ? &earlier->hierarchy_
                                       : nullptr)),
        module_(std::move(module)) {}

  bool advance(transport::RenderState& state, uint32_t end, const transport::Heartbeat& heartbeat) override {
    prepare_for(state.samples);
    if (transport::learns(scene_, state)) state.guide.make_room(scene_.guide);
    light_cache_ = tutor_.view(state);
    const Reuse reuse = state.is_glance ? Reuse::kNothing : reuse_;
    const Tiling tiling(scene_, state, end, transport::run_length(scene_, state, end, caustics_.has_value()),
                        reuse != Reuse::kNothing);
    const uint32_t tiles = tiling.count();
    if (reuse != Reuse::kNothing) image_noise_ = image_noise(state);

    std::vector<float*> layers;
    layers.reserve(state.layers.size());
    for (std::vector<float>& layer : state.layers) layers.push_back(layer.data());

    std::atomic<uint32_t> done = 0;
    std::atomic<uint64_t> rays = 0;
    std::atomic<bool> stopped = false;
    std::mutex reporting;
    const auto work = [&](uint32_t index) {
      if (stopped) return;
      Workspace& own = workspace();
      tiling.open(index, own.tile);
      own.reuse = own.tile.tries_reuse() ? reuse : Reuse::kNothing;
      while (own.tile.next_slice()) rays += trace(own, state, layers.data());
      if (own.tile.tries_reuse() && own.reuse == Reuse::kNothing) own.tile.rest_reuse(end, state);
      ++done;
      const std::unique_lock lock(reporting, std::try_to_lock);
      if (lock && !heartbeat(static_cast<double>(done) / tiles)) stopped = true;
    };
    tbb::parallel_for(0u, tiles, work, tbb::simple_partitioner());
    state.rays += rays;
    if (done < tiles) return false;
    const transport::Lessons lessons = transport::lessons_at(scene_, state, end);
    tutor_.give_lesson(state, end);
    if (lessons.fits_guide) fit_guides(state.guide);
    if (lessons.measures_errors) measure_errors(scene_, state);
    if (lessons.shares_samples) share_samples(scene_, state.allotments);
    if (scene_.noise > 0) stop_clean_pixels(state);
    return true;
  }

  std::unique_ptr<transport::PhotonTracer> photon_tracer() const override {
    return std::make_unique<PhotonTracer>(scene_, hierarchy_, *module_.stages);
  }

  void merge_with(const transport::PhotonRound* round) override {
    caustics_ = round != nullptr ? std::optional(round->view()) : std::nullopt;
  }

  void expect(uint32_t samples) override { prepare_for(samples - 1); }

  std::string name() const override { return module_.isa; }

  // For work that comes after so many samples a pixel.
  void prepare_for(uint32_t samples) {
    // Huge pages save a tenth of a microsecond a sample, and a byte may take 2 ns to move to one.
    constexpr uint64_t kBytesPerSample = 64;
    shapes_ = view_after(samples, scene_, hierarchy_);
    const uint64_t worth = kBytesPerSample * samples * scene_.window.width * scene_.window.height;
    tables_.view([&](const auto& table) {
      const size_t bytes = table.size() * sizeof table[0];
      if (bytes > largest_moved_ && bytes <= worth) prefer_huge_pages(table);
      return table.data();
    });
    largest_moved_ = std::max(largest_moved_, worth);
  }

  void trace_tile(const kernel::SceneView& scene, const Tile& tile, const kernel::SampleSums& film) {
    [[maybe_unused]] const FlushDenormals flush;
    module_.stages->trace_tile(workspace().wavefront.get(), scene, shapes_, tile, film);
  }

 private:
  struct Workspace {
    std::shared_ptr<void> wavefront;
    TileJobs tile;
    Reuse reuse;  // For the rest of it.
    std::vector<Vec4f> sums, merge_odds;
    std::vector<float, tbb::cache_aligned_allocator<float>> pass_sums;
    std::vector<Bounce> bounces;
    std::vector<uint32_t> legs;
    std::vector<Hit<float>> camera_hits;
    std::vector<uint32_t> rows, row_pixels;  // Of pass sums: see SampleSums::rows; and the pixel of each.
  };

  Workspace& workspace() {
    Workspace& work = workspaces_.local();
    const StageTable& stages = *module_.stages;
    if (!work.wavefront) work.wavefront.reset(stages.new_wavefront(), stages.delete_wavefront);
    return work;
  }

  // Clears the sums for a slice of a tile.
  kernel::SampleSums make_film(Workspace& work) const {
    const std::vector<kernel::PixelJob<float>>& jobs = work.tile.jobs();
    const uint32_t run = work.tile.run(), lanes = module_.stages->lanes;
    const bool reuses = work.reuse != Reuse::kNothing;
    work.sums.assign(jobs.size() * run * (reuses ? uint32_t{kernel::kHaulCount} : 1), {0, 0, 0, 0});
    work.rows.clear();
    work.row_pixels.clear();
    if (scene_.pass_count == 0) return {work.sums.data()};
    // A pixel's samples share a row, but each haul that may change hands has its own.
    const uint32_t slots_per_row = reuses ? 1 : run;
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (i == 0 || jobs[i].index != jobs[i - 1].index) work.row_pixels.push_back(jobs[i].index);
      work.rows.insert(work.rows.end(), run / slots_per_row, work.row_pixels.size() - 1);
    }
    size_t rows = work.row_pixels.size();
    while (work.rows.size() * slots_per_row < work.sums.size()) work.rows.push_back(rows++);
    const uint32_t columns = (scene_.pass_count + lanes - 1) / lanes * lanes;
    work.pass_sums.assign(rows * columns * 3, 0);
    return {work.sums.data(), work.pass_sums.data(), columns, slots_per_row, work.rows.data()};
  }

  uint64_t trace(Workspace& work, transport::RenderState& state, float* const* layers) {
    const StageTable& stages = *module_.stages;
    const std::vector<kernel::PixelJob<float>>& jobs = work.tile.jobs();
    constexpr uint32_t kMostBounces = 1 << 17;
    const bool learns = transport::learns(scene_, state);
    if (learns) work.bounces.resize(kMostBounces);
    BounceLog log{work.bounces.data(), learns ? kMostBounces : 0, 0};
    const kernel::SampleSums film = make_film(work);
    const bool counts_legs = transport::counts_legs(scene_, state);
    work.legs.assign(counts_legs ? work.sums.size() : 0, 0);
    const bool shares_hits = scene_.probe_count > 0 && !scene_.is_whitted;
    if (shares_hits) work.camera_hits.resize(jobs.size() * work.tile.run() + stages.lanes);
    const Tile tile{.pixels = jobs.data(),
                    .pixel_count = static_cast<uint32_t>(jobs.size()),
                    .sample_count = work.tile.run(),
                    .bounces = &log,
                    .reuse = work.reuse,
                    .patches = work.tile.patches(),
                    .image_noise = image_noise_,
                    .legs = counts_legs ? work.legs.data() : nullptr,
                    .camera_hits = shares_hits ? work.camera_hits.data() : nullptr};

    [[maybe_unused]] const FlushDenormals flush;
    uint64_t rays = 0;
    for (const kernel::Constants& sweep : sweeps_) {
      kernel::SceneView view = scene_.in_sweep(sweep);
      if (!state.guide.splits.empty()) {
        view.guide.splits = state.guide.splits.data();
        view.guide.densities = state.guide.densities.data();
      } else if (!learns) {
        view.guide.cell_count = 0;
      }
      if (transport::follows(light_cache_, view.sweep)) view.light_cache = &light_cache_;
      if (caustics_ && kernel::takes_photons(view.sweep)) {
        work.merge_odds.resize(work.sums.size());
        view.caustics = &*caustics_;
        view.merge_odds = work.merge_odds.data();
      }
      rays += stages.trace_tile(work.wavefront.get(), view, shapes_, tile, film);
    }
    if (scene_.probe_count > 0) rays += stages.probe_tile(scene_, shapes_, tile, layers);
    credit_bounces(scene_, {log.rows, log.count}, work.sums, tile.pixel_count * tile.sample_count,
                   state.guide);
    if (tile.reuse != Reuse::kNothing) {
      const Dealt dealt = stages.reuse_paths(work.wavefront.get(), scene_, shapes_, tile, film);
      rays += dealt.rays;
      if (!dealt.has_paid) work.reuse = Reuse::kNothing;
    }
    for (size_t i = 0; i < jobs.size(); ++i)
      kernel::add_samples(state.pixels[jobs[i].index], film.sums + i * tile.sample_count, 1,
                          tile.sample_count);
    for (size_t i = 0; i < work.legs.size(); ++i)
      state.allotments[jobs[i / tile.sample_count % jobs.size()].index].legs += work.legs[i];
    add_passes(film, work.row_pixels, layers);
    return rays;
  }

  // A few rows at a time, which stay in the cache while each layer is written in one stream.
  void add_passes(const kernel::SampleSums& film, std::span<const uint32_t> pixels,
                  float* const* layers) const {
    constexpr uint32_t kRows = 64;
    for (uint32_t first = 0; first < pixels.size(); first += kRows) {
      const uint32_t end = std::min(first + kRows, static_cast<uint32_t>(pixels.size()));
      for (uint32_t pass = 0; pass < scene_.pass_count; ++pass) {
        for (size_t row = end; row < std::min<size_t>(end + kRows, pixels.size()); row += 4)
          __builtin_prefetch(layers[pass] + size_t{pixels[row]} * 3, 1);
        for (uint32_t row = first; row < end; ++row)
          kernel::add_pass_sum(film, row, pass, layers[pass], pixels[row]);
      }
    }
  }

  void stop_clean_pixels(transport::RenderState& state) const {
    const kernel::Window& window = scene_.window;
    tbb::parallel_for(0u, window.height, [&](uint32_t y) {
      for (uint32_t x = 0; x < window.width; ++x) {
        uint8_t& stopped = state.stopped[size_t{y} * window.width + x];
        if (stopped == 0 && kernel::is_clean(scene_, state.pixels.data(), x, y)) stopped = 1;
      }
    });
    state.all_stopped = std::ranges::find(state.stopped, 0) == state.stopped.end();
  }

  const kernel::FlatScene& tables_;
  uint64_t largest_moved_ = 0;  // Tables of up to so many bytes lie in huge pages.
  kernel::SceneView scene_;
  std::span<const kernel::Constants> sweeps_;
  transport::LightTutor tutor_;
  kernel::LightCacheView light_cache_{};  // For this iteration.
  Reuse reuse_;
  float image_noise_ = 0;              // For this iteration.
  mutable rays::Hierarchy hierarchy_;  // It builds its broad tree when asked.
  rays::HierarchyView shapes_{};       // For this iteration.
  Module module_;
  std::optional<kernel::CausticsView> caustics_;
  tbb::enumerable_thread_specific<Workspace> workspaces_;
};

}  // namespace

std::vector<std::string> available_isas() {
  std::vector<std::string> names;
  for (const Module& module : available_modules()) names.push_back(module.isa);
  return names;
}

std::unique_ptr<transport::Launcher> make_launcher(const kernel::FlatScene& scene, const std::string& isa,
                                                   const transport::Launcher* earlier) {
  for (const Module& module : available_modules()) {
    if (module.isa == isa)
      return std::make_unique<CpuLauncher>(scene, module, dynamic_cast<const CpuLauncher*>(earlier));
  }
  throw Error("render.isa is '{}', which this CPU or this build lacks; use auto or one of {}", isa,
              fmt::join(available_isas(), ", "));
}

void expect_tiles(transport::Launcher& launcher, uint32_t samples) {
  dynamic_cast<CpuLauncher&>(launcher).prepare_for(samples);
}

void trace_tile(transport::Launcher& launcher, const kernel::SceneView& scene, const Tile& tile,
                const kernel::SampleSums& film) {
  dynamic_cast<CpuLauncher&>(launcher).trace_tile(scene, tile, film);
}

}  // namespace lambent::cpu
