#include "gather/point_set.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace lambent::gathering {
namespace {

// Splits near the median of the centres, so the tree's size follows their number and never the scene's
// extent.
class TreeBuilder {
 public:
  TreeBuilder(const PointSet& set, uint32_t count, std::span<uint32_t> splits, bool nearest_first)
      : leaves(splits.size()),
        balls_(set.balls),
        splits_(splits),
        extents_(count),
        nearest_first_(nearest_first) {
    // The sine of half the widest angle between normals, and the slope that is allowed beyond it.
    const float thickness = sqrt((1 - kernel::kCacheAgreement) / 2) + kernel::kCacheSlope;
    for (uint32_t i = 0; i < count; ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        extents_[i][axis] =
            min(safe_sqrt(1 - square(set.points[i].normal[axis])) + thickness, 1.f) / balls_[i].w;
      }
    }
  }

  void build(uint32_t node, const Bounds& cell, std::span<uint32_t> centres, std::vector<uint32_t> members) {
    if (node >= splits_.size()) return keep_leaf(node - splits_.size(), cell, centres, std::move(members));
    splits_[node] = choose_split(centres);
    const int axis = static_cast<int>(splits_[node] & 3);
    const auto is_below = [&](uint32_t i) { return balls_[i].xyz()[axis] < float_from_bits(splits_[node]); };
    const size_t half = centres.size() - std::ranges::partition(centres, is_below).size();

    std::array cells{cell, cell};
    cells[0].upper[axis] = cells[1].lower[axis] = float_from_bits(splits_[node]);
    std::array<std::vector<uint32_t>, 2> sides;
    for (size_t side = 0; side < 2; ++side) {
      sides[side].reserve(members.size());
      std::ranges::copy_if(members, std::back_inserter(sides[side]),
                           [&](uint32_t i) { return reaches(i, cells[side]); });
    }
    members = std::vector<uint32_t>();
    const auto lower = [&] { build(2 * node, cells[0], centres.first(half), std::move(sides[0])); };
    const auto upper = [&] { build(2 * node + 1, cells[1], centres.subspan(half), std::move(sides[1])); };
    if (centres.size() > 512) return tbb::parallel_invoke(lower, upper);
    lower();
    upper();
  }

  std::vector<std::vector<uint32_t>> leaves;

 private:
  // A median may lie in a wall, whose points no plane there can divide. So the split is just beside it, and
  // on the axis that is best both in length and in balance.
  uint32_t choose_split(std::span<uint32_t> centres) const {
    if (centres.empty()) return 0;
    Bounds spread;
    for (const uint32_t i : centres) spread.grow(balls_[i].xyz());
    const Vec3f size = spread.size();
    const float clearance = 1e-4f * max_component(size);
    uint32_t best = 0;
    float best_worth = -1;
    for (int axis = 0; axis < 3; ++axis) {
      if (size[axis] <= best_worth) continue;
      const auto coordinate = [&](uint32_t i) { return balls_[i].xyz()[axis]; };
      const auto median = centres.begin() + std::ssize(centres) / 2;
      std::ranges::nth_element(centres, median, {}, coordinate);
      for (const float split : {coordinate(*median) - clearance, coordinate(*median) + clearance}) {
        const auto below = std::ranges::count_if(centres, [&](uint32_t i) { return coordinate(i) < split; });
        const float balance =
            2 * to_float(std::min(below, std::ssize(centres) - below)) / to_float(centres.size());
        const float worth = size[axis] * square(square(square(balance)));
        if (worth <= best_worth) continue;
        best_worth = worth;
        best = (bits_of(split) & ~3u) | axis;
      }
    }
    return best;
  }

  Vec3f gap_to(uint32_t i, const Bounds& cell) const {
    const Vec3f centre = balls_[i].xyz();
    return max(max(cell.lower - centre, centre - cell.upper), Vec3f{0, 0, 0});
  }

  bool reaches(uint32_t i, const Bounds& cell) const {
    const Vec3f gap = gap_to(i, cell);
    return max_component(gap - extents_[i]) <= 0 && length_squared(gap * balls_[i].w) < 1;
  }

  void keep_leaf(size_t leaf, const Bounds& cell, std::span<const uint32_t> centres,
                 std::vector<uint32_t> members) {
    if (members.size() > PointTree::kMostMembers) {
      std::ranges::sort(members, {}, [&](uint32_t i) {
        return std::pair(length_squared(gap_to(i, cell) * balls_[i].w), i);
      });
      members.resize(PointTree::kMostMembers);
    }
    if (nearest_first_ && !centres.empty()) {
      Vec3f middle{};
      for (const uint32_t i : centres) middle += balls_[i].xyz() / to_float(centres.size());
      std::vector<uint64_t> keys(members.size());  // The distance, and below it the point.
      std::ranges::transform(members, keys.begin(), [&](uint32_t i) {
        return uint64_t{bits_of(length_squared(balls_[i].xyz() - middle))} << 32 | i;
      });
      std::ranges::sort(keys);
      std::ranges::transform(keys, members.begin(), [](uint64_t key) { return static_cast<uint32_t>(key); });
    }
    leaves[leaf].assign(members.begin(), members.end());
  }

  std::span<const Vec4f> balls_;
  std::span<uint32_t> splits_;
  std::vector<Vec3f> extents_;
  bool nearest_first_;
};

// Camera rays come in bundles, which read a list once for each leaf that they meet.
uint32_t leaf_size(float enough) { return (enough == kHuge ? 2 : 1) * PointTree::kLeafSize; }

}  // namespace

void PointSet::resize(size_t count) {
  // Growth by doubling would pass the limit on memory.
  const auto fit = [&](auto& table) {
    table.reserve(count);
    table.resize(count);
  };
  fit(sites);
  fit(balls);
  fit(points);
}

PointTree::PointTree(const PointSet& set, uint32_t count, float enough)
    : count_(count),
      levels_(std::bit_width(std::max(count / leaf_size(enough), 1u)) - 1),
      enough_(enough),
      splits_(size_t{1} << levels_) {
  std::vector<uint32_t> centres(count);
  std::iota(centres.begin(), centres.end(), 0);
  TreeBuilder builder(set, count, splits_, enough < kHuge);
  builder.build(1, {all_three(-kHuge), all_three(kHuge)}, centres, centres);
  leaf_starts_.push_back(0);
  for (const auto& leaf : builder.leaves) leaf_starts_.push_back(leaf_starts_.back() + leaf.size());
  members_.reserve(leaf_starts_.back() + 1);
  for (const auto& leaf : builder.leaves) members_.insert(members_.end(), leaf.begin(), leaf.end());
  members_.push_back(0);  // Idle lanes read one past their leaf.
}

kernel::CacheView PointTree::view(const PointSet& set) const {
  return {count_,          levels_,          enough_,           splits_.data(),   leaf_starts_.data(),
          members_.data(), set.balls.data(), set.points.data(), set.shares.data()};
}

}  // namespace lambent::gathering
