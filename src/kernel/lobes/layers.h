#pragma once

// Lobes that lie on one another. Each passes on to those that it covers what it does not reflect towards the
// view (albedo scaling), so a stack of white layers neither loses nor gains energy.

#include "kernel/lobes/lobe.h"
#include "kernel/lobes/thin_film.h"

namespace lambent::kernel {

// Keeps the share of a refraction, which is divided by such a number, finite.
inline constexpr float kLeastPassed = 1e-4f;

namespace layers_detail {

// For a lobe with a table.
template <class F>
LM_CALL Albedo<F> tabled_albedo(const Vec4f* albedos, const LobeForm& form, Lobe<F> lobe, const Vec3<F>& out,
                                const Mask<F>& inside) {
  if (!form.anisotropic) lobe.alpha_u = sqrt(0.5f * (square(lobe.alpha_u) + square(lobe.alpha_v)));
  if (!form.varies_in_ior) return look_up_albedo(albedos, form, lobe, out, inside);
  const F position = min(place_of_ior(lobe.ior), kBelowOne) * float{kIorPoints - 1};
  const Uint<F> point = to_uint(position);
  const uint32_t size = AlbedoGrid(form.varies_in_roughness, form.anisotropic).rows() * kAlbedoRowSize *
                        (form.has_inside ? 2 : 1);
  lobe.table += point * size;
  Albedo<F> sum{0.f, 0.f};
  for (uint32_t i = 0; i < 2; ++i, lobe.table += size) {
    const Albedo<F> one = look_up_albedo(albedos, form, lobe, out, inside);
    const F weight = i == 0 ? 1.f - (position - to_float(point)) : position - to_float(point);
    sum = {sum.reflected + one.reflected * weight, sum.transmitted + one.transmitted * weight};
  }
  return sum;
}

// Gives a reflection the colour head-on with which its curve passes through that of the film, at the angle at
// which the view typically meets a facet. So the film is worked out once, and its albedo is known.
template <class F>
LM_INLINE void add_film(const LobeForm& form, const Lobe<F>& lobe, F out_z, LobeView<F>& view) {
  const F cosine = mix(out_z, sqrt(0.5f + 0.5f * out_z), 0.5f * (lobe.alpha_u + lobe.alpha_v));
  const Rgb<F> bare = lobe_detail::facet_share(form, lobe, view, cosine);
  const Rgb<F> filmed = fresnel_film(cosine, lobe.film_ior(), lobe.film_thickness(), lobe.color);
  const F grazing = form.fresnel == Fresnel::kGloss
                        ? grazing_share(fresnel_dielectric(cosine, view.eta), view.eta)
                        : schlick_weight(cosine);
  view.head_on += (filmed - bare) * (lobe.film_weight() / max(1.f - grazing, 1e-3f));
  if (!form.sharp) view.head_on = min(max(view.head_on, all_three(F(0.f))), all_three(F(1.f)));
}

// Returns the share of the light that the lobe keeps from those below it.
template <class F>
LM_INLINE Rgb<F> view_facets(const Vec4f* albedos, const LobeForm& form, const Lobe<F>& lobe,
                             const Vec3<F>& out, const Mask<F>& inside, LobeView<F>& view) {
  using namespace lobe_detail;
  view.head_on = lobe.color;
  if (form.has_film) add_film(form, lobe, out.z, view);
  const bool dielectric = form.fresnel == Fresnel::kGloss || form.fresnel == Fresnel::kDielectric;
  // The mean Fresnel term of the facets in view, and the albedo that they would have if it were 1.
  F mean = dielectric ? fresnel_dielectric(out.z, view.eta) : F(1.f), whole = 1.f;
  if (form.has_table) {
    const Albedo<F> albedo = tabled_albedo(albedos, form, lobe, out, inside);
    whole = albedo.reflected + albedo.transmitted;
    mean = albedo.reflected / whole;
    view.visible = microfacets(form, lobe).unmasked(out) / out.z;
  }
  if (form.compensated) {
    // What gloss fails to reflect goes on down, except inside glass, where little may be able to get out.
    const Mask<F> regains = Mask<F>(form.fresnel != Fresnel::kGloss) || view.eta < 1.f;
    view.regained = select(regains, 1.f / whole - 1.f, 0.f);
    whole = select(regains, 1.f, whole);
  }
  Rgb<F> albedo;
  if (form.kind == LobeKind::kRefraction) {
    // It takes all that reaches it, since the reflection above it has had its share.
    albedo = all_three(max(1.f - mean, float{kLeastPassed}));
    view.scale = view.scale / albedo.x;
  } else {
    albedo = dielectric ? tinted_gloss(mean, view.eta, view.head_on, lobe.k) * whole
                        : facet_share(form, lobe, view, out.z);
  }
  view.importance = average(view.scale * max(albedo, all_three(F(form.sharp ? 0.f : 0.01f))));
  return form.has_film ? albedo : all_three(max_component(albedo));
}

// What a tinted coat lets through at a slant, over what it does head-on, which its lobes' weights hold. The
// light is taken to cross at the view's angle. See set_coat_depth.
template <class F>
LM_INLINE Rgb<F> slant_through_coat(const Lobe<F>& coat, F out_z) {
  const Rgb<F> depth{coat.film_weight(), coat.film_ior(), coat.film_thickness()};
  if (!any(max_component(depth) > 0.f)) return all_three(F(1.f));
  const F less = 1.f - 1.f / max(refracted_cosine(out_z, coat.ior), 1e-3f);
  return {exp(depth.x * less), exp(depth.y * less), exp(depth.z * less)};
}

}  // namespace layers_detail

// As view_lobe, for all the lobes of a form that is layered.
template <class F>
LM_CALL void view_layers(const Vec4f* albedos, const MaterialForm& forms, const Lobe<F>* lobes,
                         const Vec3<F>* outs, const Mask<F>& front, LobeView<F>* views) {
  for (uint32_t i = forms.lobe_count; i-- > 0;) {
    const LobeForm& form = forms.lobes[i];
    const Lobe<F>& lobe = lobes[i];
    const Vec3<F>& out = outs[form.frame];
    LobeView<F>& view = views[i];
    if (!form.is_layer) {
      view = view_lobe(albedos, form, lobe, out, front);
      continue;
    }
    view = lobe_detail::first_view(form, lobe, front);
    Rgb<F> blocked;
    if (form.kind == LobeKind::kFuzz) {
      const F albedo = fuzz_albedo(out.z, lobe.alpha_u);
      view.scale *= albedo;
      view.importance = average(view.scale);
      blocked = lobe.color * albedo;
    } else {
      blocked =
          layers_detail::view_facets(albedos, form, lobe, out, Mask<F>(form.has_inside) && !front, view);
    }
    if (form.side == Side::kFront) blocked = only(front, blocked);
    Rgb<F> passed = max(all_three(F(1.f)) - blocked, all_three(F(kLeastPassed)));
    if (form.part == Part::kCoat) {
      const Mask<F> seen = Mask<F>(form.side != Side::kFront) || front;
      passed = select(seen, passed * layers_detail::slant_through_coat(lobe, out.z), passed);
    }
    for (uint32_t below = i + 1; below <= i + form.covers; ++below) {
      views[below].scale *= passed;
      views[below].importance *= average(passed);
    }
  }
}

}  // namespace lambent::kernel
