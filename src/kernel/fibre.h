#pragma once

// A hit on a strip or a tube, as a hit on the hair that it stands for. u runs along the hair.

#include "kernel/lobes/bsdf.h"
#include "kernel/surface.h"

namespace lambent::kernel {

// Gives the BSDF the frame that faces the view, and its hair lobes the view's offset from the axis.
template <class F>
LM_CALL void look_at_fibre(const Surface<F>& surface, const Vec3<F>& out, Bsdf<F>& bsdf) {
  const MaterialForm& form = *bsdf.form;
  const Vec3<F> along = normalize_or(surface.dpdu, frame_around(surface.normal).x);
  const Frame<F> around = frame_around(along, out);
  const Frame<F> frame{along, -around.y, around.x};
  F offset;
  if (form.is_tube) {
    // Smooth normals on a few facets would put too many hits near the rim. The facets' own are right on
    // average.
    const Vec3<F> normal = frame.to_local(
        select(dot(surface.normal, surface.shading_normal) > 0.99f, surface.shading_normal, surface.normal));
    offset = ratio_or_zero(normal.y * sign_of(dot(surface.normal, out)),
                           sqrt(normal.y * normal.y + normal.z * normal.z));
  } else {
    offset = (2.f * surface.uv.y - 1.f) * sign_of(dot(surface.dpdv, frame.y));
  }
  for (uint32_t i = 0; i < form.lobe_count; ++i) {
    if (form.lobes[i].kind == LobeKind::kHair) bsdf.lobes[i].k.x = clamp(offset, -1.f, 1.f);
  }
  for (uint32_t i = 0; i < form.frame_count; ++i) bsdf.frames[i] = frame;
  bsdf.plain_normal = frame.z;
  bsdf.shades_bumps = false;
  bsdf.emerges = false;
  bsdf.look_from(out, true);
}

// The lobes hold all that happens inside a hair. So its surface becomes a sheet along its axis, from which
// rays start a width away, and none meets the same hair again. `facing` is the BSDF's frame.
template <class F>
LM_APART void flatten_fibre(const MaterialForm& form, const Frame<F>& facing, Surface<F>& surface) {
  const F width = length(cross(surface.dpdv, facing.x)) * (form.is_tube ? kInvPi : 1.f);
  if (form.is_tube) surface.position += facing.z * (-0.5f * width * dot(surface.normal, facing.z));
  surface.normal = surface.shading_normal = facing.z;
  surface.margin += width;
  surface.lift = {0.f, 0.f, 0.f};
}

}  // namespace lambent::kernel
