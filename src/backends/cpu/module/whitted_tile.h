#pragma once

#include "backends/cpu/module/start_tile.h"
#include "backends/cpu/module/tracer.h"
#include "kernel/stages/whitted.h"

namespace lambent::cpu {

template <class F>
uint64_t whitted_tile(const kernel::SceneView& scene, const rays::HierarchyView& hierarchy, const Tile& tile,
                      const kernel::SampleSums& film) {
  CoherentTracer<F> tracer{hierarchy};
  kernel::NoObserver observer;
  kernel::WhittedWalk<F, CoherentTracer<F>> whitted(scene, film, tracer, observer);
  for (uint32_t slot = 0; slot < tile.pixel_count * tile.sample_count; slot += Lanes<F>::kWidth) {
    Mask<F> active;
    const kernel::Path<F> path = start_samples<F>(scene, tile, film, slot, active);
    whitted.walk(path, active);
  }
  return tracer.count;
}

}  // namespace lambent::cpu
