#pragma once

#include <vector>

#include "gather/hemisphere.h"

namespace lambent::gathering {

// Cache points in the order of their making, as plain data.
struct PointSet {
  std::vector<Site> sites;  // From which a point can be gathered again.
  std::vector<Vec4f> balls;
  std::vector<CachePoint> points;
  std::vector<float> shares;  // See kernel::CacheView.

  uint32_t size() const { return static_cast<uint32_t>(sites.size()); }
  // Leaves `shares` alone.
  void resize(size_t count);
};

// The search tree over the first points of a set.
class PointTree {
 public:
  // Leaves have this many centres or more on average, and list at most kMostMembers points: the nearest.
  static constexpr uint32_t kLeafSize = 4, kMostMembers = 256;
  // The most that the tree takes for each point while it is built.
  static constexpr size_t kBytesPerPoint = (2 * kMostMembers / kLeafSize + 8) * sizeof(uint32_t);

  PointTree() = default;
  // See kernel::CacheView for `enough`.
  PointTree(const PointSet& set, uint32_t count, float enough = kHuge);

  // The set may have grown since.
  kernel::CacheView view(const PointSet& set) const;

 private:
  uint32_t count_ = 0, levels_ = 0;
  float enough_ = kHuge;
  std::vector<uint32_t> splits_, leaf_starts_, members_;
};

}  // namespace lambent::gathering
