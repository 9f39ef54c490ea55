#include "gather/gatherer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <mutex>

#include "backends/cpu/launcher.h"
#include "base/files.h"
#include "gather/builder.h"
#include "gather/cache_file.h"
#include "gather/dots.h"

namespace lambent {

using namespace gathering;

namespace {

// Of all that decides the classes of history. The rows of the controls come first, and do not.
std::string digest_of_classes(const kernel::FlatScene& flat, const Histories& histories) {
  if (histories.class_count == 0) return "";
  const uint32_t first = flat.sweep.has_controls ? flat.sweep.first_gain + 6 * kernel::kControlStates : 0;
  std::vector<uint32_t> words(histories.rows.begin() + first, histories.rows.end());
  words.insert(words.end(), flat.event_classes.begin(), flat.event_classes.end());
  for (const auto& emitter : flat.emitters) words.push_back(emitter.terminal_class);
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), sizeof(uint32_t) * words.size());
  return fmt::format("{:016x}", fmt::join(digest_of(bytes), ""));
}

// Throws Stopped once `heartbeat` says so.
class StoppableTracer final : public transport::PhotonTracer {
 public:
  StoppableTracer(transport::PhotonTracer& tracer, const transport::Heartbeat& heartbeat)
      : tracer_(tracer), heartbeat_(heartbeat) {}

  struct Stopped {};

  void trace(const kernel::PhotonJob& job, uint32_t first, uint32_t count,
             transport::PhotonBatch& batch) override {
    if (const std::unique_lock lock(asking_, std::try_to_lock); lock && !heartbeat_(0)) throw Stopped{};
    tracer_.trace(job, first, count, batch);
  }
  void expect_many() override { tracer_.expect_many(); }
  void find_media(std::span<kernel::PhotonSource<float>> sources) override { tracer_.find_media(sources); }
  std::vector<Vec4f> glimpse(uint32_t count) override { return tracer_.glimpse(count); }

 private:
  transport::PhotonTracer& tracer_;
  const transport::Heartbeat& heartbeat_;
  std::mutex asking_;
};

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

struct Gatherer::Parts {
  const kernel::FlatScene& flat;
  transport::Launcher& launcher;
  Plan plan;
  std::filesystem::path file{};
  CacheKey key{};
  Histories histories{};
  std::string passes{};  // The digest of those.
  Store store{};
  bool lacks_photons = false, lacks_shares = false, lacks_view = false;
  PointTree later{}, visible{};
  kernel::Gathering gathering{};
  double seconds = 0;

  bool lacks_something() const { return lacks_photons || lacks_shares || lacks_view; }

  void load(const Scene& scene, Warnings& warnings) {
    file = scene.settings.gather.cache;
    if (!file.empty()) key = key_of(scene, plan);
    std::optional<Store> saved = file.empty() ? std::nullopt : load_cache(file, key, plan, flat, warnings);
    if (saved) store = std::move(*saved);

    passes = digest_of_classes(flat, histories);
    const auto has_shares = [&](const PointSet& set) {
      return set.shares.size() == size_t{3} * histories.class_count * set.size();
    };
    const bool same_passes = store.passes == passes && has_shares(store.later) && has_shares(store.visible);
    lacks_photons = !saved && plan.has_photons();
    lacks_view = std::ranges::count(store.views, key.view) == 0;
    lacks_shares = !same_passes && (lacks_view || !passes.empty());
    if (lacks_something() && !file.empty()) check_writable(file);
  }

  bool fill_store(const transport::Heartbeat& heartbeat, Warnings& warnings) {
    if (!heartbeat(0) || (lacks_photons && !trace_photons(heartbeat))) return false;
    lacks_photons = false;
    constexpr uint32_t kRaysPerSample = 16;  // Roughly: there is a point to some 16 pixels.
    cpu::expect_tiles(launcher, plan.view_rate / kRaysPerSample);
    Builder builder(flat, launcher, plan, histories, store);
    const double renewal = !lacks_shares || store.views.empty() ? 0 : lacks_view ? 0.5 : 1;
    if (lacks_shares && !builder.renew_shares([&](double done) { return heartbeat(done * renewal); }))
      return false;
    lacks_shares = false;
    store.passes = passes;
    if (lacks_view) {
      if (!builder.cover_view([&](double done) { return heartbeat(std::lerp(renewal, 1.0, done)); }))
        return false;
      store.views.push_back(key.view);
      lacks_view = false;
    }
    if (builder.is_full()) {
      warnings.add({},
                   "the irradiance cache is full, so parts of the image are coarser or noisier; raise "
                   "gi.cache_memory");
    }
    return true;
  }

  bool trace_photons(const transport::Heartbeat& heartbeat) {
    const Settings::Photons& photons = plan.photons;
    const std::unique_ptr<transport::PhotonTracer> unstoppable = launcher.photon_tracer();
    StoppableTracer tracer(*unstoppable, heartbeat);
    try {
      store.photons = transport::trace_photon_maps(
          flat, tracer, {photons.count, size_t{photons.memory} << 20, static_cast<float>(photons.radius)});
    } catch (const StoppableTracer::Stopped&) {
      return false;
    }
    return true;
  }

  // Shows the stages what there is. Points with the wrong shares would spoil the passes.
  void publish() {
    later = later_tree(store.later, lacks_shares ? 0 : store.later.size());
    visible = PointTree(store.visible, lacks_shares ? 0 : store.visible.size());
    Plan shown = plan;
    if (lacks_photons) shown.photons.count = 0;
    gathering = gathering_for(shown, flat.camera, histories, store.photons);
    gathering.later = later.view(store.later);
    gathering.visible = visible.view(store.visible);
    gathering.readers = histories.readers.data();
  }
};

Gatherer::Gatherer(const Scene& scene, kernel::FlatScene& flat, transport::Launcher& launcher,
                   Warnings& warnings)
    : parts_(new Parts{flat, launcher, plan_of(scene.settings, flat)}) {
  const auto start = std::chrono::steady_clock::now();
  Parts& parts = *parts_;
  if (scene.settings.photons.count != parts.plan.photons.count)
    warnings.add({}, "gi.photons is unused under motion blur; for caustics there, use the integrator 'path'");
  // With no indirect light there is nothing to cache, and no cause to replace a file that has some.
  if (flat.max_depth > 1 && parts.plan.bounces > 0) {
    parts.histories = histories_of(flat, parts.plan.direct_rays > 0);
    parts.load(scene, warnings);
  }
  if (!parts.lacks_something()) parts.publish();
  for (kernel::Constants& sweep : flat.sweeps) sweep.gathering = &parts.gathering;
  parts.seconds = seconds_since(start);
}

double Gatherer::samples_of_work() const {
  // As measured on staircase and living-room, under both presets.
  return parts_->lacks_something() ? parts_->plan.view_rate / 3.0 : 0;
}

bool Gatherer::complete(const transport::Heartbeat& heartbeat, Warnings& warnings) {
  Parts& parts = *parts_;
  if (!parts.lacks_something()) return true;
  const auto start = std::chrono::steady_clock::now();
  parts.later = parts.visible = PointTree();
  const bool is_complete = parts.fill_store(heartbeat, warnings);
  parts.publish();
  if (is_complete && !parts.file.empty()) save_cache(parts.file, parts.key, parts.store);
  parts.seconds += seconds_since(start);
  return is_complete;
}

Gatherer::~Gatherer() = default;

void Gatherer::draw_dots(transport::RenderState& state) const {
  gathering::draw_dots(parts_->flat, parts_->launcher, parts_->store, state);
}

double Gatherer::seconds() const { return parts_->seconds; }

}  // namespace lambent
