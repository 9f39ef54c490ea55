#include "backends/cuda/wavefront.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "backends/cuda/light_cache.h"
#include "base/diagnostics.h"
#include "transport/caustics.h"
#include "transport/iterations.h"

namespace lambent::cuda {
namespace {

// A batch ends with rounds that leave the device half empty, so it is many times the paths in flight.
constexpr size_t kSlotsPerPath = 16;
constexpr size_t kFewestPaths = 1 << 10;
// Of one pixel: a small image needs no more paths than its longest iteration has.
constexpr size_t kSamplesInFlight = 64;
// Waiting for the device is cheap beside this many rounds, and so are the empty ones at a batch's end.
constexpr int kRoundsPerWait = 4;

// Of a pixel, on average. An iteration that has more lists them in turns.
size_t jobs_per_pixel(const kernel::Constants& scene) { return scene.allocates_samples ? 4 : 1; }

size_t guide_cells(const kernel::Constants& scene) {
  return scene.guide.cell_count > 0 ? scene.guide.cell_count + 1 : 0;
}

size_t bytes_per_path(const kernel::FlatScene& scene) {
  return 2 * sizeof(kernel::Path<float>) + sizeof(Hit<float>) + sizeof(Place) +
         sizeof(kernel::ShadowRay<float>) + 3 * sizeof(uint32_t) +
         kSlotsPerPath * (sizeof(Vec4f) + scene.pass_count * sizeof(Color) +
                          (guide_cells(scene) > 0 ? sizeof(Bounces) + sizeof(uint32_t) : 0));
}

size_t bytes_per_pixel(const kernel::FlatScene& scene) {
  return sizeof(kernel::PixelSum) + sizeof(uint8_t) +
         jobs_per_pixel(scene) * sizeof(kernel::PixelJob<float>) +
         (scene.allocates_samples ? sizeof(kernel::Allotment) : 0) +
         std::reduce(scene.layer_channels.begin(), scene.layer_channels.end()) * sizeof(float);
}

std::vector<Kernel> kernels_of_a_round(const kernel::Constants& scene) {
  using enum Kernel;
  if (scene.is_whitted) return {kPlanStarts, kWalkWhitted};
  const Kernel shade = scene.has_extracted_lights || scene.caustics != nullptr ? kShadeAndCast : kShadePaths;
  std::vector kernels{kPlanStarts, kStartPaths, kTracePaths,   kRoutePaths,    kPlanQueues,
                      kSortPaths,  shade,       kTraceShadows, kDeliverShadows};
  if (scene.has_media) kernels.insert(std::ranges::find(kernels, kRoutePaths), kMarchPaths);
  if (scene.has_sheer_objects) kernels.push_back(kDimShadows);
  return kernels;
}

template <class Row>
size_t bytes_of(const std::vector<Row>& rows) {
  return rows.size() * sizeof(Row);
}

transport::Heartbeat part_of(const transport::Heartbeat& whole, size_t part, size_t parts,
                             size_t length = 1) {
  return [=, &whole](double done) {
    return whole((static_cast<double>(part) + done * static_cast<double>(length)) /
                 static_cast<double>(parts));
  };
}

class Wavefront final : public transport::Launcher {
 public:
  Wavefront(std::unique_ptr<Executor> executor, const kernel::FlatScene& scene, const Bvh& bvh)
      : executor_(std::move(executor)), sweeps_(scene.sweeps), lights_(scene) {
    const size_t pixels = size_t{scene.window.width} * scene.window.height;
    const size_t paths = paths_that_fit(scene, bvh, pixels);
    work_.scene = scene.view([&](const auto& table) { return copy_of(table); });
    work_.bvh = {copy_of(bvh.nodes), copy_of(bvh.primitives)};

    lights_.allocate(*executor_);
    allocate(pixels, work_.pixels, work_.stopped);
    work_.job_capacity = static_cast<uint32_t>(pixels * jobs_per_pixel(scene));
    allocate(work_.job_capacity, work_.jobs);
    if (scene.allocates_samples) allocate(pixels, work_.allotments);
    allocate(guide_cells(scene) * kernel::kGuideBins, work_.moments, work_.densities);
    allocate(guide_cells(scene) * kernel::kGuideSplits, work_.splits);
    if (guide_cells(scene) > 0) allocate(paths * kSlotsPerPath, bounces_, legs_);
    for (const uint32_t channels : scene.layer_channels) allocate(pixels * channels, layers_.emplace_back());
    work_.layers = copy_of(layers_);

    work_.queues = copy_of(std::vector<Queue>(scene.queue_count));
    work_.capacity = static_cast<uint32_t>(paths);
    allocate(1, work_.counters);
    allocate(paths * kSlotsPerPath, work_.film.sums);
    allocate(paths * kSlotsPerPath * scene.pass_count * 3, work_.film.pass_sums);
    work_.film.pass_columns = scene.pass_count;
    allocate(paths, work_.paths, work_.next_paths, work_.hits, work_.places, work_.sorted, work_.shadows,
             work_.obstacles, work_.dimmed);
  }

  bool advance(transport::RenderState& state, uint32_t end, const transport::Heartbeat& heartbeat) override {
    lights_.prepare(*executor_, state, !holds_film_);
    if (!std::exchange(holds_film_, true)) {
      state.guide.make_room(work_.scene.guide);
      for_each_plane(state,
                     [&](auto& rows, void* copy) { executor_->upload(copy, rows.data(), bytes_of(rows)); });
    }
    work_.end = end;
    work_.run = transport::run_length(work_.scene, state, end, caustics_ != nullptr);
    work_.bounces = transport::learns(work_.scene, state) ? bounces_ : nullptr;
    work_.legs = transport::counts_legs(work_.scene, state) ? legs_ : nullptr;
    const size_t most_jobs = work_.capacity * kSlotsPerPath / work_.run;
    for (size_t done = 0, left = 1; left > 0;) {
      left = count_with(Kernel::kListJobs).pixels;
      const size_t jobs = std::min<size_t>(left, work_.job_capacity);
      const size_t batches = (jobs + most_jobs - 1) / most_jobs;
      for (size_t i = 0; i < batches; ++i) {
        const size_t count = jobs * (i + 1) / batches - jobs * i / batches;
        work_.batch = {work_.jobs + jobs * i / batches, static_cast<uint32_t>(count), work_.run};
        if (!render_batch(state, part_of(heartbeat, done, done + left, count))) return false;
        done += count;
        left -= count;
      }
    }
    lights_.give_lesson(state, end);
    learn(transport::lessons_at(work_.scene, state, end), state.guide);
    if (work_.scene.noise > 0) state.all_stopped = count_with(Kernel::kStopPixels).pixels == 0;
    return true;
  }

  void collect(transport::RenderState& state) override {
    if (!std::exchange(holds_film_, false)) return;
    for_each_plane(state,
                   [&](auto& rows, void* copy) { executor_->download(rows.data(), copy, bytes_of(rows)); });
  }

  void merge_with(const transport::PhotonRound* round) override {
    photon_memory_.clear();
    caustics_ = nullptr;
    if (round == nullptr) return;
    size_t bytes = merge_odds_ == nullptr ? work_.capacity * kSlotsPerPath * sizeof(Vec4f) : 0;
    round->view([&](const auto& table) {
      bytes += bytes_of(table);
      return table.data();
    });
    if (bytes >= executor_->free_bytes()) {
      throw Error("the photons need {} MiB on the {}, which has {} MiB left; lower gi.photon_memory",
                  (bytes >> 20) + 1, name(), executor_->free_bytes() >> 20);
    }
    if (merge_odds_ == nullptr) allocate(work_.capacity * kSlotsPerPath, merge_odds_);
    const auto lasting = std::ssize(memory_);
    caustics_ = copy_of(std::vector{round->view([&](const auto& table) { return copy_of(table); })});
    photon_memory_.assign(memory_.begin() + lasting, memory_.end());
    memory_.resize(lasting);
  }

  std::string name() const override { return executor_->name(); }

 private:
  // Fewer paths in flight are slower, but give the same pixels.
  size_t paths_that_fit(const kernel::FlatScene& scene, const Bvh& bvh, size_t pixels) const {
    size_t fixed = lights_.bytes() + bytes_of(bvh.nodes) + bytes_of(bvh.primitives) +
                   pixels * bytes_per_pixel(scene) + scene.queue_count * sizeof(Queue) + sizeof(Counters) +
                   scene.layer_channels.size() * sizeof(float*) +
                   guide_cells(scene) * (kernel::kGuideBins * (sizeof(kernel::GuideMoments) + sizeof(float)) +
                                         kernel::kGuideSplits * sizeof(Vec4f));
    scene.view([&](const auto& table) {
      fixed += bytes_of(table);
      return table.data();
    });
    // The rest is left for the kernels' stacks, and for other programs.
    const size_t usable = executor_->free_bytes() / 8 * 7;
    if (const size_t least = fixed + kFewestPaths * bytes_per_path(scene); least > usable) {
      throw Error(
          "this scene and its film need {} MiB on the {}, which has {} MiB to spare; use smaller "
          "textures, a smaller image, fewer passes or the device 'cpu'",
          (least >> 20) + 1, name(), usable >> 20);
    }
    const size_t wanted = std::min<size_t>(executor_->ample_paths(), pixels * kSamplesInFlight);
    // Half of the room is kept for photons.
    return std::max(std::min(wanted, (usable - fixed) / 2 / bytes_per_path(scene)), kFewestPaths);
  }

  template <class... Row>
  void allocate(size_t rows, Row*&... tables) {
    if (rows == 0) return;
    ((tables = static_cast<Row*>(memory_.emplace_back(executor_->allocate(rows * sizeof(Row))).get())), ...);
  }

  template <class Row>
  Row* copy_of(const std::vector<Row>& rows) {
    Row* copy = nullptr;
    allocate(rows.size(), copy);
    if (copy == nullptr) return nullptr;
    executor_->upload(static_cast<void*>(copy), static_cast<const void*>(rows.data()), bytes_of(rows));
    return copy;
  }

  template <class Visit>
  void for_each_plane(transport::RenderState& state, Visit&& visit) {
    visit(state.pixels, work_.pixels);
    visit(state.stopped, work_.stopped);
    for (size_t i = 0; i < layers_.size(); ++i) visit(state.layers[i], layers_[i]);
    if (!state.allotments.empty()) visit(state.allotments, work_.allotments);
    if (!state.guide.moments.empty()) visit(state.guide.moments, work_.moments);
    if (state.guide.splits.empty()) return;
    visit(state.guide.splits, work_.splits);
    visit(state.guide.densities, work_.densities);
  }

  // The state only makes room for a guide, which `collect` fills.
  void learn(const transport::Lessons& lessons, transport::Guide& guide) {
    if (lessons.fits_guide) {
      executor_->launch(Kernel::kFitGuides, work_);
      guide.splits.resize(guide_cells(work_.scene) * kernel::kGuideSplits);
      guide.densities.resize(guide.moments.size());
    }
    if (lessons.measures_errors) executor_->launch(Kernel::kMeasureErrors, work_);
    if (!lessons.shares_samples) return;
    executor_->launch(Kernel::kSpreadErrors, work_);
    for (int round = 0; round < kernel::kEvenings; ++round) {
      executor_->clear(work_.counters, sizeof(Counters));
      executor_->launch(Kernel::kTotalShares, work_);
      executor_->launch(Kernel::kEvenShares, work_);
    }
  }

  Counters read_counters() {
    Counters counters{};
    executor_->download(&counters, work_.counters, sizeof counters);
    return counters;
  }

  Counters count_with(Kernel kernel) {
    executor_->clear(work_.counters, sizeof(Counters));
    executor_->launch(kernel, work_);
    return read_counters();
  }

  // Returns whether it got to the end. Nothing of a batch that is stopped reaches the film.
  bool render_batch(transport::RenderState& state, const transport::Heartbeat& heartbeat) {
    const size_t slots = work_.batch.slots();
    executor_->clear(work_.film.sums, slots * sizeof(Vec4f));
    if (work_.scene.pass_count > 0)
      executor_->clear(work_.film.pass_sums, slots * work_.scene.pass_count * sizeof(Color));
    if (work_.bounces != nullptr) executor_->clear(work_.bounces, slots * sizeof(Bounces));
    if (work_.legs != nullptr) executor_->clear(work_.legs, slots * sizeof(uint32_t));
    lights_.begin_batch(*executor_, state.lights);
    uint64_t rays = 0;
    for (size_t i = 0; i < sweeps_.size(); ++i) {
      if (!run_sweep(sweeps_[i], !state.guide.splits.empty(), rays, part_of(heartbeat, i, sweeps_.size())))
        return false;
    }
    if (work_.scene.probe_count > 0) rays += count_with(Kernel::kProbePixels).rays;
    executor_->launch(Kernel::kAddSamples, work_);
    if (work_.bounces != nullptr) executor_->launch(Kernel::kCreditBounces, work_);
    lights_.end_batch(*executor_, state.lights);
    state.rays += rays;
    return true;
  }

  bool run_sweep(const kernel::Constants& sweep, bool has_guide, uint64_t& rays,
                 const transport::Heartbeat& heartbeat) {
    Work work = work_;
    work.scene = work.scene.in_sweep(sweep);
    if (kernel::takes_photons(sweep.sweep)) work.scene.caustics = caustics_;
    work.scene.merge_odds = merge_odds_;
    work.scene.light_cache = lights_.view_for(sweep.sweep);
    if (has_guide) {
      work.scene.guide.splits = work.splits;
      work.scene.guide.densities = work.densities;
    }
    if (!sweep.sweep.is_beauty) {
      work.bounces = nullptr;
      work.legs = nullptr;
    }
    std::vector<Kernel> round = kernels_of_a_round(work.scene);
    if (work.bounces != nullptr) round.push_back(Kernel::kOpenBounces);
    executor_->clear(work.counters, sizeof(Counters));
    for (;;) {
      for (int i = 0; i < kRoundsPerWait; ++i) {
        for (const Kernel kernel : round) executor_->launch(kernel, work);
        std::swap(work.paths, work.next_paths);
      }
      const Counters counters = read_counters();
      const uint32_t ended = counters.next_start - counters.paths;
      if (!heartbeat(static_cast<double>(ended) / work.batch.slots())) return false;
      if (ended < work.batch.slots()) continue;
      rays += counters.rays;
      return true;
    }
  }

  std::unique_ptr<Executor> executor_;
  std::vector<Memory> memory_, photon_memory_;
  const kernel::CausticsView* caustics_ = nullptr;
  Vec4f* merge_odds_ = nullptr;
  Bounces* bounces_ = nullptr;
  uint32_t* legs_ = nullptr;
  std::vector<kernel::Constants> sweeps_;
  LightCacheCopy lights_;
  std::vector<float*> layers_;
  Work work_{};
  bool holds_film_ = false;
};

}  // namespace

std::unique_ptr<transport::Launcher> make_wavefront(std::unique_ptr<Executor> executor,
                                                    const kernel::FlatScene& scene, const Bvh& bvh) {
  return std::make_unique<Wavefront>(std::move(executor), scene, bvh);
}

}  // namespace lambent::cuda
