#pragma once

// The steps of a program that only layered materials have: tangents, and lobes made from many inputs.

#include "kernel/lobes/bsdf.h"
#include "kernel/openpbr.h"
#include "kernel/principled.h"
#include "kernel/solid.h"

namespace lambent::kernel {

namespace layered_detail {

template <class F>
LM_CALL Rgb<F> input_texel(const SceneView& scene, uint32_t texture, const Surface<F>& surface) {
  return color_at(scene, texture, surface);
}

// Reads the Operation::kInput steps that follow one another.
template <class F>
struct Inputs {
  const SceneView& scene;
  const Surface<F>& surface;
  const Instruction* next;

  LM_INLINE F number() {
    const Instruction& step = *next++;
    return step.texture == kNone ? F(step.factor)
                                 : luminance(input_texel(scene, step.texture, surface)) * step.factor;
  }
  LM_INLINE Rgb<F> color() {
    const Rgb<F> factor{next[0].factor, next[1].factor, next[2].factor};
    const uint32_t texture = next->texture;
    next += 3;
    return texture == kNone ? factor : factor * input_texel(scene, texture, surface);
  }
};

template <class F, class Model>
LM_INLINE void fill_lobes(const Model& model, const Instruction& step, const Mask<F>& lanes, Bsdf<F>& bsdf) {
  for (uint32_t i = step.first; i < step.last; ++i) {
    Lobe<F>& lobe = bsdf.lobes[i];
    Lobe<F> own = lobe;
    own.weight *= model.fill(bsdf.form->lobes[i], own);
    lobe = {select(lanes, own.weight, lobe.weight),
            select(lanes, own.color, lobe.color),
            select(lanes, own.k, lobe.k),
            select(lanes, own.alpha_u, lobe.alpha_u),
            select(lanes, own.alpha_v, lobe.alpha_v),
            select(lanes, own.ior, lobe.ior),
            select(lanes, own.inner_reflectance, lobe.inner_reflectance),
            lobe.table,
            select(lanes, own.exponent, lobe.exponent),
            select(lanes, own.albedo, lobe.albedo)};
  }
}

template <class F>
LM_INLINE Vec3<F> new_tangent(const SceneView& scene, const Instruction& step, const Surface<F>& surface,
                              const Frame<F>& from) {
  const Rgb<F> texel = step.texture == kNone ? all_three(F(1.f)) : input_texel(scene, step.texture, surface);
  if (step.operation == Operation::kSetTangent) {
    const Affine<F> to_world = scene.has_motion ? moving_object_space<F>(scene, surface.object, surface.time)
                                                : fetch<F>(scene.object_spaces, surface.object * 2u);
    return normalize_or(to_world.vector(texel), from.x);
  }
  const Vec2<F> heading = step.operation == Operation::kTurnTangent
                              ? unit_circle(luminance(texel) * step.factor)
                              : Vec2<F>{texel.x - 0.5f, texel.y - 0.5f};
  const Frame<F> frame = frame_around(from.z, from.x);
  const F handedness = sign_of(dot(cross(from.z, surface.dpdu), surface.dpdv));
  return frame.x * heading.x + frame.y * (heading.y * handedness);
}

}  // namespace layered_detail

// Runs a step from Operation::kSetTangent on. Returns how many of those after it it has used.
template <class F>
LM_CALL uint32_t run_layered_step(const SceneView& scene, const Instruction& step, const Surface<F>& surface,
                                  const Mask<F>& lanes, Bsdf<F>& bsdf) {
  using namespace layered_detail;
  Inputs<F> inputs{scene, surface, &step + 1};
  if (step.operation == Operation::kOpenPbr) {
    fill_lobes(OpenPbr<F>(inputs), step, lanes, bsdf);
  } else if (step.operation == Operation::kPrincipled) {
    fill_lobes(Principled<F>(inputs), step, lanes, bsdf);
  } else if (step.operation == Operation::kHair) {
    fill_lobes(Hair<F>(inputs), step, lanes, bsdf);
  } else {
    const Frame<F> from = bsdf.frames[step.first];
    Frame<F>& to = bsdf.frames[step.last];
    to.x = select(lanes, new_tangent(scene, step, surface, from), to.x);
    to.z = select(lanes, from.z, to.z);
  }
  return static_cast<uint32_t>(inputs.next - &step - 1);
}

}  // namespace lambent::kernel
