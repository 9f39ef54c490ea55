#pragma once

// The lobes, in a frame whose +z is the shading normal on the side of `out`. `out` points to where
// the light goes (towards the camera) and `in` to where it comes from. Values are BSDF x |in.z|, for
// radiance; densities are per unit of solid angle.

#include "kernel/lobes/albedo.h"
#include "kernel/lobes/hair.h"
#include "kernel/lobes/phase.h"
#include "kernel/lobes/soft.h"

namespace lambent::kernel {

// The part of a lobe's response that depends on `out` alone.
template <class F>
struct LobeView {
  Rgb<F> scale;
  F eta;           // The index of the far side over that of `out`'s.
  F visible;       // G1(out) / out.z.
  F regained;      // Multiple scattering, relative to single.
  F importance;    // An estimate of the albedo, by which lobes are chosen.
  F pooled;        // That, or its sum over a pair, which is chosen as one.
  F rival;         // The mean of the other lobe's `scale`, in a pair.
  Rgb<F> head_on;  // Of a layer: its colour, as a thin film changes it. Of a hair: HairView::middle.
};

namespace lobe_detail {

template <class F>
LM_INLINE Microfacets<F> microfacets(const LobeForm& form, const Lobe<F>& lobe) {
  return {lobe.alpha_u, lobe.alpha_v, form.beckmann};
}

template <class F>
LM_APART Rgb<F> layer_share(const LobeForm& form, const Lobe<F>& lobe, const LobeView<F>& view, F cosine) {
  if (form.fresnel == Fresnel::kRest) return all_three(F(1.f));
  if (form.fresnel == Fresnel::kEdgeTinted) return fresnel_edge_tinted(cosine, view.head_on, lobe.k);
  return tinted_gloss(fresnel_dielectric(cosine, view.eta), view.eta, view.head_on, lobe.k);
}

// The share of the light that a facet sends into this lobe.
template <class F>
LM_KERNEL Rgb<F> facet_share(const LobeForm& form, const Lobe<F>& lobe, const LobeView<F>& view, F cosine) {
  if (form.fresnel == Fresnel::kNone) return all_three(F(1.f));
  if (form.fresnel == Fresnel::kSchlick) return fresnel_schlick(cosine, lobe.color);
  if (form.fresnel == Fresnel::kConductor) {
    return {fresnel_conductor(cosine, lobe.color.x, lobe.k.x),
            fresnel_conductor(cosine, lobe.color.y, lobe.k.y),
            fresnel_conductor(cosine, lobe.color.z, lobe.k.z)};
  }
  if (form.fresnel >= Fresnel::kGloss) return layer_share(form, lobe, view, cosine);
  const F eta = view.eta;
  if (form.fresnel == Fresnel::kGoodConductor)
    return all_three(fresnel_good_conductor(abs(cosine), eta, lobe.k.x));
  const F reflected = form.fresnel == Fresnel::kDielectric  ? fresnel_dielectric(cosine, eta)
                      : form.fresnel == Fresnel::kThinSheet ? fresnel_thin_sheet(cosine, eta)
                                                            : fresnel_schlick_glass(cosine, eta);
  return all_three<F>(form.transmits() ? 1.f - reflected : reflected);
}

template <class F>
LM_INLINE F through_coat(const Vec4f* albedos, const LobeForm& form, const Lobe<F>& lobe,
                         const Vec3<F>& view) {
  if (form.sharp) return 1.f - fresnel_dielectric(view.z, lobe.ior);
  return look_up_albedo(albedos, form, lobe, view, Mask<F>(false)).transmitted;
}

template <class F>
LM_INLINE Vec3<F> mirrored_if(bool mirror, const Vec3<F>& w) {
  return {w.x, w.y, mirror ? -w.z : w.z};
}

// What `scale` is multiplied by, for a microfacet lobe. Multiple scattering is given the shape of
// single scattering: Turquin 2019, "Practical multiple scattering compensation for microfacet models".
template <class F>
LM_INLINE Rgb<F> with_regained(const LobeForm& form, const LobeView<F>& view, const Rgb<F>& share) {
  if (!form.compensated) return share;
  const bool absorbs = form.fresnel == Fresnel::kSchlick || form.fresnel == Fresnel::kConductor ||
                       form.fresnel == Fresnel::kEdgeTinted;
  return share + (absorbs ? share * share : share) * view.regained;
}

// For the kinds from kAmbient on.
template <class F>
LM_KERNEL Response<F> evaluate_other(const LobeForm& form, const Lobe<F>& lobe, const LobeView<F>& view,
                                     const Vec3<F>& out, const Vec3<F>& in) {
  if (form.kind == LobeKind::kAmbient) return {{0.f, 0.f, 0.f}, 0.f};
  if (form.kind >= LobeKind::kRoughDiffuse) {
    const Response<F> soft = evaluate_soft(form, lobe, out, in);
    return {view.scale * soft.value, soft.density};
  }
  const Vec3<F> half = normalize_or(out + in, in);
  const Highlight<F> highlight = evaluate_highlight(form, lobe.exponent, out, in, half);
  const Rgb<F> share = facet_share(form, lobe, view, dot(out, half));
  return {view.scale * (form.kind == LobeKind::kUnderFacets ? all_three(F(1.f)) - share : share) *
              highlight.value,
          highlight.density};
}

// Rough glass picks a facet first, and then this lobe of its pair with this probability. Choosing before the
// facet is known gives weights that pile up near total internal reflection.
template <class F>
LM_INLINE F pair_share(const LobeForm& form, const LobeView<F>& view, F own_share, F facing) {
  // The two shares must add up to 1, which a tinted one would not.
  if (form.fresnel == Fresnel::kGloss) own_share = fresnel_dielectric(facing, view.eta);
  const F own = average(view.scale) * own_share;
  return ratio_or_zero(own, own + view.rival * (1.f - own_share));
}

template <class F>
LM_INLINE LobeView<F> first_view(const LobeForm& form, const Lobe<F>& lobe, const Mask<F>& front) {
  LobeView<F> view{lobe.weight, lobe.ior, 0.f, 0.f, 0.f, 0.f, 0.f, {0.f, 0.f, 0.f}};
  if (form.has_inside) view.eta = select(front, lobe.ior, 1.f / lobe.ior);
  if (form.side != Side::kBoth) view.scale = only(form.side == Side::kFront ? front : !front, view.scale);
  return view;
}

}  // namespace lobe_detail

template <class F>
LM_KERNEL LobeView<F> view_lobe(const Vec4f* albedos, const LobeForm& form, const Lobe<F>& lobe,
                                const Vec3<F>& out, const Mask<F>& front) {
  using namespace lobe_detail;
  const F out_z = out.z;
  const Mask<F> inside = Mask<F>(form.has_inside) && !front;
  LobeView<F> view = first_view(form, lobe, front);

  if (form.kind == LobeKind::kDiffuse) {
    view.importance = average(view.scale);
  } else if (form.kind == LobeKind::kHair) {
    const HairView<F> hair = view_hair(form, lobe, out);
    view.scale *= hair.albedo;
    view.head_on = hair.middle;
    view.importance = average(view.scale);
  } else if (form.kind >= LobeKind::kAmbient) {
    view.importance = average(view.scale) * lobe.albedo;
  } else if (form.kind == LobeKind::kCoatedDiffuse) {
    // The sum of all bounces between base and coat; radiance spreads by eta^2 as it leaves.
    const Rgb<F> one = all_three(F(1.f));
    const F returned = inner_reflectance(albedos, form, lobe);
    const Rgb<F> base = lobe.color / (one - (form.nonlinear ? lobe.color : one) * returned);
    view.scale *= base * (through_coat(albedos, form, lobe, out) / square(lobe.ior));
    view.importance = average(view.scale) * (1.f - returned) * square(lobe.ior);
  } else {
    F share = 0.f;
    if (form.has_table) {
      const Albedo<F> albedo = look_up_albedo(albedos, form, lobe, out, inside);
      if (form.compensated) view.regained = 1.f / (albedo.reflected + albedo.transmitted) - 1.f;
      share = form.transmits() ? albedo.transmitted : albedo.reflected;
    }
    if (!form.has_table || form.fresnel != Fresnel::kDielectric) {
      share = average(facet_share(form, lobe, view, out_z));
    }
    if (!form.sharp) {
      view.visible = microfacets(form, lobe).unmasked(out) / out_z;
      share = max(share, 0.01f);  // Some facets may scatter where the estimate says that none does.
    }
    view.importance = average(view.scale) * share;
  }
  return view;
}

// For a lobe that is not a delta.
template <class F>
LM_KERNEL Response<F> evaluate_lobe(const Vec4f* albedos, const LobeForm& form, const Lobe<F>& lobe,
                                    const LobeView<F>& view, const Vec3<F>& out, const Vec3<F>& in) {
  using namespace lobe_detail;
  if (form.kind >= LobeKind::kPhase) {
    const F density = form.kind == LobeKind::kHair ? hair_density(form, lobe, view.head_on, in)
                                                   : phase_density(lobe.exponent, -dot(out, in));
    return {view.scale * density, density};
  }
  const F cosine = form.transmits() ? -in.z : in.z;
  Mask<F> valid = cosine > 0.f;
  Response<F> response;
  if (form.kind == LobeKind::kDiffuse || form.kind == LobeKind::kCoatedDiffuse) {
    response.density = cosine * kInvPi;
    const F passed = form.kind == LobeKind::kDiffuse ? F(1.f) : through_coat(albedos, form, lobe, in);
    response.value = view.scale * (response.density * passed);
  } else if (form.kind >= LobeKind::kAmbient) {
    response = evaluate_other(form, lobe, view, out, in);
  } else {
    // Walter et al. 2007, "Microfacet models for refraction through rough surfaces".
    const bool refracts = form.kind == LobeKind::kRefraction;
    Vec3<F> half = normalize(out + (refracts ? in * view.eta : mirrored_if(form.transmits(), in)));
    if (refracts) half *= sign_of(half.z);
    const F facing = dot(out, half);
    const Microfacets<F> facets = microfacets(form, lobe);
    response.density = facets.density(half) * view.visible;
    F kept = facets.unmasked(in);
    // G2 / G1(out), with G2 = 1 / (1 + Lambda(in) + Lambda(out)).
    if (form.correlated) kept = kept / mix(view.visible * out.z, F(1.f), kept);
    if (refracts) {
      const F behind = view.eta * dot(in, half);
      valid = valid && facing > 0.f && behind < 0.f;
      response.density *= -facing * behind * view.eta / square(facing + behind);
      kept = kept / square(view.eta);
    } else {
      response.density *= 0.25f;
    }
    const Rgb<F> share = facet_share(form, lobe, view, facing);
    response.value = view.scale * with_regained(form, view, share) * (response.density * kept);
    if (form.is_paired) response.density *= pair_share(form, view, share.x, facing);
  }
  if (form.uniform) response.density = 0.5f * kInvPi;
  return {only(valid, response.value), select(valid, response.density, 0.f)};
}

// A direction with the density that evaluate_lobe gives. Lanes where there is none leave `valid`.
template <class F>
LM_KERNEL Vec3<F> sample_lobe(const LobeForm& form, const Lobe<F>& lobe, const LobeView<F>& view,
                              const Vec3<F>& out, const Vec2<F>& u, Mask<F>& valid) {
  using namespace lobe_detail;
  if (form.kind == LobeKind::kStraight) return -out;
  if (form.kind >= LobeKind::kPhase) {
    if (form.kind == LobeKind::kPhase) return sample_phase(lobe.exponent, -out, u);
    if (form.kind == LobeKind::kHair) return sample_hair(form, lobe, view.head_on, u);
    return form.diffuses ? Vec3<F>{0.f, 0.f, -1.f} : mirrored_if(true, sample_cosine(u));
  }
  if (form.uniform) return sample_cap(u, 1.f);
  if (form.kind >= LobeKind::kAmbient) {
    const Vec3<F> in = form.kind >= LobeKind::kRoughDiffuse ? sample_soft(form, lobe, out, u)
                                                            : sample_highlight(form, lobe.exponent, out, u);
    valid = valid && in.z > 0.f;
    return in;
  }
  if (form.kind == LobeKind::kDiffuse || form.kind == LobeKind::kCoatedDiffuse) {
    return mirrored_if(form.transmits(), sample_cosine(u));
  }
  const Vec3<F> facet = form.sharp ? Vec3<F>{0.f, 0.f, 1.f} : microfacets(form, lobe).sample_visible(out, u);
  if (form.kind == LobeKind::kRefraction) {
    Vec3<F> in = refract(out, facet, view.eta);
    if (form.blurred) in = blur(in, lobe.alpha_u, u);
    valid = valid && in.z < 0.f && refracted_cosine(dot(out, facet), view.eta) > 0.f;
    return in;
  }
  Vec3<F> in = reflect(out, facet);
  if (form.blurred) in = blur(in, lobe.alpha_u, u);
  valid = valid && in.z > 0.f;
  return mirrored_if(form.transmits(), in);
}

// The chance that a lobe is taken once it, or its pair, is chosen and sample_lobe is to be given `u`.
template <class F>
LM_KERNEL F share_of_pair(const LobeForm& form, const Lobe<F>& lobe, const LobeView<F>& view,
                          const Vec3<F>& out, const Vec2<F>& u) {
  using namespace lobe_detail;
  const F facing = dot(out, microfacets(form, lobe).sample_visible(out, u));
  return pair_share(form, view, facet_share(form, lobe, view, facing).x, facing);
}

// What a delta lobe multiplies radiance by.
template <class F>
LM_INLINE Rgb<F> delta_weight(const LobeForm& form, const Lobe<F>& lobe, const LobeView<F>& view, F out_z) {
  const Rgb<F> weight = view.scale * lobe_detail::facet_share(form, lobe, view, out_z);
  return form.kind == LobeKind::kRefraction && !form.keeps_radiance ? weight / square(view.eta) : weight;
}

}  // namespace lambent::kernel
