#pragma once

// Tables of how much a rough interface reflects and transmits, by the cosine of the view.
//
// A row has kAlbedoSteps entries, spaced evenly in the cosine's square root. An entry holds
// (reflected, transmitted) at the start of its step and again at the end, so one fetch interpolates.
// A table is one row or, where roughness is textured, kAlbedoRows rows spaced evenly in sqrt(alpha)
// from 0 to 1. The table for the inside of a dielectric follows the one for its outside.

#include "kernel/types/material.h"

namespace lambent::kernel {

inline constexpr uint32_t kAlbedoSteps = 32;
inline constexpr uint32_t kAlbedoRows = 17;

template <class F>
struct Albedo {
  F reflected, transmitted;
};

template <class F>
LM_KERNEL Albedo<F> look_up_albedo(const Vec4f* albedos, const LobeForm& form, const Lobe<F>& lobe, F cosine,
                                   const Mask<F>& inside) {
  const F position = min(safe_sqrt(cosine), kBelowOne) * float{kAlbedoSteps};
  const Uint<F> step = to_uint(position);
  const uint32_t table_size = kAlbedoSteps * (form.varies_in_roughness ? kAlbedoRows : 1);
  const Uint<F> index = lobe.table + step + select(inside, Uint<F>(table_size), Uint<F>(0u));
  Vec4<F> entry;
  if (form.varies_in_roughness) {
    const F level = min(sqrt(safe_sqrt(lobe.alpha_u * lobe.alpha_v)), kBelowOne) * float{kAlbedoRows - 1};
    const Uint<F> row = to_uint(level);
    entry = mix(fetch<F>(albedos, index + row * uint32_t{kAlbedoSteps}),
                fetch<F>(albedos, index + (row + 1u) * uint32_t{kAlbedoSteps}), level - to_float(row));
  } else {
    entry = fetch<F>(albedos, index);
  }
  const F t = position - to_float(step);
  return {mix(entry.x, entry.z, t), mix(entry.y, entry.w, t)};
}

}  // namespace lambent::kernel
