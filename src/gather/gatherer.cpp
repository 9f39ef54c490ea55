#include "gather/gatherer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>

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

}  // namespace

struct Gatherer::Parts {
  const kernel::FlatScene& flat;
  transport::Launcher& launcher;
  Plan plan;
  Histories histories{};
  Store store{};
  PointTree later{}, visible{};
  kernel::Gathering gathering{};
  double seconds = 0;

  void fill_store(const Scene& scene, Warnings& warnings) {
    const std::filesystem::path file = scene.settings.gather.cache;
    const CacheKey key = file.empty() ? CacheKey{} : key_of(scene, plan);
    std::optional<Store> saved = file.empty() ? std::nullopt : load_cache(file, key, plan, flat, warnings);
    if (saved) store = std::move(*saved);

    const std::string passes = digest_of_classes(flat, histories);
    const auto has_shares = [&](const PointSet& set) {
      return set.shares.size() == size_t{3} * histories.class_count * set.size();
    };
    const bool same_passes = store.passes == passes && has_shares(store.later) && has_shares(store.visible);
    const bool knows_view = std::ranges::count(store.views, key.view) > 0;
    if (knows_view && (same_passes || passes.empty())) return;

    if (!file.empty()) check_writable(file);
    if (!saved && plan.has_photons()) store.photons = trace_photons();
    constexpr uint32_t kRaysPerSample = 16;  // Roughly: there is a point to some 16 pixels.
    cpu::expect_tiles(launcher, plan.view_rate / kRaysPerSample);
    Builder builder(flat, launcher, plan, histories, store);
    if (!same_passes) builder.renew_shares();
    store.passes = passes;
    if (!knows_view) {
      store.views.push_back(key.view);
      if (!builder.cover_view()) {
        warnings.add({},
                     "the irradiance cache is full, so parts of the image are coarser or noisier; raise "
                     "gi.cache_memory");
      }
    }
    if (!file.empty()) save_cache(file, key, store);
  }

  transport::PhotonMaps trace_photons() const {
    const Settings::Photons& photons = plan.photons;
    return transport::trace_photon_maps(
        flat, *launcher.photon_tracer(),
        {photons.count, size_t{photons.memory} << 20, static_cast<float>(photons.radius)});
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
    parts.fill_store(scene, warnings);
  }
  const Store& store = parts.store;
  parts.later = PointTree(store.later, store.later.size());
  parts.visible = PointTree(store.visible, store.visible.size());
  parts.gathering = gathering_for(parts.plan, flat.camera, parts.histories, store.photons);
  parts.gathering.later = parts.later.view(store.later);
  parts.gathering.visible = parts.visible.view(store.visible);
  parts.gathering.readers = parts.histories.readers.data();
  for (kernel::Constants& sweep : flat.sweeps) sweep.gathering = &parts.gathering;
  parts.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Gatherer::~Gatherer() = default;

void Gatherer::draw_dots(transport::RenderState& state) const {
  gathering::draw_dots(parts_->flat, parts_->launcher, parts_->store, state);
}

double Gatherer::seconds() const { return parts_->seconds; }

}  // namespace lambent
