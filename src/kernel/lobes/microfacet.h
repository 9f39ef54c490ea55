#pragma once

#include "math/warp.h"

namespace lambent::kernel {

// A distribution of microfacet normals around +z, with Smith's masking. Formulas as in Heitz 2014,
// "Understanding the masking-shadowing function in microfacet-based BRDFs".
template <class F>
struct Microfacets {
  F alpha_u, alpha_v;
  bool beckmann;  // Else GGX.

  // D, per unit of solid angle and of macroscopic area.
  LM_INLINE F density(const Vec3<F>& m) const {
    const F across = square(m.x / alpha_u) + square(m.y / alpha_v);
    const F z2 = max(m.z * m.z, 1e-12f);
    const F scale = kPi * alpha_u * alpha_v;
    return beckmann ? exp(max(-across / z2, -80.f)) / (scale * z2 * z2) : 1.f / (scale * square(across + z2));
  }

  // G1: the share of the facets that face `w` which it also sees.
  LM_INLINE F unmasked(const Vec3<F>& w) const {
    const F across = square(w.x * alpha_u) + square(w.y * alpha_v);
    const F z = abs(w.z);
    if (!beckmann) return 2.f * z / (z + sqrt(across + z * z));
    const F a = clamp(z / sqrt(across), 1e-8f, 8.f);
    return 1.f / (1.f + 0.5f * exp(-a * a) * (kInvSqrtPi / a - scaled_erfc(a)));
  }

  // A normal that `out` sees, with density D G1 (out . m) / out.z.
  LM_KERNEL Vec3<F> sample_visible(const Vec3<F>& out, const Vec2<F>& u) const {
    const Vec3<F> w = normalize(Vec3<F>{out.x * alpha_u, out.y * alpha_v, out.z});
    // GGX: Dupuy and Benyoub 2023, "Sampling visible GGX normals with spherical caps".
    const Vec3<F> m = beckmann ? visible_beckmann(w, u) : sample_cap(u, 1.f + w.z) + w;
    return normalize(Vec3<F>{m.x * alpha_u, m.y * alpha_v, max(m.z, 1e-8f)});
  }

 private:
  static constexpr float kInvSqrtPi = 0.56418958f;

  // For alpha 1. Jakob 2014, "An improved visible normal sampling routine for the Beckmann
  // distribution": Newton's method on the distribution function of the slope, as a function of its erf.
  LM_KERNEL static Vec3<F> visible_beckmann(const Vec3<F>& w, const Vec2<F>& u) {
    const auto positive_erf = [](F x) -> F { return 1.f - scaled_erfc(x) * exp(-x * x); };
    const F sine = sqrt(w.x * w.x + w.y * w.y);
    const F tangent = sine / w.z;
    const F cotangent = min(w.z / sine, 8.f);
    const F top = positive_erf(cotangent);
    const F share = clamp(u.x, 1e-6f, 1 - 1e-6f);
    const F target = share * (1.f + top + kInvSqrtPi * tangent * exp(-cotangent * cotangent));
    F x = top - (top + 1.f) * positive_erf(sqrt(-log(share)));
    for (int step = 0; step < 3; ++step) {
      const F slope = inverse_erf(x);
      const F excess = 1.f + x + kInvSqrtPi * tangent * exp(-slope * slope) - target;
      x = clamp(x - excess / max(1.f - slope * tangent, 1e-4f), -1.f, top);
    }
    const F along = inverse_erf(x);
    const F aside = inverse_erf(2.f * u.y - 1.f);
    const F cos_phi = select(sine > 1e-8f, w.x / sine, 1.f);
    const F sin_phi = select(sine > 1e-8f, w.y / sine, 0.f);
    return {sin_phi * aside - cos_phi * along, -sin_phi * along - cos_phi * aside, 1.f};
  }
};

}  // namespace lambent::kernel
