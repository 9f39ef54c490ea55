#pragma once

// The wide vocabulary must be declared before the templates that use it.
#ifndef LM_ONE_LANE
#include "math/wide.h"
#endif

#include "effects/patterns.h"
#include "effects/routines.h"

namespace lambent::effects {

#ifdef LM_ONE_LANE
using Float = float;
#else
using Float = WideFloat;
#endif
inline constexpr uint32_t kWidth = Lanes<Float>::kWidth;

LM_INLINE Float load(const float& first) {
  Float lanes;
  memcpy(static_cast<void*>(&lanes), &first, sizeof lanes);
  return lanes;
}
LM_INLINE void store(float& first, Float lanes) { memcpy(&first, &lanes, sizeof lanes); }

bool advance(Block& block, const Forces& forces);

}  // namespace lambent::effects
