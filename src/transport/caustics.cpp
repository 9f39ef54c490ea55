#include "transport/caustics.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "math/sobol.h"
#include "transport/photon_scout.h"

namespace lambent::transport {
namespace {

// The width of a pixel at a distance of 1 or, if the rays are parallel, at any.
float pixel_width(const kernel::Camera& camera) {
  using kernel::Projection;
  const float side = std::sqrt(std::abs(camera.scale.x * camera.scale.y));
  if (camera.projection == Projection::kOrthographic) return side * length(camera.to_world.x);
  const bool is_round =
      camera.projection == Projection::kPanoramic || camera.projection == Projection::kOctahedral;
  return std::min(is_round ? side * std::sqrt(4 * kPi) : side, 0.02f);
}

// Photons in a medium are not widened, so the weights must not count on it.
bool has_haze(const kernel::FlatScene& scene) {
  return std::ranges::any_of(scene.media,
                             [](const auto& medium) { return max_component(medium.scattering) > 0; });
}

// At a radius of one pixel. Sharp events keep the lattice of the photons, so a few of them make an even
// light.
constexpr Widening kSharp{7, 3}, kBlurred{24, 8};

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

  // Radii shrink as the sixth root of the samples, which balances blur against noise (Knaus and Zwicker 2011,
  // "Progressive photon mapping: a probabilistic approach").
  float progress_at(uint32_t start) const { return std::pow(to_float(start + round_length(start)), 1.f / 6); }
  // The least, in pixels.
  float radius_at(uint32_t start) const { return options_.radius * 1.2f / progress_at(start); }

  kernel::PhotonReach reach_at(uint32_t start) const {
    // In a small image, a few pixels would be much of the scene.
    constexpr float kWidestAngle = 0.015f;
    const float radius = radius_at(start), width = pixel_width(scene_.camera) * radius;
    const bool parallel = scene_.camera.projection == kernel::Projection::kOrthographic;
    const uint32_t moments = scene_.has_motion ? to_uint(4 * progress_at(start)) : 1;
    // The samples that share a photon share its noise.
    const float sharers = kPi * square(radius) * to_float(round_length(start));
    const float widening =
        std::clamp(kWidestAngle / (parallel ? width / view_distance_ : width), 1.f, blurred_.most);
    return {scene_.camera.to_world.origin,
            parallel ? width : width * view_distance_ / 2,
            parallel ? 0 : width,
            to_float(round_paths(start)) / (to_float(moments) + sharers / 2),
            moments,
            view_distance_ / 8,
            widening,
            has_haze(scene_) ? 1 : (1 + square(widening)) / 2};
  }

  void run_pilot() {
    constexpr uint32_t kTypicalSample = 64;
    tracer_ = launcher_->photon_tracer();
    if (!tracer_) tracer_ = (helper_ = make_helper_())->photon_tracer();
    longest_round_ = std::bit_floor(std::clamp<size_t>((1 << 14) / pixels_, 4, 64));
    const auto typical_reach = [&](float view_distance) {
      view_distance_ = view_distance;
      return reach_at(kTypicalSample);
    };
    if (!options_.insists && !photons_pay(scene_, *tracer_, typical_reach)) return;
    tracer_->expect_many();
    const auto trial_size = static_cast<uint32_t>(std::clamp<size_t>(pixels_ / 32, 4096, 32768));
    PhotonPilot pilot(scene_, *tracer_, kernel::PhotonMode::kCasting, trial_size);
    if (!pilot.has_work()) return;
    PhotonYield yield;
    for (const uint32_t factor : {1, 2, 2})
      yield = pilot.run_trial(factor * trial_size, typical_reach(pilot.view_distance()));
    share_out_work(yield);
    round_.emplace(pilot.plan());
  }

  void share_out_work(const PhotonYield& yield) {
    const double brightness = yield.light > 0 ? yield.light + typical_brightness(tracer_->glimpse(1024)) : 1;
    // With fixed radii it would go by the square root of the variance. Widening makes up for fewer photons.
    rate_ = options_.rate > 0
                ? options_.rate
                : std::clamp(0.75 * std::pow(yield.variance / square(brightness), 0.25), 1. / 16, 2.);
    // Each merge takes time, so they go by the share of the light that they bring.
    blurred_.neighbours = std::clamp(static_cast<float>(80 * yield.blurred_light / brightness), 2.f, 24.f);
    blurred_.most = std::min(2.5f * std::sqrt(blurred_.neighbours), kBlurred.most);
    // Short rounds keep a large image's photons within their memory.
    const double most_paths = static_cast<double>(options_.bytes) / std::max(yield.bytes_per_path * 1.1, 1.0);
    while (longest_round_ > 1 && round_paths(longest_round_) > most_paths) longest_round_ /= 2;
    rate_ = std::min(rate_, most_paths / static_cast<double>(pixels_));
  }

  // Returns the number of rays.
  uint64_t trace_round(uint32_t start) {
    const kernel::PhotonReach& reach = round_->reach = reach_at(start);
    const uint32_t seed = hash(hash(scene_.seed) + start);
    store_.trace(*tracer_, {kernel::PhotonMode::kCasting, seed, round_->plan.view(), reach},
                 {.paths = round_paths(start), .bytes = options_.bytes, .prefers_lattice = true});
    const auto now = [&](const Widening& widening) {
      return Widening{widening.neighbours * square(radius_at(start)) * to_float(reach.moments),
                      std::min(widening.most, reach.widening)};
    };
    if (reach.widening > 1) store_.widen_sparse(now(kSharp), now(blurred_), seed);
    // With one size of photon to a place, fine levels spare tests. With many, they would add searches.
    store_.build(reach.moments, reach.widening == 1, round_->map);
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
  Widening blurred_ = kBlurred;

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
