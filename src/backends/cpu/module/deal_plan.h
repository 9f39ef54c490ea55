#pragma once

// Whether dealing out light (kernel/reuse.h) is worth its rays in a patch, and how many hauls to deal.

#include <array>
#include <cmath>
#include <span>

#include "math/vector.h"

namespace lambent::cpu {

// A sample's light: what it must keep, and the direct and the indirect light that it could deal out.
struct SampleParts {
  Color kept;
  std::array<Color, 2> offered;
  std::array<float, 2> hauls;  // How many there are of each.
};

// For direct light and for indirect.
struct DealPlan {
  std::array<float, 2> deals{};  // To a group; with none, its finders keep the light.
  std::array<float, 2> means{};  // Of the samples' light.
  float gain = 1;                // In noise x cost, over keeping all.
};

struct Circumstances {
  float members;      // Of a group.
  float samples;      // Of a pixel, so far.
  float rays;         // Of a sample.
  float other_noise;  // A variance that stands for the rest of the image, which waits while a patch is dealt.
  float dark_level;
};

// What the samples of some pixels show of their noise.
class Evidence {
 public:
  // At least two of one pixel, in order. The difference between their halves is the noise that stratification
  // leaves, as their variance is not.
  void add_pixel(std::span<const SampleParts> samples) {
    const size_t half = samples.size() / 2;
    std::array<std::array<Color, 3>, 2> sums{};
    std::array<Color, 3> squares{};
    for (size_t side = 0; side < 2; ++side) {
      for (const SampleParts& sample : samples.subspan(side * half, half)) {
        const std::array<Color, 3> parts{sample.offered[0], sample.offered[1],
                                         sample.kept + sample.offered[0] + sample.offered[1]};
        for (size_t i = 0; i < 3; ++i) {
          sums[side][i] += parts[i];
          squares[i] += parts[i] * parts[i];
        }
        for (size_t i = 0; i < 2; ++i) hauls_[i] += sample.hauls[i];
      }
    }
    const float count = to_float(static_cast<uint32_t>(2 * half));
    for (size_t i = 0; i < 3; ++i) {
      const Color sum = sums[0][i] + sums[1][i];
      sums_[i] += sum;
      spreads_[i] += (squares[i] * count - sum * sum) * (1 / (count - 1));
    }
    for (size_t dealt = 0; dealt < 4; ++dealt) {
      Color gap = sums[0][kAll] - sums[1][kAll];
      for (size_t i = 0; i < 2; ++i) gap = (dealt >> i & 1) != 0 ? gap - sums[0][i] + sums[1][i] : gap;
      gaps_[dealt] += gap * gap;
    }
    count_ += count;
    ++pixels_;
  }

  // The plan with the least noise x cost.
  DealPlan best_plan(const Circumstances& given) const {
    constexpr float kFewestSamples = 6;
    const float members = given.members;
    if (count_ < kFewestSamples || members < 2) return {};
    const Color mean = sums_[kAll] / count_;
    const Color scale = all_three(1 / count_) / (mean * mean + all_three(square(given.dark_level)));
    // Stratification goes on gaining as it has within a half.
    const float half = count_ / (2 * pixels_);
    const float gain = max(dot(spreads_[kAll], scale) / max(dot(gaps_[0], scale), kTiny), 1.f);
    const float slope = min(std::log(gain) / std::log(max(half, 4.f)), 0.5f);
    const float later = std::pow(min(half / given.samples, 1.f), slope);

    // In samples, for each member. A deal shades a surface, and then sends a packet for each sixteen members.
    // Each of those steps takes as long as some six ordinary rays.
    const float deal_cost = 6 * (1 + std::ceil(members / 16)) / (given.rays * members);
    // A smaller gain in single pixels would be a loss in the coarser noise, which dealing leaves as it is.
    constexpr float kLeastGain = 1.5f;
    // Fitted to interiors: how uneven the members' shares are, and how unlike two hauls of which one stands
    // for the other.
    constexpr float kUnevenness = 2.5f, kMismatch = 0.35f;
    constexpr std::array<float, 7> kChoices{0, 2, 4, 8, 16, 24, 32};
    std::array<std::array<Vec2f, kChoices.size()>, 2> prices{};  // The noise of what is dealt, and the cost.
    DealPlan plan;
    for (size_t i = 0; i < 2; ++i) {
      plan.means[i] = average(sums_[i]) / count_;
      const float hauls = max(hauls_[i] / count_ * members, 1.f);
      const float shared = kUnevenness * dot(spreads_[i], scale) / members;
      const float mismatch = kMismatch * dot(sums_[i] * sums_[i], scale) / count_;
      for (size_t choice = 1; choice < kChoices.size(); ++choice) {
        const float deals = min(kChoices[choice], hauls);
        prices[i][choice] = {shared + mismatch * (1 / deals - 1 / hauls), deals * deal_cost};
      }
    }
    float least = kHuge, plain = 0;
    for (size_t direct = 0; direct < kChoices.size(); ++direct) {
      for (size_t indirect = 0; indirect < kChoices.size(); ++indirect) {
        const Vec2f price = prices[0][direct] + prices[1][indirect];
        const float kept = later * dot(gaps_[(direct > 0 ? 1 : 0) + (indirect > 0 ? 2 : 0)], scale);
        const float product = (kept + price.x + given.other_noise) * (1 + price.y);
        if (direct + indirect == 0) plain = product;
        if (product >= least) continue;
        least = product;
        plan.deals = {kChoices[direct], kChoices[indirect]};
      }
    }
    plan.gain = plain / least;
    return plan.gain >= kLeastGain ? plan : DealPlan{};
  }

 private:
  static constexpr size_t kAll = 2;

  std::array<Color, 3> sums_{}, spreads_{};  // Of the two offers, and of all the light.
  std::array<Color, 4> gaps_{};              // Of what is kept, by a bit for each offer that is dealt out.
  std::array<float, 2> hauls_{};
  float count_ = 0, pixels_ = 0;
};

}  // namespace lambent::cpu
