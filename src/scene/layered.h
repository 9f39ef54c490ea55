#pragma once

// The parameters of the materials that have many layers.

#include "scene/input.h"

namespace lambent {

// How light gets from where it sinks under a surface to where it comes out: by a random walk, or by the
// profile of a thick slab (scene/diffusion.h).
enum class SubsurfaceMethod { kWalk, kDiffusion };

// OpenPBR Surface 1.1, with its names and defaults. Its emission, opacity and normal are those that every
// Material has.
struct OpenPbr {
  FloatInput base_weight{1};
  ColorInput base_color{{0.8f, 0.8f, 0.8f}};
  FloatInput base_metalness{0};
  FloatInput base_diffuse_roughness{0};

  FloatInput specular_weight{1};
  ColorInput specular_color{{1, 1, 1}};
  FloatInput specular_roughness{0.3f};
  FloatInput specular_roughness_anisotropy{0};
  FloatInput specular_ior{1.5f};

  FloatInput transmission_weight{0};
  ColorInput transmission_color{{1, 1, 1}};
  float transmission_depth = 0;  // If positive, the colour is what remains after this distance inside.
  Color transmission_scatter{0, 0, 0};
  float transmission_scatter_anisotropy = 0;
  float transmission_dispersion_scale = 0;
  float transmission_dispersion_abbe_number = 20;

  FloatInput subsurface_weight{0};
  ColorInput subsurface_color{{0.8f, 0.8f, 0.8f}};
  float subsurface_radius = 1;
  Color subsurface_radius_scale{1, 0.5f, 0.25f};
  FloatInput subsurface_scatter_anisotropy{0};

  FloatInput coat_weight{0};
  ColorInput coat_color{{1, 1, 1}};
  FloatInput coat_roughness{0};
  FloatInput coat_roughness_anisotropy{0};
  FloatInput coat_ior{1.6f};
  FloatInput coat_darkening{1};

  FloatInput fuzz_weight{0};
  ColorInput fuzz_color{{1, 1, 1}};
  FloatInput fuzz_roughness{0.5f};

  FloatInput thin_film_weight{0};
  FloatInput thin_film_thickness{0.5f};  // Micrometres.
  FloatInput thin_film_ior{1.4f};

  bool geometry_thin_walled = false;
  FloatInput geometry_coat_normal{1};  // As Material::normal_map.
  // Maps whose red and green hold the direction of anisotropy, encoded as in a normal map.
  FloatInput geometry_tangent{1}, geometry_coat_tangent{1};

  // The rest is not in the specification, and changes nothing by default.
  FloatInput specular_rotation{0}, coat_rotation{0};  // Degrees from +u towards +v.
  FloatInput specular_stretch{0};  // Alpha along the tangent goes to 1 with the square of this.
  // These two leave metal alone: they scale the reflection at every angle, and head-on only.
  FloatInput specular_level{1};
  ColorInput specular_facing_color{{1, 1, 1}};
  FloatInput coat_wetting{1};    // How far the coat roughens the base and lowers its relative index.
  FloatInput fuzz_darkening{1};  // At 0, dark fuzz lets through what it does not reflect.
  SubsurfaceMethod subsurface_method = SubsurfaceMethod::kWalk;
};

// Burley 2015, "Extending the Disney BRDF to a BSDF with integrated subsurface scattering", with Mitsuba's
// names. It also has Material::color, roughness, ior and thin.
struct Principled {
  FloatInput metallic{0};
  FloatInput spec_trans{0};
  FloatInput spec_tint{0};
  FloatInput anisotropic{0};
  FloatInput sheen{0};
  FloatInput sheen_tint{0};
  FloatInput flatness{0};
  FloatInput clearcoat{0};
  FloatInput clearcoat_gloss{0};
  FloatInput diff_trans{0};  // Of a thin one, from 0 to 2.
};

// The values that a constant input may have.
struct Range {
  float low, high;
};
inline constexpr Range kShare{0, 1}, kSignedShare{-1, 1}, kAmount{0, kHuge}, kAnyNumber{-kHuge, kHuge};
inline constexpr Range kIndexOfRefraction{0.1f, 100};

// Calls visit(name, input, range) for each input of an OpenPbr, const or not.
template <class AnyOpenPbr, class Visit>
void for_each_openpbr_input(AnyOpenPbr& pbr, Visit&& visit) {
  visit("base_weight", pbr.base_weight, kShare);
  visit("base_color", pbr.base_color, kShare);
  visit("base_metalness", pbr.base_metalness, kShare);
  visit("base_diffuse_roughness", pbr.base_diffuse_roughness, kShare);
  visit("specular_weight", pbr.specular_weight, kAmount);
  visit("specular_color", pbr.specular_color, kShare);
  visit("specular_roughness", pbr.specular_roughness, kShare);
  visit("specular_roughness_anisotropy", pbr.specular_roughness_anisotropy, kShare);
  visit("specular_ior", pbr.specular_ior, kIndexOfRefraction);
  visit("specular_rotation", pbr.specular_rotation, kAnyNumber);
  visit("specular_stretch", pbr.specular_stretch, kShare);
  visit("specular_level", pbr.specular_level, kShare);
  visit("specular_facing_color", pbr.specular_facing_color, kAmount);
  visit("transmission_weight", pbr.transmission_weight, kShare);
  visit("transmission_color", pbr.transmission_color, kShare);
  visit("subsurface_weight", pbr.subsurface_weight, kShare);
  visit("subsurface_color", pbr.subsurface_color, kShare);
  visit("subsurface_scatter_anisotropy", pbr.subsurface_scatter_anisotropy, kSignedShare);
  visit("coat_weight", pbr.coat_weight, kShare);
  visit("coat_color", pbr.coat_color, kShare);
  visit("coat_roughness", pbr.coat_roughness, kShare);
  visit("coat_roughness_anisotropy", pbr.coat_roughness_anisotropy, kShare);
  visit("coat_ior", pbr.coat_ior, kIndexOfRefraction);
  visit("coat_darkening", pbr.coat_darkening, kShare);
  visit("coat_rotation", pbr.coat_rotation, kAnyNumber);
  visit("coat_wetting", pbr.coat_wetting, kShare);
  visit("fuzz_weight", pbr.fuzz_weight, kShare);
  visit("fuzz_color", pbr.fuzz_color, kShare);
  visit("fuzz_roughness", pbr.fuzz_roughness, kShare);
  visit("fuzz_darkening", pbr.fuzz_darkening, kShare);
  visit("thin_film_weight", pbr.thin_film_weight, kShare);
  visit("thin_film_thickness", pbr.thin_film_thickness, Range{0, 100});
  visit("thin_film_ior", pbr.thin_film_ior, kIndexOfRefraction);
  visit("geometry_coat_normal", pbr.geometry_coat_normal, kAnyNumber);
  visit("geometry_tangent", pbr.geometry_tangent, kAmount);
  visit("geometry_coat_tangent", pbr.geometry_coat_tangent, kAmount);
}

template <class AnyPrincipled, class Visit>
void for_each_principled_input(AnyPrincipled& principled, Visit&& visit) {
  visit("metallic", principled.metallic, kShare);
  visit("spec_trans", principled.spec_trans, kShare);
  visit("spec_tint", principled.spec_tint, kShare);
  visit("anisotropic", principled.anisotropic, kShare);
  visit("sheen", principled.sheen, kAmount);
  visit("sheen_tint", principled.sheen_tint, kShare);
  visit("flatness", principled.flatness, kShare);
  visit("clearcoat", principled.clearcoat, kAmount);
  visit("clearcoat_gloss", principled.clearcoat_gloss, kShare);
  visit("diff_trans", principled.diff_trans, Range{0, 2});
}

}  // namespace lambent
