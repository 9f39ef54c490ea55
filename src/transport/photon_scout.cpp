#include "transport/photon_scout.h"

#include <algorithm>

namespace lambent::transport {
namespace {

// The greatest fiftieth count only as much as the next.
double tamed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const double most = values[values.size() * 49 / 50];
  double sum = 0;
  for (const double value : values) sum += std::min(value, most);
  return sum / static_cast<double>(values.size());
}

// Variances of a sample of the path tracer, over the brightness squared.
struct Noise {
  double of_caustics = 0;  // What it never finds counts as if a long render would just find it.
  double of_the_rest = 0;
};

Noise noise_without_photons(const PhotonYield& yield, std::span<const Vec4f> glimpse) {
  constexpr double kRarest = 8192;
  const double brightness = yield.light + typical_brightness(glimpse);
  Noise noise;
  for (const auto& [light, value] : yield.rivals)
    noise.of_caustics += light / brightness * std::min(value / brightness, kRarest);
  std::vector<double> squares(glimpse.size() / 2);
  for (size_t i = 0; i < squares.size(); ++i)
    squares[i] = square(luminance(glimpse[2 * i].xyz() - glimpse[2 * i + 1].xyz()) / brightness) / 2;
  noise.of_the_rest = tamed_mean(std::move(squares));
  return noise;
}

}  // namespace

double typical_brightness(std::span<const Vec4f> samples) {
  std::vector<double> values(samples.size());
  std::ranges::transform(samples, values.begin(),
                         [](const Vec4f& sample) { return luminance(sample.xyz()); });
  return tamed_mean(std::move(values));
}

bool photons_pay(const kernel::FlatScene& scene, PhotonTracer& tracer,
                 const std::function<kernel::PhotonReach(float)>& reach) {
  const uint32_t paths = std::clamp(scene.window.width * scene.window.height / 112, 512u, 8192u);
  PhotonPilot pilot(scene, tracer, kernel::PhotonMode::kCasting, paths / 2);
  if (!pilot.has_work()) return false;
  const auto trial = [&](uint32_t photons, uint32_t samples) {
    const PhotonYield yield = pilot.run_trial(photons, reach(pilot.view_distance()));
    return yield.light > 0 ? noise_without_photons(yield, tracer.glimpse(samples)) : Noise{};
  };
  // A few photons tell the clear cases, and aim those of a second trial.
  constexpr double kClearlyBearable = 0.05, kClearlyNot = 200;
  const double first = trial(paths, paths / 8).of_caustics;
  if (first < kClearlyBearable || first > kClearlyNot) return first > kClearlyNot;
  // Photons add only a third to the cost of a sample, but the rarest of this noise shows only in a long
  // render. On the benchmark's scenes they lose at a ratio of 3, and gain from 10 on.
  const Noise noise = trial(2 * paths, paths / 2);
  return noise.of_caustics > std::max(5 * noise.of_the_rest, 1.0);
}

}  // namespace lambent::transport
