#include "effects/routines.h"

#include "base/diagnostics.h"

namespace lambent::effects {

const Routines& routines_for(const std::string& isa) {
#ifdef LM_HAS_AVX512
  if (isa == "avx512") return lambent_routines_avx512;
#endif
#ifdef LM_HAS_AVX2
  if (isa == "avx2") return lambent_routines_avx2;
#endif
#ifdef LM_HAS_BASELINE
  if (isa == "baseline") return lambent_routines_baseline;
#endif
#ifdef LM_HAS_SCALAR
  if (isa == "scalar") return lambent_routines_scalar;
#endif
  throw Error("this build has no instruction set '{}'; leave render.isa at auto", isa);
}

}  // namespace lambent::effects
