#pragma once

#include "math/vector.h"

namespace lambent {

// (cos, sin) of `turns` x 2 pi, within 2e-7: Taylor series on the quarter turn around the nearest
// half turn. Needing no general range reduction makes it several times faster than sincos.
template <class F>
LM_INLINE Vec2<F> unit_circle(F turns) {
  const F halves = floor(turns * 2.f + 0.5f);
  const F x = (turns - halves * 0.5f) * (2 * kPi);
  const F x2 = x * x;
  const F sign = 1.f - 2.f * (halves - 2.f * floor(halves * 0.5f));
  const F cosine =
      polynomial(x2, 1.f, -1 / 2.f, 1 / 24.f, -1 / 720.f, 1 / 40320.f, -1 / 3628800.f, 1 / 479001600.f);
  const F sine = x * polynomial(x2, 1.f, -1 / 6.f, 1 / 120.f, -1 / 5040.f, 1 / 362880.f, -1 / 39916800.f);
  return {cosine * sign, sine * sign};
}

template <class F>
LM_INLINE F safe_acos(F x) {
  return acos(clamp(x, -1.f, 1.f));
}

// erfc(x) exp(x^2) for x >= 0, such that erfc is within 6e-7 after rounding (Abramowitz and Stegun, 7.1.26).
template <class F>
LM_INLINE F scaled_erfc(F x) {
  return polynomial(1.f / (1.f + 0.3275911f * x), 0.f, 0.254829592f, -0.284496736f, 1.421413741f,
                    -1.453152027f, 1.061405429f);
}

// Giles 2010, "Approximating the erfinv function", in single precision.
template <class F>
LM_KERNEL F inverse_erf(F x) {
  x = clamp(x, -0.9999998f, 0.9999998f);
  const F w = -log((1.f - x) * (1.f + x));
  const F middle =
      polynomial(w - 2.5f, 1.50140941f, 0.246640727f, -0.00417768164f, -0.00125372503f, 0.00021858087f,
                 -4.39150654e-06f, -3.5233877e-06f, 3.43273939e-07f, 2.81022636e-08f);
  const F tail =
      polynomial(sqrt(w) - 3.f, 2.83297682f, 1.00167406f, 0.00943887047f, -0.0076224613f, 0.00573950773f,
                 -0.00367342844f, 0.00134934322f, 0.000100950558f, -0.000200214257f);
  return select(w < 5.f, middle, tail) * x;
}

}  // namespace lambent
