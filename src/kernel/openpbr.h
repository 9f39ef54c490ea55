#pragma once

// From the inputs of OpenPBR Surface 1.1 to the numbers of its lobes. It runs at each hit of a material with
// textures, and once, while it is compiled, for one without.

#include "kernel/lobes/albedo.h"
#include "kernel/lobes/fresnel.h"

namespace lambent::kernel {

// Those of scene/layered.h that lobes depend on, in the order in which a program gives them.
#define LM_OPENPBR_INPUTS(NUMBER, COLOR) \
  NUMBER(base_weight)                    \
  COLOR(base_color)                      \
  NUMBER(base_metalness)                 \
  NUMBER(base_diffuse_roughness)         \
  NUMBER(specular_weight)                \
  COLOR(specular_color)                  \
  NUMBER(specular_roughness)             \
  NUMBER(specular_roughness_anisotropy)  \
  NUMBER(specular_ior)                   \
  NUMBER(specular_stretch)               \
  NUMBER(specular_level)                 \
  COLOR(specular_facing_color)           \
  NUMBER(transmission_weight)            \
  COLOR(transmission_color)              \
  NUMBER(subsurface_weight)              \
  COLOR(subsurface_color)                \
  NUMBER(subsurface_scatter_anisotropy)  \
  NUMBER(coat_weight)                    \
  COLOR(coat_color)                      \
  NUMBER(coat_roughness)                 \
  NUMBER(coat_roughness_anisotropy)      \
  NUMBER(coat_ior)                       \
  NUMBER(coat_darkening)                 \
  NUMBER(coat_wetting)                   \
  NUMBER(fuzz_weight)                    \
  COLOR(fuzz_color)                      \
  NUMBER(fuzz_roughness)                 \
  NUMBER(fuzz_darkening)                 \
  NUMBER(thin_film_weight)               \
  NUMBER(thin_film_thickness)            \
  NUMBER(thin_film_ior)

// A coat has no film, and keeps in its place the optical depth of two crossings head-on.
template <class F>
LM_INLINE void set_coat_depth(const Rgb<F>& tint, Lobe<F>& coat) {
  const auto depth = [](F share) -> F { return any(share < 1.f) ? -log(max(share, 1e-6f)) : F(0.f); };
  coat.set_film(depth(tint.x), depth(tint.y), depth(tint.z));
}

template <class F>
struct OpenPbr {
#define LM_NUMBER(name) F name;
#define LM_COLOR(name) Rgb<F> name;
  LM_OPENPBR_INPUTS(LM_NUMBER, LM_COLOR)
#undef LM_NUMBER
#undef LM_COLOR

  // `inputs` gives the next number() or color().
  template <class Inputs>
  LM_INLINE explicit OpenPbr(Inputs& inputs) {
#define LM_NUMBER(name) name = inputs.number();
#define LM_COLOR(name) name = inputs.color();
    LM_OPENPBR_INPUTS(LM_NUMBER, LM_COLOR)
#undef LM_NUMBER
#undef LM_COLOR
    base_color = saturated(base_color * base_weight);
    specular_color = saturated(specular_color);
    coat_weight = saturated(coat_weight);
    coat_ior = max(coat_ior, 1.f);
    base_metalness = saturated(base_metalness);
    transmission_weight = saturated(transmission_weight);
    subsurface_weight = saturated(subsurface_weight);
    transmission_color = saturated(transmission_color);
    subsurface_color = saturated(subsurface_color);
    specular_weight = max(specular_weight, 0.f);
    specular_ior = max(specular_ior, 0.1f);

    const F roughness4 = square(square(saturated(specular_roughness)));
    const F coated = sqrt(sqrt(min(roughness4 + 2.f * square(square(coat_roughness)), 1.f)));
    specular_roughness = mix(saturated(specular_roughness), coated, wetness());
    alphas_ = alphas_of(specular_roughness, specular_roughness_anisotropy);
    alphas_.x = mix(alphas_.x, F(1.f), square(saturated(specular_stretch)));
    under_coat_ = mix(all_three(F(1.f)), saturated(coat_color) * coat_darkness(), coat_weight);
  }

  // Returns what the lobe's weight is multiplied by, and sets its other numbers but for its table.
  LM_INLINE Rgb<F> fill(const LobeForm& form, Lobe<F>& lobe) const {
    const Rgb<F> white = all_three(F(1.f));
    const F opaque = (1.f - base_metalness) * (1.f - transmission_weight);
    const F forward = 0.5f + 0.5f * clamp(subsurface_scatter_anisotropy, -1.f, 1.f);
    lobe.alpha_u = alphas_.x;
    lobe.alpha_v = alphas_.y;
    lobe.ior = form.varies_in_ior ? clamp(specular_ior, float{kLeastTabledIor}, float{kMostTabledIor})
                                  : specular_ior;
    if (form.has_film)
      lobe.set_film(saturated(thin_film_weight), max(thin_film_ior, 0.1f), thin_film_thickness);
    switch (form.part) {
      case Part::kSheen:
        lobe.alpha_u = clamp(fuzz_roughness, 0.01f, 1.f);
        lobe.alpha_v = 0.f;
        lobe.color = white * (saturated(fuzz_weight) *
                              mix(max_component(saturated(fuzz_color)), F(1.f), saturated(fuzz_darkening)));
        return saturated(fuzz_color) * saturated(fuzz_weight);
      case Part::kCoat:
        lobe.alpha_u = alphas_of(saturated(coat_roughness), coat_roughness_anisotropy).x;
        lobe.alpha_v = alphas_of(saturated(coat_roughness), coat_roughness_anisotropy).y;
        lobe.ior = form.varies_in_ior ? min(coat_ior, float{kMostTabledIor}) : coat_ior;
        lobe.k = white * coat_weight;
        lobe.color = lobe.k * head_on_reflectance(lobe.ior);
        set_coat_depth(mix(white, saturated(coat_color), coat_weight), lobe);
        return white;
      case Part::kMetal:
        lobe.color = base_color;
        lobe.k = specular_color;
        return under_coat_ * (base_metalness * min(specular_weight, 1.f));
      case Part::kSpecular:
        fill_specular(form, lobe);
        return under_coat_ * (1.f - base_metalness);
      case Part::kTransmission: {
        const F weight = (1.f - base_metalness) * transmission_weight;
        // The coat's colour is that of two crossings.
        const Rgb<F> once{sqrt(under_coat_.x), sqrt(under_coat_.y), sqrt(under_coat_.z)};
        if (form.kind == LobeKind::kRefraction) return once * transmission_color * weight;
        // Both faces blur: Kulla and Conty 2017, "Revisiting physically based shading at Imageworks".
        const F eta = max(specular_ior, 1.f / specular_ior);
        const F blur = min(sqrt(3.7f * (eta - 1.f) / eta) * (1.f - 0.5f / eta), 1.f);
        lobe.alpha_u = max(alphas_.x * blur, float{kSmallestAlpha});
        lobe.alpha_v = max(alphas_.y * blur, float{kSmallestAlpha});
        return under_coat_ * transmission_color * weight;
      }
      case Part::kTranslucent:
        return under_coat_ * subsurface_color * (opaque * subsurface_weight * forward);
      case Part::kSubsurface:
        lobe.color = subsurface_color;
        lobe.albedo = max(average(subsurface_color), 0.05f);
        return under_coat_ * (opaque * subsurface_weight);
      case Part::kExit:
        return white;
      default:
        lobe.alpha_u = saturated(base_diffuse_roughness);
        if (form.beside_walk) {
          lobe.color = base_color;
          return under_coat_ * base_color * (opaque * (1.f - subsurface_weight));
        }
        lobe.color = mix(base_color, subsurface_color * (1.f - forward * (form.is_thin ? 1.f : 0.f)),
                         subsurface_weight);
        return under_coat_ * lobe.color * opaque;
    }
  }

 private:
  LM_INLINE static Vec2<F> alphas_of(F roughness, F anisotropy) {
    const F ratio = 1.f - saturated(anisotropy);
    const F along = square(roughness) * sqrt(2.f / (1.f + square(ratio)));
    return {clamp(along, float{kSmallestAlpha}, 1.f), max(along * ratio, float{kSmallestAlpha})};
  }

  LM_INLINE F wetness() const { return coat_weight * saturated(coat_wetting); }

  // What is left of the base's colour by the bounces under the coat, each of which absorbs again.
  LM_INLINE Rgb<F> coat_darkness() const {
    const F eta = min(coat_ior, 3.f);
    const F outer = max(log((10893.f * eta - 1438.2f) / polynomial(eta, 1.f, 10212.f, -774.4f)), 0.f);
    const F gloss = saturated(specular_weight * head_on_reflectance(specular_ior));
    const F roughness = mix(mix(F(1.f), specular_roughness, gloss), specular_roughness, base_metalness);
    const F returned = mix(head_on_reflectance(eta), 1.f - (1.f - outer) / square(eta), roughness);
    const Rgb<F> white = all_three(F(1.f));
    const Rgb<F> body = mix(mix(base_color, subsurface_color, subsurface_weight), white, transmission_weight);
    const Rgb<F> albedo = mix(mix(body, white, gloss), base_color, base_metalness);
    return mix(white, white * (1.f - returned) / (white - albedo * returned), saturated(coat_darkening));
  }

  // The weight and the coat change the reflectance head-on, by way of the index.
  LM_INLINE void fill_specular(const LobeForm& form, Lobe<F>& lobe) const {
    const F relative = mix(specular_ior, max(specular_ior / coat_ior, coat_ior / specular_ior), wetness());
    const F head_on = min(specular_weight * head_on_reflectance(relative), 0.96f);
    F grazing = 1.f;
    if (form.has_inside) {
      // Glass must reflect totally where it cannot refract, so it keeps its index, and its curve is scaled.
      grazing = min(sqrt(ratio_or_zero(head_on, head_on_reflectance(lobe.ior))), 1.f);
    } else {
      lobe.ior = (1.f + sqrt(head_on)) / (1.f - sqrt(head_on));
      if (form.varies_in_ior) lobe.ior = min(lobe.ior, float{kMostTabledIor});
    }
    const Rgb<F> tint = specular_color * saturated(specular_level);
    lobe.color = tint * saturated(specular_facing_color * head_on);
    lobe.k = tint * grazing;
  }

  Vec2<F> alphas_;
  Rgb<F> under_coat_;
};

}  // namespace lambent::kernel
