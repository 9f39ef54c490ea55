#pragma once

#include <span>

#include "math/vector.h"
#include "scene/indirect.h"

namespace lambent::gathering {

// Fills `points` with a pattern on the unit square. Unless it is unscrambled, each seed gives another.
void fill_pattern(GatherSequence sequence, GatherScrambling scrambling, uint32_t seed,
                  std::span<Vec2f> points);

}  // namespace lambent::gathering
