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
  Uint<F> object;  // Set by the path tracer alone. In a medium, it is the one that stands for that.
  Uint<F> media;
  Mask<F> gives_way;   // To a medium of higher priority, so that the surface is not there.
  Account<F> account;  // The path's, as it is after scattering here, but for its visibility and states.
  // It is shadowless glass, and the diffuse surface before it has had the lights behind it already.
  Mask<F> already_lit;
  bool has_cell;  // The path tracer has set the BSDF's cell of the guide.
  F u_assign;     // Puts direct light, and the next ray, down to lobes.
};

}  // namespace lambent::kernel
