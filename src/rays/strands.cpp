#include "rays/strands.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "math/sobol.h"
#include "rays/draft.h"
#include "rays/pieces.h"

namespace lambent::rays {
namespace {

using Corners = std::array<Vec3f, 3>;

// A step's triangles lie within this share of its length from its first one's longest side.
constexpr float kThickest = 1 / 6.f;

float squared_gap(const Capsule& capsule, const Vec3f& point) {
  const Vec3f axis = capsule.to - capsule.from, offset = point - capsule.from;
  return length_squared(offset - axis * clamp(dot(offset, axis) / length_squared(axis), 0.f, 1.f));
}

Capsule room_around(const Corners& corners) {
  const auto side = [&](int i) { return length_squared(corners[(i + 1) % 3] - corners[i]); };
  const int longest = std::ranges::max({0, 1, 2}, {}, side);
  return {corners[longest], corners[(longest + 1) % 3], std::sqrt(side(longest)) * kThickest};
}

bool holds(const Capsule& capsule, const Corners& corners) {
  return std::ranges::all_of(
      corners, [&](const Vec3f& corner) { return squared_gap(capsule, corner) <= square(capsule.radius); });
}

// The steps of some consecutive triangles. Their boxes count leaves from 0.
struct Stretch : Steps {
  std::vector<uint32_t> leaf_starts;  // And the end of the last.
};

Stretch find_steps(const NamedTriangles& triangles, uint32_t first, uint32_t end) {
  Stretch stretch{{}, {first}};
  std::array<Corners, kBreadth> step;
  while (first < end) {
    step[0] = triangles.corners(first);
    const Capsule room = room_around(step[0]);
    Span whole = span_of(step[0]);
    uint32_t count = 1;
    for (; count < min(kBreadth, end - first); ++count) {
      step[count] = triangles.corners(first + count);
      if (!holds(room, step[count])) break;
      whole.grow(span_of(step[count]));
    }
    if (first + count - stretch.leaf_starts.back() > kBreadth) stretch.leaf_starts.push_back(first);
    stretch.capsules.push_back(capsule_around(std::span(step).first(count)));
    stretch.lanes.push_back(
        {static_cast<uint8_t>(first - stretch.leaf_starts.back()), static_cast<uint8_t>(count)});
    stretch.boxes.push_back({whole.bounds(), static_cast<uint32_t>(stretch.leaf_starts.size() - 1)});
    first += count;
  }
  stretch.leaf_starts.push_back(end);
  return stretch;
}

}  // namespace

// Its ends are the means of the corners in each half of the first triangle's room.
Capsule capsule_around(std::span<const Corners> triangles) {
  const Capsule room = room_around(triangles[0]);
  const Vec3f axis = room.to - room.from;
  std::array<Vec3f, 2> sums{};
  std::array<float, 2> counts{};
  for (const Corners& corners : triangles) {
    for (const Vec3f& corner : corners) {
      const size_t half = 2 * dot(corner - room.from, axis) > length_squared(axis) ? 1 : 0;
      sums[half] += corner - room.from;
      ++counts[half];
    }
  }
  Capsule fitted{room.from + sums[0] / counts[0], room.from + sums[1] / counts[1], 0};
  float widest = 0;
  for (const Corners& corners : triangles) {
    for (const Vec3f& corner : corners) widest = max(widest, squared_gap(fitted, corner));
  }
  fitted.radius = std::sqrt(widest) + (length(axis) + length(fitted.to - fitted.from)) * 0x1p-20f;
  // Squares overflow near a stray vertex, whose neighbours must still be met.
  return fitted.radius < 1e11f ? fitted : Capsule{{}, {}, 1e18f};
}

bool is_of_strands(const MeshBuffers& mesh) {
  constexpr size_t kFewestTriangles = 8192, kProbes = 64, kMostOthers = kProbes / 8;
  if (mesh.triangle_count < kFewestTriangles) return false;
  size_t others = 0;
  for (uint32_t probe = 0; probe < kProbes && others <= kMostOthers; ++probe) {
    // Evenly spaced ones could all fall on the poles of a sphere.
    const size_t i = 1 + hash(probe + 1) % (mesh.triangle_count - 2);
    const Corners own = mesh.corners(i);
    const Capsule room = room_around(own);
    const bool is_along = holds(room, mesh.corners(i - 1)) || holds(room, mesh.corners(i + 1));
    others += has_area(own) && holds(room, own) && is_along ? 0 : 1;
  }
  return others <= kMostOthers;
}

Steps add_steps(const NamedTriangles& triangles, BroadTree& tree) {
  constexpr uint32_t kStretch = 3 * 4096;  // Whole steps of the usual tubes.
  const auto count = static_cast<uint32_t>(triangles.tags.size());
  std::vector<Stretch> stretches((count + kStretch - 1) / kStretch);
  tbb::parallel_for(0u, static_cast<uint32_t>(stretches.size()), [&](uint32_t i) {
    stretches[i] = find_steps(triangles, i * kStretch, min((i + 1) * kStretch, count));
  });
  Steps all;
  std::vector first_leaves{static_cast<uint32_t>(tree.leaves.size())};
  for (const Stretch& stretch : stretches) {
    all.capsules.insert(all.capsules.end(), stretch.capsules.begin(), stretch.capsules.end());
    all.lanes.insert(all.lanes.end(), stretch.lanes.begin(), stretch.lanes.end());
    for (const SourceBox& box : stretch.boxes)
      all.boxes.push_back({box.bounds, kBroadLeafBit | (first_leaves.back() + box.child)});
    first_leaves.push_back(first_leaves.back() + static_cast<uint32_t>(stretch.leaf_starts.size()) - 1);
  }
  add_rows(tree.leaves, first_leaves.back() - first_leaves.front());
  tbb::parallel_for(size_t{0}, stretches.size(), [&](size_t i) {
    const std::vector<uint32_t>& starts = stretches[i].leaf_starts;
    for (size_t leaf = 0; leaf + 1 < starts.size(); ++leaf) {
      for (uint32_t item = starts[leaf]; item < starts[leaf + 1]; ++item)
        triangles.write(item, tree.leaves[first_leaves[i] + leaf], item - starts[leaf]);
    }
  });
  return all;
}

}  // namespace lambent::rays
