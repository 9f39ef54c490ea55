#pragma once

#include "kernel/film.h"
#include "kernel/material.h"
#include "kernel/path.h"

namespace lambent::kernel {

// What the steps of shading share about the surface that a path has reached.
template <class F>
struct PathVertex {
  Surface<F> surface;
  Bsdf<F> bsdf;
  Receiver<F> receiver;
  Rules<F> rules;
  Uint<F> medium;
  Account<F> account;  // The path's, as it is after scattering here, but for its visibility and states.
  Vec2<F> u_assign;    // Puts direct light, and the next ray, down to lobes.
};

// The sum of the lobes whose rays have a bit of `visibility`. The parts of the others become zero.
template <class F>
LM_KERNEL Response<F> keep_lobes(const MaterialForm& form, Uint<F> visibility, LobeParts<F>& parts) {
  Response<F> sum{{0.f, 0.f, 0.f}, 0.f};
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (form.lobes[i].is_delta()) continue;
    const Mask<F> kept = (visibility & visibility_of(form.lobes[i])) != 0u;
    parts[i] = {only(kept, parts[i].value), select(kept, parts[i].density, 0.f)};
    sum = {sum.value + parts[i].value, sum.density + parts[i].density};
  }
  return sum;
}

}  // namespace lambent::kernel
