#pragma once

#include "kernel/types/scene.h"

namespace lambent::kernel {

inline constexpr uint32_t kMaxMedia = 0xffff;

// The four media that a path entered last and has not left, 16 bits each, the latest in the low half
// of `inner`. 0 is empty space.
template <class F>
struct MediumStack {
  Uint<F> inner, outer;

  LM_INLINE Uint<F> current() const { return inner & 0xffffu; }

  LM_INLINE void cross(Uint<F> medium, const Mask<F>& entering, const Mask<F>& active) {
    const Mask<F> enters = active && medium != 0u && entering;
    const Mask<F> leaves = active && medium != 0u && !entering;
    // Objects may overlap, so the one that is left need not be the latest.
    const Uint<F> a = current(), b = inner >> 16, c = outer & 0xffffu, d = outer >> 16;
    const Mask<F> past_a = leaves && a == medium;
    const Mask<F> past_b = past_a || (leaves && b == medium);
    const Mask<F> past_c = past_b || (leaves && c == medium);
    const Mask<F> past_d = past_c || (leaves && d == medium);
    inner = select(enters, medium | (a << 16), select(past_a, b, a) | (select(past_b, c, b) << 16));
    outer = select(enters, b | (c << 16), select(past_c, d, c) | (select(past_d, 0u, d) << 16));
  }
};

template <class F>
LM_KERNEL Rgb<F> medium_transmittance(const SceneView& scene, const MediumStack<F>& media, F distance) {
  if (!any(media.current() != 0u)) return all_three(F(1.f));
  const Rgb<F> depth = fetch<F>(scene.absorptions, media.current()).xyz() * distance;
  return {exp(-depth.x), exp(-depth.y), exp(-depth.z)};
}

}  // namespace lambent::kernel
