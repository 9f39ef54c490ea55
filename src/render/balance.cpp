#include "render/balance.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

namespace lambent {
namespace {

using Members = std::vector<size_t>;
using Values = std::vector<double>;  // One channel of each pass.

// Sets take turns. Members that an earlier set has settled stay, and the others share what is left.
struct Turn {
  Members settled, free;
};

double sum_of(const Values& values, const Members& members) {
  double sum = 0;
  for (const size_t member : members) sum += values[member];
  return sum;
}

std::vector<Turn> turns_of(std::vector<Members> sets, size_t passes) {
  std::vector<int> uses(passes);
  for (const Members& set : sets) {
    for (const size_t member : set) ++uses[member];
  }
  // A set with few members of its own has the least room to adjust.
  std::ranges::stable_sort(sets, {}, [&](const Members& set) {
    return std::ranges::count_if(set, [&](size_t member) { return uses[member] == 1; });
  });
  std::vector<Turn> turns;
  std::vector<bool> settled(passes);
  for (const Members& set : sets) {
    Turn& turn = turns.emplace_back();
    for (const size_t member : set) (settled[member] ? turn.settled : turn.free).push_back(member);
    for (const size_t member : set) settled[member] = true;
  }
  return turns;
}

// False if some set is left too much or too little.
bool fit(Values& values, const std::vector<Turn>& turns, double total) {
  constexpr double kTolerance = 1e-5;
  bool fits = true;
  for (const Turn& turn : turns) {
    const double left = total - sum_of(values, turn.settled);
    const double sum = sum_of(values, turn.free);
    const double scale = sum > 0 ? std::max(left, 0.) / sum : 0;
    for (const size_t member : turn.free) values[member] *= scale;
    fits = fits && std::abs(left - sum * scale) <= kTolerance * total;
  }
  return fits;
}

double usable(float value) { return value > 0 && std::isfinite(value) ? value : 0; }

// The share of the whole frame's light that each pass had.
Values frame_shares(std::span<const FilteredPass> passes, const Members& any_set, size_t channel) {
  Values shares(passes.size());
  tbb::parallel_for(size_t{0}, passes.size(), [&](size_t pass) {
    const std::vector<float>& values = passes[pass].before->values;
    double sum = 0;
    for (size_t i = channel; i < values.size(); i += 3) sum += usable(values[i]);
    shares[pass] = sum;
  });
  const double total = sum_of(shares, any_set);
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

}  // namespace

void balance_sets(const Image& beauty, std::span<const FilteredPass> passes, std::vector<Members> sets) {
  if (sets.empty()) return;
  const std::array shares{frame_shares(passes, sets[0], 0), frame_shares(passes, sets[0], 1),
                          frame_shares(passes, sets[0], 2)};
  const std::vector<Turn> turns = turns_of(std::move(sets), passes.size());
  Members members;
  for (const Turn& turn : turns) members.insert(members.end(), turn.free.begin(), turn.free.end());

  tbb::parallel_for(size_t{0}, size_t{beauty.height}, [&](size_t y) {
    Values values(passes.size());
    for (size_t i = 3 * y * beauty.width; i < 3 * (y + 1) * beauty.width; ++i) {
      const Vec4f& pixel = beauty.pixels[i / 3];
      const double total = usable(std::array{pixel.x, pixel.y, pixel.z}[i % 3]);
      const auto fit_from = [&](const auto& value_of) {
        // A trace of the frame's shares decides where every free member is 0.
        constexpr double kTrace = 1e-7;
        for (const size_t m : members)
          values[m] = usable(value_of(passes[m])) + kTrace * total * shares[i % 3][m];
        return fit(values, turns, total);
      };
      // Sets that overlap can contradict each other once filtered. Their proportions from before cannot.
      if (!fit_from([&](const FilteredPass& pass) { return pass.after->values[i]; })) {
        fit_from([&](const FilteredPass& pass) { return pass.before->values[i]; });
      }
      for (const size_t m : members) passes[m].after->values[i] = static_cast<float>(values[m]);
    }
  });
}

}  // namespace lambent
