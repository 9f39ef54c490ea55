#pragma once

// Runs a material's program at a hit, which yields its lobes.

#include "kernel/fibre.h"
#include "kernel/layered.h"
#include "kernel/relief.h"

namespace lambent::kernel {

namespace material_detail {

// The normal of the surface once it is displaced along `normal` by the texture.
template <class F>
LM_KERNEL Vec3<F> bumped(const SceneView& scene, const Instruction& step, const Surface<F>& surface,
                         const Vec3<F>& normal, F height) {
  const Vec2f delta = scene.textures[step.texture].step;
  const auto slope = [&](float du, float dv) -> F {
    const F beside = luminance(texture_color<F>(scene, step.texture, {surface.uv.x + du, surface.uv.y + dv}));
    return (beside - height) * (step.factor / (du + dv));
  };
  const Vec3<F> du = surface.dpdu + normal * (slope(delta.x, 0) - dot(normal, surface.dpdu));
  const Vec3<F> dv = surface.dpdv + normal * (slope(0, delta.y) - dot(normal, surface.dpdv));
  const Vec3<F> tilted = normalize_or(cross(normalize(du), normalize(dv)), normal);
  return tilted * sign_of(dot(tilted, normal));
}

template <class F>
LM_KERNEL Vec3<F> normal_mapped(const SceneView& scene, const Instruction& step, const Surface<F>& surface,
                                const Vec3<F>& normal, const Vec3<F>& tangent, const Rgb<F>& texel) {
  // Eight bits have no middle value; maps store "flat" as 128.
  const Texture& map = scene.textures[step.texture];
  const bool bytes = map.precision == Precision::kByte && !map.is_srgb;
  const Vec3<F> local = (texel - all_three(F(bytes ? 128 / 255.f : 0.5f))) * 2.f;
  const Frame<F> frame = frame_around(normal, tangent);
  const F handedness = sign_of(dot(cross(normal, surface.dpdu), surface.dpdv));
  return normalize_or(frame.to_world({local.x * step.factor, local.y * step.factor * handedness, local.z}),
                      normal);
}

template <class F>
LM_INLINE void change_lobe(const Instruction& step, const Rgb<F>& texel, const Mask<F>& lanes,
                           Lobe<F>& lobe) {
  const F amount = clamp(luminance(texel) * step.factor, 0.f, 1.f);
  const F alpha = max(step.squared ? amount * amount : amount, float{kSmallestAlpha});
  const Rgb<F> color = max(texel, all_three(F(0.f)));
  switch (step.operation) {
    case Operation::kScaleWeight:
      lobe.weight = select(lanes, lobe.weight * color, lobe.weight);
      break;
    case Operation::kScaleWeightByAmount:
      lobe.weight *= select(lanes, amount, 1.f);
      break;
    case Operation::kScaleWeightByRest:
      lobe.weight *= select(lanes, 1.f - amount, 1.f);
      break;
    case Operation::kScaleColor:
      lobe.color = select(lanes, min(lobe.color * color, all_three(F(1.f))), lobe.color);
      break;
    case Operation::kSetAlphaU:
      lobe.alpha_u = select(lanes, alpha, lobe.alpha_u);
      break;
    default:
      lobe.alpha_v = select(lanes, alpha, lobe.alpha_v);
  }
}

// While it runs, each frame's z holds its normal on the front side and, if the form turns tangents, its x
// the tangent.
template <class F>
LM_KERNEL void run_program(const SceneView& scene, uint32_t material, const Surface<F>& surface,
                           const Mask<F>& lanes, Bsdf<F>& bsdf) {
  uint32_t texture = kNone;
  Rgb<F> texel{0.f, 0.f, 0.f};
  const uint32_t end = scene.materials[material + 1].first_instruction;
  for (uint32_t i = scene.materials[material].first_instruction; i < end; ++i) {
    const Instruction& step = scene.instructions[i];
    if (step.operation >= Operation::kSetTangent) {
      i += run_layered_step(scene, step, surface, lanes, bsdf);
      continue;
    }
    if (step.texture != texture) texel = color_at(scene, step.texture, surface);
    texture = step.texture;
    if (step.operation >= Operation::kBump) {
      const Vec3<F> from = bsdf.frames[step.first].z;
      const Vec3<F>& tangent = bsdf.form->turns_tangents ? bsdf.frames[step.first].x : surface.dpdu;
      const Vec3<F> to = step.operation == Operation::kBump
                             ? bumped(scene, step, surface, from, luminance(texel))
                         : step.operation == Operation::kNormalMap
                             ? normal_mapped(scene, step, surface, from, tangent, texel)
                             : in_relief(scene, step, surface, from, texel);
      bsdf.frames[step.last].z = select(lanes, to, bsdf.frames[step.last].z);
      if (bsdf.form->turns_tangents)
        bsdf.frames[step.last].x = select(lanes, tangent, bsdf.frames[step.last].x);
    } else {
      for (uint32_t lobe = step.first; lobe < step.last; ++lobe)
        change_lobe(step, texel, lanes, bsdf.lobes[lobe]);
    }
  }
}

// A shading normal can face away from a view that sees the true surface. Tilts it just enough.
template <class F>
LM_INLINE Vec3<F> facing(const Vec3<F>& normal, const Vec3<F>& out) {
  constexpr float kLeastCosine = 1e-3f;
  const F cosine = dot(normal, out);
  const Mask<F> hidden = cosine < kLeastCosine;
  if (!any(hidden)) return normal;
  return select(hidden, normalize_or(normal + out * (kLeastCosine - cosine), out), normal);
}

// A glossy surface whose mirror direction points into itself is black. Tilts `normal` until that direction
// just clears the plane of `below` (Keller et al. 2017, "The Iray light transport simulation and rendering
// system").
template <class F>
LM_INLINE Vec3<F> reflecting(const Vec3<F>& normal, const Vec3<F>& out, const Vec3<F>& below) {
  const Vec3<F> mirrored = reflect(out, normal);
  const F lack = min(0.9f * dot(out, below), 0.01f) - dot(mirrored, below);
  if (!any(lack > 0.f)) return normal;
  return select(lack > 0.f, normalize_or(out + normalize(mirrored + below * lack), below), normal);
}

// `plain` is the normal without bumps, and `geometric` the triangle's; all are on the side that is seen.
template <class F>
LM_INLINE Vec3<F> visible_normal(const SceneView& scene, const MaterialForm& form, const Vec3<F>& bumped,
                                 const Vec3<F>& plain, const Vec3<F>& geometric, const Vec3<F>& out) {
  if (!scene.corrects_normals) {
    // Mitsuba leans a bump that faces away the other way.
    return form.is_bumped ? facing(select(dot(bumped, out) > 0.f, bumped, reflect(bumped, plain)), out)
                          : plain;
  }
  const Vec3<F> normal = facing(bumped, out);
  return form.is_glossy ? reflecting(normal, out, select(dot(plain, out) > 0.05f, plain, geometric)) : normal;
}

// Makes the indices of refraction those against the medium outside. Albedo tables stay those for air.
template <class F>
LM_APART void immerse(F outer_ior, Bsdf<F>& bsdf) {
  for (uint32_t i = 0; i < bsdf.form->lobe_count; ++i) {
    if (!bsdf.form->lobes[i].has_inside) continue;
    Lobe<F>& lobe = bsdf.lobes[i];
    const F ratio = lobe.ior / outer_ior;
    // At 1 exactly, a rough refraction has no half vector.
    const F ior = select(abs(ratio - 1.f) < 1e-3f, F(1.001f), ratio);
    if (bsdf.form->lobes[i].fresnel == Fresnel::kGloss)
      lobe.color *= ratio_or_zero(head_on_reflectance(ior), head_on_reflectance(lobe.ior));
    lobe.ior = ior;
  }
}

}  // namespace material_detail

// What a path's media mean for the surface that it has reached.
template <class F>
struct Surroundings {
  F ior = 1.f;
  Mask<F> emerges = false;  // It comes from a walk under the surface.
};

// Every lane's material, active or not, must have the form `form`.
template <class F>
LM_KERNEL void make_bsdf(const SceneView& scene, const MaterialForm& form, Uint<F> material,
                         Uint<F> first_lobe, const Surface<F>& surface, const Vec3<F>& out,
                         const Mask<F>& active, Bsdf<F>& bsdf, const Surroundings<F>& around = {}) {
  using namespace material_detail;
  bsdf.form = &form;
  bsdf.albedos = scene.albedos;
  bsdf.guide.splits = nullptr;
  for (uint32_t i = 0; i < form.lobe_count; ++i)
    bsdf.lobes[i] = fetch<F>(scene.lobes, first_lobe + i, scene.is_whitted);
  for (uint32_t i = 0; i < form.frame_count; ++i) bsdf.frames[i].z = surface.shading_normal;
  if (form.has_program) {
    for (uint32_t i = 0; form.turns_tangents && i < form.frame_count; ++i) bsdf.frames[i].x = surface.dpdu;
    for_each_distinct(material, active, [&](uint32_t id, const Mask<F>& lanes) {
      run_program(scene, id, surface, lanes, bsdf);
    });
  }
  if (form.is_fibre) return look_at_fibre(surface, out, bsdf);
  const Mask<F> front = Mask<F>(form.fixed_normal) ||
                        dot(out, scene.corrects_normals ? surface.normal : surface.shading_normal) > 0.f;
  const F side = select(front, F(1.f), F(-1.f));
  bsdf.plain_normal = surface.shading_normal * side;
  bsdf.shades_bumps = form.is_bumped && !scene.corrects_normals && !form.fixed_normal;
  for (uint32_t i = 0; i < form.frame_count; ++i) {
    const Vec3<F> normal = form.fixed_normal ? bsdf.frames[i].z
                                             : visible_normal(scene, form, bsdf.frames[i].z * side,
                                                              bsdf.plain_normal, surface.normal * side, out);
    const Vec3<F>& tangent = form.turns_tangents ? bsdf.frames[i].x : surface.dpdu;
    bsdf.frames[i] = form.needs_tangents ? frame_around(normal, tangent) : frame_around(normal);
  }
  if (scene.has_nesting && any(around.ior != 1.f)) immerse(around.ior, bsdf);
  bsdf.emerges = around.emerges;
  bsdf.look_from(out, front);
}

// For hits that are not sorted by form: calls visit(material, bsdf, lanes) for each material among them.
template <class F, class Visit>
LM_INLINE void for_each_bsdf(const SceneView& scene, const Hit<F>& hit, const Surface<F>& surface,
                             const Vec3<F>& out, const Mask<F>& active, Visit&& visit) {
  for_each_distinct(
      fetch<F>(scene.finishes, hit.object).material, active, [&](uint32_t id, const Mask<F>& lanes) {
        const Material<float>& material = scene.materials[id];
        Bsdf<F> bsdf;
        make_bsdf<F>(scene, scene.forms[material.form], id, material.first_lobe, surface, out, lanes, bsdf);
        visit(material, bsdf, lanes);
      });
}

}  // namespace lambent::kernel
