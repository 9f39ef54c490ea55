#pragma once

// Pearson's test of whether a sampler draws from the density that it claims.

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numbers>
#include <optional>
#include <span>
#include <vector>

#include "math/sobol.h"

namespace lambent::testing {

// Independent numbers in [0, 1), the same on every platform.
class Random {
 public:
  float next() { return to_float(hash(hash(++count_) + 1) >> 8) * 0x1p-24f; }
  float between(float low, float high) { return mix(low, high, next()); }
  Vec2f pair() { return {next(), next()}; }
  Vec3f in_cube(float reach) { return Vec3f{between(-1, 1), between(-1, 1), between(-1, 1)} * reach; }

 private:
  uint32_t count_ = 0;
};

inline constexpr int kDraws = 100'000;

// Draws that land in no cell are allowed, so the counts need not add up to a fixed total.
inline ::testing::AssertionResult counts_agree(std::span<const double> seen,
                                               std::span<const double> expected) {
  constexpr double kFewest = 10;  // Cells that expect less are pooled: their counts are far from normal.
  // Sidak's correction: a sound kernel passes all of this many comparisons 99 times in 100.
  constexpr double kMostComparisons = 500;
  const double significance = 1 - std::pow(0.99, 1 / kMostComparisons);

  double statistic = 0, cells = 1, pool_seen = 0, pool_expected = 0;
  for (size_t i = 0; i < seen.size(); ++i) {
    if (expected[i] < kFewest) {
      pool_seen += seen[i];
      pool_expected += expected[i];
    } else {
      statistic += square(seen[i] - expected[i]) / expected[i];
      ++cells;
    }
  }
  statistic += square(pool_seen - pool_expected) / std::max(pool_expected, kFewest);
  // Wilson and Hilferty: the cube root of chi-square is close to normal.
  const double variance = 2 / (9 * cells);
  const double p = std::erfc((std::cbrt(statistic / cells) - 1 + variance) / std::sqrt(2 * variance)) / 2;
  return ::testing::AssertionResult(p > significance)
         << "chi-square is " << statistic << " over " << cells << " cells, p = " << p;
}

// A point of the unit square, onto which each test maps its own domain.
using Place = Vec2<double>;

inline ::testing::AssertionResult draws_follow(const std::function<std::optional<Place>(Random&)>& draw,
                                               const std::function<double(const Place&)>& density) {
  constexpr int kSide = 16;
  std::vector<double> seen(size_t{kSide} * kSide), expected(seen.size());
  Random random;
  const auto cell = [](double x) { return std::clamp(static_cast<int>(x * kSide), 0, kSide - 1); };
  for (int i = 0; i < kDraws; ++i) {
    if (const auto place = draw(random)) ++seen[cell(place->y) * kSide + cell(place->x)];
  }
  for (int i = 0; i < kSide * kSide; ++i) {
    const auto [row, column] = std::div(i, kSide);
    // The midpoint rule, made finer until its error is small beside the count's own noise.
    for (int steps = 5; steps <= 160; steps *= 2) {
      double sum = 0;
      for (int j = 0; j < steps * steps; ++j) {
        const auto [y, x] = std::div(j, steps);
        sum += density({(column + (x + 0.5) / steps) / kSide, (row + (y + 0.5) / steps) / kSide});
      }
      const double coarser = std::exchange(expected[i], sum * kDraws / square(kSide * steps));
      if (steps > 5 && std::abs(expected[i] - coarser) < 0.1 * std::sqrt(expected[i] + 1)) break;
    }
  }
  return counts_agree(seen, expected);
}

// Longitude, and the angle from +z.
inline Vec3d on_sphere(const Place& place) {
  const double around = 2 * std::numbers::pi * place.x, down = std::numbers::pi * place.y;
  return {std::sin(down) * std::cos(around), std::sin(down) * std::sin(around), std::cos(down)};
}
inline Place place_on_sphere(const Vec3d& v) {
  return {0.5 + std::atan2(-v.y, -v.x) / (2 * std::numbers::pi),
          std::atan2(std::hypot(v.x, v.y), v.z) / std::numbers::pi};
}

// For a density per unit of solid angle. `reach` is the greatest angle from +z, in half turns.
inline ::testing::AssertionResult directions_follow(const std::function<std::optional<Vec3f>(Random&)>& draw,
                                                    const std::function<float(const Vec3f&)>& density,
                                                    double reach = 1) {
  return draws_follow(
      [&](Random& random) -> std::optional<Place> {
        const auto direction = draw(random);
        if (!direction) return {};
        const Place place = place_on_sphere(as<double>(*direction));
        return Place{place.x, place.y / reach};
      },
      [&](const Place& place) {
        const Vec3d v = on_sphere({place.x, place.y * reach});
        return density(as<float>(v)) * std::hypot(v.x, v.y) * 2 * square(std::numbers::pi) * reach;
      });
}

}  // namespace lambent::testing
