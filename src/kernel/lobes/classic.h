#pragma once

// The highlights of Phong, Blinn and Torrance and Sparrow, which are powers of a cosine, in the terms of
// kernel/lobes/lobe.h. Each one's constant factor is in its weight.

#include "kernel/lobes/fresnel.h"
#include "kernel/types/material.h"
#include "math/frame.h"
#include "math/warp.h"

namespace lambent::kernel {

// For `x` from 0 to 1.
template <class F>
LM_KERNEL F power(F x, F exponent) {
  const F logarithm = exponent * log(clamp(x, kTiny, 1.f));
  return select(logarithm > -60.f, exp(max(logarithm, -60.f)), 0.f);
}

template <class F>
struct Highlight {
  F value;  // With the cosine; without the weight and the Fresnel term.
  F density;
};

// `half` is the unit vector between `out` and `in`.
template <class F>
LM_KERNEL Highlight<F> evaluate_highlight(const LobeForm& form, F exponent, const Vec3<F>& out,
                                          const Vec3<F>& in, const Vec3<F>& half) {
  if (form.kind == LobeKind::kUnderFacets) return {in.z * kInvPi, in.z * kInvPi};
  const bool phong = form.kind == LobeKind::kPhong;
  const F cosine = phong ? in.z * out.z - in.x * out.x - in.y * out.y : half.z;
  const F peak = select(cosine > 0.f, power(cosine, exponent), 0.f);
  const F facing = max(dot(out, half), 1e-7f);
  const F density = peak * (exponent + 1.f) * (0.5f * kInvPi);
  if (form.kind == LobeKind::kTorranceSparrow) {
    const F unmasked = clamp(2.f * half.z * min(out.z, in.z) / facing, 0.f, 1.f);
    return {ratio_or_zero(0.25f * peak * unmasked, out.z), density / (4.f * facing)};
  }
  return {form.without_cosine ? peak : peak * in.z, phong ? density : density / (4.f * facing)};
}

template <class F>
LM_KERNEL Vec3<F> sample_highlight(const LobeForm& form, F exponent, const Vec3<F>& out, const Vec2<F>& u) {
  if (form.kind == LobeKind::kUnderFacets) return sample_cosine(u);
  const Vec3<F> near_axis = sample_cap<F>({1.f - power<F>(1.f - u.x, 1.f / (exponent + 1.f)), u.y}, 1.f);
  if (form.kind == LobeKind::kPhong) return frame_around<F>({-out.x, -out.y, out.z}).to_world(near_axis);
  return reflect(out, near_axis);
}

template <class F>
LM_KERNEL Vec3<F> blur(const Vec3<F>& direction, F width, const Vec2<F>& u) {
  return normalize(frame_around(direction).to_world({(u.x - 0.5f) * width, (u.y - 0.5f) * width, 1.f}));
}

}  // namespace lambent::kernel
