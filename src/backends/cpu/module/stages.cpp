// Compiled once per instruction set. It must have no static initialiser: that would run on any CPU.

#include "backends/cpu/module/wavefront.h"

#ifdef LM_ONE_LANE
using Wavefront = lambent::cpu::Wavefront<float>;
#else
using Wavefront = lambent::cpu::Wavefront<lambent::WideFloat>;
#endif

extern "C" constinit const lambent::cpu::StageTable LM_STAGE_TABLE{
    Wavefront::kWidth,
    []() -> void* { return new Wavefront; },
    [](void* wavefront) { delete static_cast<Wavefront*>(wavefront); },
    [](void* wavefront, const auto& scene, const auto& hierarchy, const auto& tile, const auto& film) {
      return static_cast<Wavefront*>(wavefront)->trace(scene, hierarchy, tile, film);
    },
};
