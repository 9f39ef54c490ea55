#pragma once

// Whether two back ends render the same film. They draw the same random numbers, so most of their paths
// are the same, and they must differ by much less than two seeds do.

#include <algorithm>
#include <cmath>
#include <vector>

#include "transport/state.h"

namespace lambent::tools {

// Planes of numbers, pixel by pixel.
using Film = std::vector<std::vector<float>>;

inline void reseed(kernel::FlatScene& scene, uint32_t seed) {
  scene.seed = seed;
  for (kernel::Constants& sweep : scene.sweeps) sweep.seed = seed;
}

// The beauty and its transparency, then the layers, whose channels stay together.
inline Film film_of(const kernel::FlatScene& scene, const transport::RenderState& state) {
  Film film(4);
  for (const kernel::PixelSum& pixel : state.pixels) {
    const Vec3f light = as<float>(pixel.light / static_cast<double>(pixel.samples));
    for (int channel = 0; channel < 3; ++channel) film[channel].push_back(light[channel]);
    film[3].push_back(pixel.transparency / to_float(pixel.samples));
  }
  film.insert(film.end(), state.layers.begin(), state.layers.end());
  for (const kernel::Probe& probe : scene.probes) {
    if (probe.kind != kernel::ProbeKind::kCoverageById) continue;
    // Ids are hashes of any size. What is compared is each one's coverage, weighted by a few of its bits.
    std::vector<float>& pairs = film[4 + probe.layer];
    std::vector<float> digest(state.pixels.size());
    for (size_t i = 0; i < pairs.size(); i += 2) {
      digest[i / probe.channels] += to_float(1 + bits_of(pairs[i]) % 64) * pairs[i + 1];
    }
    pairs = std::move(digest);
  }
  return film;
}

// The worst over the planes.
struct Agreement {
  double difference = 0;  // The mean absolute difference, over that between two seeds.
  double bias = 0;        // The difference of the means, in standard errors of that between two seeds.

  // Back ends that learn do so from different bounces, and then differ as two seeds do.
  bool holds(const kernel::Constants& scene) const {
    return difference < (scene.guide.cell_count > 0 ? 1.1 : 0.5) && bias < 3;
  }
};

// `reference` has the seed of `film`, and `reseeded` has another.
inline Agreement agreement(const Film& film, const Film& reference, const Film& reseeded) {
  Agreement worst;
  const auto note = [](double& largest, double value) {
    largest = std::isnan(value) ? INFINITY : std::max(largest, value);
  };
  for (size_t plane = 0; plane < reference.size(); ++plane) {
    // A plane with no noise may still differ by rounding.
    double difference = 0, sum = 0, noise = 0, variance = 0, rounding = 1e-30;
    for (size_t i = 0; i < reference[plane].size(); ++i) {
      const double wanted = reference[plane][i];
      const double error = film.at(plane).at(i) - wanted, change = reseeded.at(plane).at(i) - wanted;
      difference += std::abs(error);
      sum += error;
      noise += std::abs(change);
      variance += change * change;
      rounding += 1e-5 * std::abs(wanted);
    }
    note(worst.difference, difference / (noise + rounding));
    note(worst.bias, std::abs(sum) / (std::sqrt(variance) + rounding));
  }
  return worst;
}

}  // namespace lambent::tools
