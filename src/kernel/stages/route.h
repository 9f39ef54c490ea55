#pragma once

#include "kernel/path.h"

namespace lambent::kernel {

// The queue in which a traced path waits for `shade`, or kEscapeQueue for `escape`, or kNone if it
// has nothing left to do. All the materials of a queue have one form.
template <class F>
LM_INLINE Uint<F> route(const SceneView& scene, const Path<F>& path, const Hit<F>& hit,
                        const Mask<F>& active) {
  const Mask<F> missed = hit.object == uint32_t{kNone};
  const Uint<F> nowhere = uint32_t{kNone};
  Uint<F> queue =
      select(active && missed && Mask<F>(scene.has_backdrop), Uint<F>(uint32_t{kEscapeQueue}), nowhere);
  const Mask<F> met = active && !missed;
  if (any(met)) {
    const Finish<F> finish = fetch<F>(scene.finishes, select(met, hit.object, 0u));
    const Mask<F> spent = path.depth >= scene.max_depth && finish.first_light == nowhere &&
                          Mask<F>(!scene.has_sheer_objects && !scene.has_holes);
    queue = select(met && !spent, finish.queue, queue);
  }
  return queue;
}

}  // namespace lambent::kernel
