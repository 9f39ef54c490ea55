#pragma once

#include "math/vector.h"

namespace lambent::kernel {

inline constexpr uint32_t kGuideLevels = 4;
inline constexpr uint32_t kGuideSide = 1 << kGuideLevels;
inline constexpr uint32_t kGuideBins = kGuideSide * kGuideSide;

// A full quadtree is stored level by level, and each level row by row.
LM_INLINE constexpr uint32_t first_split_of(uint32_t level) { return ((1u << 2 * level) - 1) / 3; }
inline constexpr uint32_t kGuideSplits = first_split_of(kGuideLevels);

struct GuideMoments {
  uint64_t sum, squares;
};

// What has been learned, frozen for an iteration; see kernel/guide.h.
struct GuideView {
  Vec3f eye;
  float least_size, size_per_distance;  // Of a cell.
  uint32_t cell_count;  // A power of two; 0 if the scene is not guided. A spare cell follows them.
  const Vec4f* splits;  // Null until something has been learned.
  const float* densities;
};

}  // namespace lambent::kernel
