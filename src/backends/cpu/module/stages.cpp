// Compiled once per instruction set. It must have no static initialiser: that would run on any CPU.

// The wide vocabulary must be declared before the templates that use it.
#ifndef LM_ONE_LANE
#include "math/wide.h"
#endif

#include "backends/cpu/module/photon_wavefront.h"
#include "backends/cpu/module/probe_tile.h"
#include "backends/cpu/module/wavefront.h"
#include "backends/cpu/module/whitted_tile.h"

#ifdef LM_ONE_LANE
using Float = float;
#else
using Float = lambent::WideFloat;
#endif
using Wavefront = lambent::cpu::Wavefront<Float>;

extern "C" constinit const lambent::cpu::StageTable LM_STAGE_TABLE{
    Wavefront::kWidth,
    []() -> void* { return new Wavefront; },
    [](void* wavefront) { delete static_cast<Wavefront*>(wavefront); },
    [](void* wavefront, const auto& scene, const auto& hierarchy, const auto& tile, const auto& film) {
      if (scene.is_whitted) return lambent::cpu::whitted_tile<Float>(scene, hierarchy, tile, film);
      return static_cast<Wavefront*>(wavefront)->trace(scene, hierarchy, tile, film);
    },
    [](void* wavefront, const auto& scene, const auto& hierarchy, const auto& tile, const auto& film) {
      return static_cast<Wavefront*>(wavefront)->reuse_paths(scene, hierarchy, tile, film);
    },
    lambent::cpu::probe_tile<Float>,
    lambent::cpu::kPhotonStages<Float>,
};
