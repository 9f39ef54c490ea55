// Transpose is also tested at widths for which this file is not compiled.
#pragma GCC diagnostic ignored "-Wpsabi"

#include <gtest/gtest.h>

#include <numeric>

#include "math/frame.h"
#include "math/quadric.h"
#include "math/sobol.h"
#include "math/warp.h"
#include "math/wide.h"

namespace lambent {
namespace {

// The greatest value of error(x) over an interval; NaN if any is.
template <class Error>
double worst(float low, float high, Error&& error) {
  constexpr uint32_t kSteps = 100'003;
  double greatest = 0;
  for (uint32_t i = 0; i <= kSteps && !std::isnan(greatest); ++i) {
    greatest = std::max<double>(std::abs(error(mix(low, high, to_float(i) / kSteps))), greatest);
  }
  return greatest;
}

TEST(Special, FunctionsHaveTheirStatedAccuracy) {
  constexpr double kTurn = 2 * std::numbers::pi;
  EXPECT_LT(worst(-2, 2, [](float x) { return unit_circle(x).x - std::cos(kTurn * x); }), 2e-7);
  EXPECT_LT(worst(-2, 2, [](float x) { return unit_circle(x).y - std::sin(kTurn * x); }), 2e-7);
  EXPECT_LT(
      worst(0, 8,
            [](float x) { return scaled_erfc(x) * std::exp(-square<double>(x)) - std::erfc(double{x}); }),
      6e-7);
  EXPECT_LT(worst(-1, 1, [](float x) { return std::erf(double{inverse_erf(x)}) - x; }), 3e-7);
}

Vec4f point(uint32_t index, uint32_t seed) { return sobol<float>(reverse_bits(index), hash(seed)); }

TEST(Sobol, EachAlignedRunFillsEveryElementaryInterval) {
  for (const int bits : {1, 4, 7, 10, kSobolBits}) {
    for (const uint32_t run : {0u, 3u}) {
      const uint32_t count = 1u << bits;
      std::vector<Vec4f> points(count);
      for (uint32_t i = 0; i < count; ++i) points[i] = point(run * count + i, bits + run);
      const auto expect_one_in_each = [&](float Vec4f::* across, float Vec4f::* down, uint32_t columns) {
        std::vector<int> cells(count);
        for (const Vec4f& p : points) {
          ++cells.at(to_uint(p.*down * to_float(count / columns)) * columns +
                     to_uint(p.*across * to_float(columns)));
        }
        EXPECT_EQ(std::ranges::max(cells), 1) << count << " points in " << columns << " columns";
      };
      for (uint32_t columns = 1; columns <= count; columns *= 2)
        expect_one_in_each(&Vec4f::x, &Vec4f::y, columns);
      expect_one_in_each(&Vec4f::z, &Vec4f::w, 1);
      expect_one_in_each(&Vec4f::z, &Vec4f::w, count);
    }
  }
}

// Pearson's statistic for 4096 pairs on an 8 x 8 grid: 63 degrees of freedom, above 120 once in 50,000.
template <class Pair>
double unevenness(Pair&& pair) {
  std::array<double, 64> cells{};
  for (uint32_t i = 0; i < 4096; ++i) {
    const Vec2f p = pair(i);
    ++cells.at(to_uint(p.x * 8) * 8 + to_uint(p.y * 8));
  }
  return std::accumulate(cells.begin(), cells.end(), 0.0,
                         [](double sum, double n) { return sum + square(n - 64) / 64; });
}

TEST(Sobol, SeedsAreIndependent) {
  for (const uint32_t index : {0u, 1u, 77u}) {
    EXPECT_LT(unevenness([&](uint32_t i) { return Vec2f{point(index, i).x, point(index, i).w}; }), 120);
    EXPECT_LT(unevenness([&](uint32_t i) { return Vec2f{point(index, 2 * i).x, point(index, 2 * i + 1).x}; }),
              120);
  }
  // Along the sequence, two seeds are as little related as two shuffles.
  double sum = 0;
  for (uint32_t seed = 0; seed < 32; ++seed) {
    sum += unevenness([&](uint32_t i) { return Vec2f{point(i, seed).x, point(i, seed + 100).x}; });
  }
  EXPECT_LT(sum / 32, 120);
}

TEST(Warp, LatitudeAndLongitudeRoundTripAndFramesAreOrthonormal) {
  EXPECT_LT(length(direction_from_latlong<float>({0.5f, 0.5f}) - Vec3f{0, 0, -1}), 1e-6);
  EXPECT_LT(length(direction_from_latlong<float>({0.75f, 0.5f}) - Vec3f{1, 0, 0}), 1e-6);
  for (uint32_t i = 0; i < 1024; ++i) {
    const Vec3f w = sample_cap<float>({point(i, 1).x, point(i, 1).y}, 2);
    ASSERT_LT(length(direction_from_latlong(latlong_from_direction(w)) - w), 2e-6);
    const Frame<float> frame = frame_around(w);
    ASSERT_LT(length(cross(frame.x, frame.y) - w) + abs(dot(frame.x, frame.y)), 2e-6);
  }
}

TEST(Quadric, GivesTheNearestCrossingAhead) {
  Quadric quadric{as<float>(scaling({0.5, 0.5, 0.5})), {}, {}, 0, 0};
  const auto along_z = [&](float x, float z) { return intersect<float>(quadric, {x, 0, z}, {0, 0, 1}, 0); };
  EXPECT_FLOAT_EQ(along_z(0, -5), 3);
  EXPECT_FLOAT_EQ(along_z(0, -1), 3);
  EXPECT_FLOAT_EQ(along_z(0, 1), 1);
  EXPECT_FLOAT_EQ(along_z(1.2f, -1e5f), 1e5f - 1.6f);
  EXPECT_EQ(along_z(2.001f, -1e5f), kHuge);
  EXPECT_EQ(along_z(0, 3), kHuge);
  quadric.disc_radius2 = 1;
  EXPECT_FLOAT_EQ(along_z(1.9f, -5), 5);
  EXPECT_EQ(along_z(2.1f, -5), kHuge);
  EXPECT_EQ(along_z(0, 1), kHuge);
}

template <size_t Width, size_t Words>
void expect_transposes() {
  std::vector<float> table(37 * Words);
  std::iota(table.begin(), table.end(), 0.f);
  std::array<uint32_t, Width> rows{};
  for (uint32_t i = 0; i < Width; ++i) rows[i] = hash(i) % 37;
  alignas(64) std::array<float, Width * Words> vectors{}, stored{};
  Transpose<Width, Words>::load(table.data(), rows.data(), vectors.data());
  Transpose<Width, Words>::store(vectors.data(), stored.data());
  for (size_t i = 0; i < Width * Words; ++i) {
    ASSERT_EQ(vectors[i], table[rows[i % Width] * Words + i / Width]) << Width << " x " << Words;
    ASSERT_EQ(stored[i], table[rows[i / Words] * Words + i % Words]) << Width << " x " << Words;
  }
}

TEST(Wide, RecordsAreTransposedAtEveryWidth) {
  expect_transposes<4, 12>();
  expect_transposes<8, 12>();
  expect_transposes<16, 28>();  // In chunks of 16, 8 and 4.
}

constexpr uint32_t kWidth = Lanes<WideFloat>::kWidth;

TEST(Wide, EachLaneGetsWhatScalarCodeGets) {
  std::array<Vec4f, 256> table{};
  for (uint32_t i = 0; i < table.size(); ++i) table[i] = point(i, 5);
  const auto compute = [&]<class F>(const Uint<F>& i) {
    const Vec4<F> v = fetch<F>(table.data(), i);
    const F x = v.x * 2.f - 1.f, y = v.y * 2.f - 1.f, nan = F(NAN);
    const Mask<F> mask = (x < y && !(v.z >= 0.5f)) || (i > 200u) != (x <= 0.f);
    return std::array<F, 14>{floor(x * 9.f),
                             copysign(abs(x), -y),
                             acos(x),
                             atan2(y, x),
                             exp(x),
                             log(sqrt(v.z)),
                             min(nan, x) + max(nan, y),
                             select(mask, x, y),
                             to_float(to_uint(v.w * 99.f)),
                             to_float(min(hash(i), max(bits_of(x), i)) >> 8),
                             gather(&table[0].x, i),
                             inverse_erf(x),
                             sample_disc<F>({v.x, v.y}).x,
                             sobol<F>(reverse_bits(i), hash(i)).z};
  };
  for (uint32_t first = 0; first < table.size(); first += kWidth) {
    const auto wide = compute.operator()<WideFloat>(Lanes<WideFloat>::lane_numbers() + first);
    for (uint32_t i = 0; i < kWidth; ++i) {
      const auto scalar = compute.operator()<float>(first + i);
      for (size_t j = 0; j < scalar.size(); ++j) ASSERT_NEAR(lane(wide[j], i), scalar[j], 1e-6) << j;
    }
  }
}

TEST(Wide, VisitorsSeeEachActiveLaneOnce) {
  const WideUint numbers = Lanes<WideFloat>::lane_numbers();
  const WideMask active = numbers != 0u;
  std::vector<std::pair<uint32_t, uint32_t>> groups;
  for_each_distinct(numbers & 1u, active,
                    [&](uint32_t id, WideMask lanes) { groups.emplace_back(id, lane_bits(lanes)); });
  const uint32_t bits = (1u << kWidth) - 2;
  EXPECT_EQ(groups, (decltype(groups){{1, bits & 0xaaaa}, {0, bits & 0x5555}}));
  uint32_t visited = 0;
  for_each_lane(active, [&](uint32_t i) { visited += 1u << i; });
  EXPECT_EQ(visited, bits);
}

}  // namespace
}  // namespace lambent
