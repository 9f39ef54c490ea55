#pragma once

// Movement while the shutter is open. Evenly spaced steps cut that time into spans, over each of which all
// points go straight.

#include "math/transform.h"

namespace lambent {

// A time between two steps.
template <class F>
struct Instant {
  Uint<F> before, after;
  F share;
};

// With no span, there is just one step.
template <class F>
LM_INLINE Instant<F> instant_in(Uint<F> spans, F time) {
  const F position = clamp(time, 0.f, 1.f) * to_float(spans);
  const Uint<F> before = to_uint(position);
  return {before, min(before + 1u, spans), position - to_float(before)};
}

// `poses` has the steps from `first` on.
template <class F>
LM_INLINE Affine<F> pose_at(const Affine<float>* poses, Uint<F> first, Uint<F> spans, F time) {
  const Instant<F> now = instant_in<F>(spans, time);
  return blend(fetch<F>(poses, first + now.before), fetch<F>(poses, first + now.after), now.share);
}

// Takes a ray into the space of something that moves. Distances along it stay the same.
template <class F>
LM_INLINE void enter_pose(const Affine<F>& pose, Vec3<F>& origin, Vec3<F>& direction) {
  const Affine<F> to_local = inverse(pose);
  origin = to_local.vector(origin - pose.origin);
  direction = to_local.vector(direction);
}

}  // namespace lambent
