#pragma once

#include "kernel/types/guide.h"
#include "kernel/types/light_tally.h"

namespace lambent::kernel {

// The first choice is among *sources*: the light tree, two distant lights, and all the other distant lights.
inline constexpr uint32_t kLightSources = 4;

// A cell finds its row in the slot that the low half of its hash names. An entry has the high half of the
// hash, and the row.
inline constexpr uint32_t kLightSlots = 1 << 16;

// A row has a bin for each source, then for each region of the map, then for each node at `tree_turns` in the
// light tree. It has half as many *leanings*: a factor on each source's chance, one that is spare, and then
// what Steering reads for the map and for the tree.
struct LightRowLayout {
  uint32_t map = kNone;  // The distant light whose directions are learned.
  uint32_t map_turns = 0, tree_turns = 0;

  LM_INLINE uint32_t first_tree_bin() const { return kLightSources + (map_turns > 0 ? 1u << map_turns : 0); }
  LM_INLINE uint32_t bins() const { return first_tree_bin() + (tree_turns > 0 ? 1u << tree_turns : 0); }
};

// What has been learned, frozen for an iteration; see kernel/lights/cache.h.
struct LightCacheView {
  LightRowLayout layout;
  GuideView cells;  // The finest. Each level has cells twice as large as the one before.
  uint32_t level_count;
  const uint32_t* slots;
  const Vec4f* leanings;
  // These are null once learning is over.
  LightTally* tallies;
  SlotClaim* claims;
  float tuition;  // The share of light samples that are tallied.
};

}  // namespace lambent::kernel
