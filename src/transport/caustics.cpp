#include "transport/caustics.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "math/sobol.h"
#include "transport/photon_pilot.h"

namespace lambent::transport {
namespace {

// The luminance of a typical pixel: the mean of some samples, without the lamps and the fireflies among them.
double typical_brightness(const std::vector<Vec4f>& samples) {
  std::vector<float> values(samples.size());
  std::ranges::transform(samples, values.begin(),
                         [](const Vec4f& sample) { return luminance(sample.xyz()); });
  std::ranges::sort(values);
  const float most = values[values.size() * 49 / 50];
  double sum = 0;
  for (const float value : values) sum += std::min(value, most);
  return sum / static_cast<double>(values.size());
}

// The variance that the photons' light would add to a sample of the path tracer, over the brightness squared.
// What that never finds counts as if a long render would just find it.
double noise_without_photons(const PhotonYield& yield, double brightness) {
  constexpr double kRarest = 8192;
  double variance = 0;
  for (const auto& [light, value] : yield.rivals)
    variance += light / brightness * std::min(value / brightness, kRarest);
  return variance;
}

// The width of a pixel at a distance of 1 or, if the rays are parallel, at any.
float pixel_width(const kernel::Camera& camera) {
  using kernel::Projection;
  const float side = std::sqrt(std::abs(camera.scale.x * camera.scale.y));
  if (camera.projection == Projection::kOrthographic) return side * length(camera.to_world.x);
  const bool is_round =
      camera.projection == Projection::kPanoramic || camera.projection == Projection::kOctahedral;
  return std::min(is_round ? side * std::sqrt(4 * kPi) : side, 0.02f);
}

class CausticLauncher final : public Launcher {
 public:
  CausticLauncher(std::unique_ptr<Launcher> launcher, const kernel::FlatScene& scene,
                  const CausticsOptions& options, MakeLauncher make_helper)
      : launcher_(std::move(launcher)),
        scene_(scene),
        options_(options),
        make_helper_(std::move(make_helper)),
        pixels_(size_t{scene.window.width} * scene.window.height) {}

  bool advance(RenderState& state, uint32_t end, const Heartbeat& heartbeat) override {
    if (!traces_photons()) {
      tracer_.reset();
      helper_.reset();
      return launcher_->advance(state, end, heartbeat);
    }
    const uint32_t first = state.samples;
    while (state.samples < end && !state.all_stopped) {
      const uint32_t from = state.samples, start = round_start(from);
      const uint32_t to = std::min(start + round_length(start), end);
      if (traced_ != start) state.rays += trace_round(start);
      const Heartbeat part = [&](double done) { return heartbeat(done * (to - from) / (end - from)); };
      // An interrupted state keeps the rounds that were finished.
      if (!launcher_->advance(state, to, part)) return false;
      state.samples = to;
    }
    state.samples = first;
    return true;
  }

  void expect(uint32_t samples) override { launcher_->expect(samples); }

  bool traces_photons() override {
    if (!std::exchange(has_decided_, true)) run_pilot();
    return round_.has_value();
  }

  void collect(RenderState& state) override { launcher_->collect(state); }
  std::unique_ptr<PhotonTracer> photon_tracer() const override { return launcher_->photon_tracer(); }
  std::string name() const override { return launcher_->name(); }

 private:
  // Rounds double in length as iterations do, so that none lies in two.
  uint32_t round_start(uint32_t sample) const {
    return sample < longest_round_ ? std::bit_floor(sample) : sample / longest_round_ * longest_round_;
  }
  uint32_t round_length(uint32_t start) const { return std::clamp(start, 1u, longest_round_); }
  uint32_t round_paths(uint32_t start) const {
    return static_cast<uint32_t>(
        std::clamp<double>(rate_ * static_cast<double>(pixels_) * round_length(start), 1024, 1 << 28));
  }

  // The radius shrinks as the sixth root of the samples, which balances blur against noise (Knaus and Zwicker
  // 2011, "Progressive photon mapping: a probabilistic approach").
  kernel::PhotonReach reach_at(uint32_t start) const {
    constexpr float kFirstRadius = 1.2f;  // In pixels.
    const float progress = std::pow(to_float(start + round_length(start)), 1.f / 6);
    const float radius = options_.radius * kFirstRadius / progress,
                width = pixel_width(scene_.camera) * radius;
    const bool parallel = scene_.camera.projection == kernel::Projection::kOrthographic;
    const uint32_t moments = scene_.has_motion ? to_uint(4 * progress) : 1;
    // The samples that share a photon share its noise.
    const float sharers = kPi * square(radius) * to_float(round_length(start));
    return {scene_.camera.to_world.origin,
            parallel ? width : width * view_distance_ / 2,
            parallel ? 0 : width,
            to_float(round_paths(start)) / (to_float(moments) + sharers / 2),
            moments,
            view_distance_ / 8};
  }

  void run_pilot() {
    // The first trial is all that a scene without caustics pays for; the others aim the photons.
    const auto trial_size = static_cast<uint32_t>(std::clamp<size_t>(pixels_ / 32, 512, 32768));
    const uint32_t aiming_size = std::max(trial_size, 4096u);
    constexpr uint32_t kTypicalSample = 64;
    // Photons about double the cost of a sample, and ordinary light has a relative variance near 1.
    constexpr double kBearableNoise = 4;
    tracer_ = launcher_->photon_tracer();
    if (!tracer_) tracer_ = (helper_ = make_helper_())->photon_tracer();
    longest_round_ = std::bit_floor(std::clamp<size_t>((1 << 14) / pixels_, 4, 64));
    const auto run_trial = [&](PhotonPilot& pilot, uint32_t paths) {
      view_distance_ = pilot.view_distance();
      return pilot.has_work() ? pilot.run_trial(paths, reach_at(kTypicalSample)) : PhotonYield{};
    };
    const auto brightness = [&](const PhotonYield& yield, uint32_t samples) {
      return yield.light > 0 ? yield.light + typical_brightness(tracer_->glimpse(samples)) : 1;
    };
    if (!options_.insists) {
      PhotonPilot scout(scene_, *tracer_, kernel::PhotonMode::kCasting, trial_size / 2);
      const PhotonYield yield = run_trial(scout, trial_size);
      if (noise_without_photons(yield, brightness(yield, trial_size / 4)) < kBearableNoise) return;
    }
    tracer_->expect_many();
    PhotonPilot pilot(scene_, *tracer_, kernel::PhotonMode::kCasting, aiming_size);
    if (!pilot.has_work()) return;
    PhotonYield yield;
    for (const uint32_t factor : {1, 2, 2}) yield = run_trial(pilot, factor * aiming_size);
    // Each side gets work by the root of its variance over its cost.
    rate_ = options_.rate > 0
                ? options_.rate
                : std::clamp(2 * std::sqrt(yield.variance) / brightness(yield, 1024), 1. / 16, 2.);
    // Short rounds keep a large image's photons within their memory.
    const double most_paths = static_cast<double>(options_.bytes) / std::max(yield.bytes_per_path * 1.1, 1.0);
    while (longest_round_ > 1 && round_paths(longest_round_) > most_paths) longest_round_ /= 2;
    rate_ = std::min(rate_, most_paths / static_cast<double>(pixels_));
    round_.emplace(pilot.plan());
  }

  // Returns the number of rays.
  uint64_t trace_round(uint32_t start) {
    round_->reach = reach_at(start);
    store_.trace(
        *tracer_,
        {kernel::PhotonMode::kCasting, hash(hash(scene_.seed) + start), round_->plan.view(), round_->reach},
        {.paths = round_paths(start), .bytes = options_.bytes});
    store_.build(round_->reach.moments, true, round_->map);
    launcher_->merge_with(&*round_);
    traced_ = start;
    return store_.rays();
  }

  std::unique_ptr<Launcher> launcher_, helper_;
  const kernel::FlatScene& scene_;
  CausticsOptions options_;
  MakeLauncher make_helper_;
  size_t pixels_;
  std::unique_ptr<PhotonTracer> tracer_;

  bool has_decided_ = false;
  double rate_ = 1;
  uint32_t longest_round_ = 1;
  float view_distance_ = 0;

  PhotonStore store_;
  std::optional<PhotonRound> round_;  // None if the pilot decided against photons.
  uint32_t traced_ = kNone;           // The sample at which it starts.
};

}  // namespace

std::unique_ptr<Launcher> with_caustics(std::unique_ptr<Launcher> launcher, const kernel::FlatScene& scene,
                                        const CausticsOptions& options, MakeLauncher make_helper) {
  if (!may_have_caustics(scene) || !(options.insists || has_small_light(scene))) return launcher;
  return std::make_unique<CausticLauncher>(std::move(launcher), scene, options, std::move(make_helper));
}

}  // namespace lambent::transport
