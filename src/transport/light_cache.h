#pragma once

#include <vector>

#include "kernel/types/light_tally.h"
#include "math/vector.h"

namespace lambent::transport {

// Of a bin, over the iterations so far. The earlier ones count for less.
struct LightEvidence {
  float tries, mass;
  float squares;  // Of what they would have brought without learning.
};

// What light samples have learned; see transport/light_tutor.h. It is empty until the first iteration.
struct LightCache {
  std::vector<uint32_t> slots;
  std::vector<Vec4f> leanings;
  // These three are empty once learning is over.
  std::vector<LightEvidence> evidence;
  std::vector<kernel::LightTally> tallies;
  std::vector<kernel::SlotClaim> claims;
  uint32_t lessons = 0;
};

}  // namespace lambent::transport
