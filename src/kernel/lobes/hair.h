#pragma once

// Chiang et al. 2016, "A practical and controllable hair and fur model for production path tracing". A fibre
// lies along x. It has a lobe for each number of times that light crosses it: R, TT, TRT, and all the rest.
//
// A lobe's `color` is the absorption per radius, `alpha_u` the deviation along the fibre, `alpha_v` the scale
// of the logistic around it, `exponent` the tilt in turns, and `k.x` how many radii the view passes to the +y
// side of the axis.

#include "kernel/lobes/fresnel.h"
#include "kernel/types/material.h"
#include "math/sobol.h"
#include "math/warp.h"

namespace lambent::kernel {

inline constexpr uint8_t kLastHairOrder = 3;

// From the inputs of scene/material.h's Hair to the numbers of its lobes. All three pigments add up.
template <class F>
struct Hair {
  Rgb<F> absorption;
  F deviation, spread, tilt, eta;

  // `inputs` gives the next number() or color().
  template <class Inputs>
  LM_INLINE explicit Hair(Inputs& inputs) {
    // Narrower lobes are lost to rounding.
    const F along = clamp(inputs.number(), 0.01f, 1.f);
    const F around = clamp(inputs.number(), 0.01f, 1.f);
    deviation = along * (0.726f + 0.812f * along) + 3.7f * exp(20.f * log(along));
    spread = 0.626657069f * (around * (0.265f + 1.194f * around) + 5.372f * exp(22.f * log(around)));
    tilt = inputs.number() * (1 / 360.f);
    eta = inputs.number();

    // d'Eon et al. 2011, "An energy-conserving hair reflectance model".
    absorption = Rgb<F>{0.419f, 0.697f, 1.37f} * inputs.number();
    absorption += Rgb<F>{0.187f, 0.4f, 1.05f} * inputs.number();
    absorption = max(absorption + inputs.color(), all_three(F(0.f)));
    // Chiang's equation 9.
    const Rgb<F> color = inputs.color();
    const F steepness = polynomial(around, 5.969f, -0.215f, 2.532f, -10.73f, 5.574f, 0.245f);
    for (int c = 0; c < 3; ++c) absorption[c] += square(log(clamp(color[c], 1e-12f, 1.f)) / steepness);
  }

  // Returns what the lobe's weight is multiplied by.
  LM_INLINE Rgb<F> fill(const LobeForm& form, Lobe<F>& lobe) const {
    const uint8_t order = form.order;
    lobe.color = absorption;
    lobe.alpha_u = deviation * (order == 0 ? 1.f : order == 1 ? 0.5f : 2.f);
    lobe.alpha_v = spread;
    lobe.exponent = tilt * (order == 0 ? -2.f : order == 1 ? 1.f : order == 2 ? 4.f : 0.f);
    lobe.ior = eta;
    return all_three(F(1.f));
  }
};

// The middle of a lobe is a direction: x and y are the sine and cosine of its angle out of the fibre's cross
// section, and z is its azimuth from +y towards +z.
template <class F>
struct HairView {
  Rgb<F> albedo;
  Vec3<F> middle;
};

namespace hair_detail {

// I0(x) exp(-x) for x >= 0, within 2e-7 of it (Abramowitz and Stegun, 9.8.1 and 9.8.2).
template <class F>
LM_INLINE F scaled_bessel(F x) {
  const F small = polynomial(square(min(x, 3.75f) * (1 / 3.75f)), 1.f, 3.5156229f, 3.0899424f, 1.2067492f,
                             0.2659732f, 0.0360768f, 0.0045813f);
  const F far = max(x, 3.75f);
  const F large = polynomial(3.75f / far, 0.39894228f, 0.01328592f, 0.00225319f, -0.00157565f, 0.00916281f,
                             -0.02057706f, 0.02635537f, -0.01647633f, 0.00392377f);
  return select(x < 3.75f, small * exp(-x), large / sqrt(far));
}

// What a logistic distribution has beyond half a turn, on one side.
template <class F>
LM_INLINE F logistic_tail(F scale) {
  const F fall = exp(-kPi / scale);
  return fall / (1.f + fall);
}

template <class F>
LM_INLINE F azimuth_of(const Vec3<F>& w) {
  return select(abs(w.y) + abs(w.z) > 0.f, atan2(w.z, w.y), 0.f);
}

}  // namespace hair_detail

template <class F>
LM_CALL HairView<F> view_hair(const LobeForm& form, const Lobe<F>& lobe, const Vec3<F>& out) {
  const F sine = out.x, cosine = sqrt(max(out.y * out.y + out.z * out.z, 1e-12f));
  const F offset = lobe.k.x;
  // Bravais's index gives the refracted ray's offset in the cross section.
  const F along = max(1.f - square(sine / lobe.ior), 1e-6f);
  const F inner_offset = clamp(offset * cosine / (lobe.ior * sqrt(along)), -1.f, 1.f);
  const F chord = 2.f * sqrt((1.f - inner_offset * inner_offset) / along);
  const F reflected = min(fresnel_dielectric(cosine * safe_sqrt(1.f - offset * offset), lobe.ior), 0.9999f);

  HairView<F> view;
  for (int c = 0; c < 3; ++c) {
    const F passed = exp(-lobe.color[c] * chord), again = passed * reflected;
    const F through = square(1.f - reflected) * passed;
    view.albedo[c] = form.order == 0   ? reflected
                     : form.order == 1 ? through
                     : form.order == 2 ? through * again
                                       : through * again * again / (1.f - again);
  }
  const Vec2<F> tilt = unit_circle(lobe.exponent);
  const F turn =
      2.f * (safe_acos(offset) - 0.5f * kPi) + to_float(form.order) * 2.f * (kPi - acos(inner_offset));
  view.middle = {-(sine * tilt.x + cosine * tilt.y), abs(cosine * tilt.x - sine * tilt.y),
                 hair_detail::azimuth_of(out) + turn};
  return view;
}

// A lobe's value is its albedo times this.
template <class F>
LM_CALL F hair_density(const LobeForm& form, const Lobe<F>& lobe, const Vec3<F>& middle, const Vec3<F>& in) {
  using namespace hair_detail;
  // d'Eon's M: a spherical Gaussian, summed over the azimuth.
  const F sharpness = 1.f / square(lobe.alpha_u), cosine = sqrt(in.y * in.y + in.z * in.z);
  const F gap = 0.5f * (square(in.x - middle.x) + square(cosine - middle.y));
  const F along = scaled_bessel(cosine * middle.y * sharpness) * exp(-gap * sharpness) * sharpness /
                  (1.f - exp(-2.f * sharpness));
  if (form.order == kLastHairOrder) return along * (0.5f * kInvPi);

  const F turns = (azimuth_of(in) - middle.z) * (0.5f * kInvPi), scale = lobe.alpha_v;
  const F fall = exp(abs(turns - floor(turns + 0.5f)) * (-2 * kPi) / scale);
  return along * fall / (scale * square(1.f + fall) * (1.f - 2.f * logistic_tail(scale)));
}

// It needs three numbers. The third is made of the low bits of the others, so it is not stratified.
template <class F>
LM_CALL Vec3<F> sample_hair(const LobeForm& form, const Lobe<F>& lobe, const Vec3<F>& middle,
                            const Vec2<F>& u) {
  const F third = to_float(hash(bits_of(u.x) ^ hash(bits_of(u.y))) >> 8) * 0x1p-24f;
  const F variance = square(lobe.alpha_u);
  const F drop = min(-variance * log(mix(F(1.f), exp(-2.f / variance), u.x)), 2.f);
  const Vec3<F> near = sample_cap<F>({1.f, third}, drop);
  const F sine = clamp(near.z * middle.x + near.x * middle.y, -1.f, 1.f);

  F turns = u.y;
  if (form.order != kLastHairOrder) {
    const F tail = hair_detail::logistic_tail(lobe.alpha_v);
    const F share = clamp(mix(tail, 1.f - tail, u.y), kEpsilon, kBelowOne);
    turns = (middle.z + lobe.alpha_v * log(share / (1.f - share))) * (0.5f * kInvPi);
  }
  const Vec2<F> around = unit_circle(turns) * safe_sqrt(1.f - sine * sine);
  return {sine, around.x, around.y};
}

}  // namespace lambent::kernel
