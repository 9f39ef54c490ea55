#pragma once

#include "scene/keys/keys.h"

namespace lambent::native {

template <>
inline constexpr std::array kWords<TextureKind>{"image", "checker", "attribute", "noise", "solid_checker"};
template <>
inline constexpr std::array kWords<TextureSpace>{"object", "world"};
template <>
inline constexpr std::array kWords<NoiseShape>{"patch", "vein"};
template <>
inline constexpr std::array kWords<TextureFilter>{"bilinear", "nearest"};
template <>
inline constexpr std::array kWords<Wrap>{"repeat", "clamp", "mirror"};
template <>
inline constexpr std::array kWords<Channel>{"rgb", "red", "green", "blue", "alpha"};
template <>
inline constexpr std::array kWords<MaterialKind>{"diffuse", "conductor", "dielectric", "plastic", "mix",
                                                 "classic", "openpbr",   "principled", "volume",  "hair"};
template <>
inline constexpr std::array kWords<Pigment>{"melanin", "color", "sigma_a"};
template <>
inline constexpr std::array kWords<Fibre>{"strip", "tube"};
template <>
inline constexpr std::array kWords<SubsurfaceMethod>{"walk", "diffusion"};
template <>
inline constexpr std::array kWords<GridEdge>{"hold", "fade"};
template <>
inline constexpr std::array kWords<GridFilter>{"trilinear", "nearest"};
template <>
inline constexpr std::array kWords<Brdf>{"phong",           "modified_phong",       "normalized_phong",
                                         "blinn_phong",     "modified_blinn_phong", "normalized_blinn_phong",
                                         "torrance_sparrow"};
template <>
inline constexpr std::array kWords<Sharp>{"mirror", "conductor", "glass"};
template <>
inline constexpr std::array kWords<NormalRule>{"metric", "texel"};
template <>
inline constexpr std::array kWords<Distribution>{"ggx", "beckmann"};
template <>
inline constexpr std::array kWords<RoughnessScale>{"perceptual", "alpha"};

template <class Key>
void for_each_key(Texture& texture, Key&& key) {
  key("type", texture.kind, true);
  const bool image = texture.kind == TextureKind::kImage;
  const bool noise = texture.kind == TextureKind::kNoise;
  const bool solid = noise || texture.kind == TextureKind::kSolidChecker;
  key("file", texture.file, image);
  key("color_space", texture.color_space, image);
  key("filter", texture.filter, image);
  key("wrap", texture.wrap, image);
  key("wrap_v", texture.wrap_v, image);
  key("corner_texels", texture.corner_texels, image);
  key("channel", texture.channel, true);
  const bool attribute = texture.kind == TextureKind::kAttribute;
  key("attribute", texture.attribute, !solid);
  key("uv_attribute", texture.uv_attribute, !solid && !attribute);
  key("colors", texture.checker_colors, !image && !noise && !attribute);
  key("gain", texture.gain, true);
  key("bias", texture.bias, true);
  key("cutoff", texture.cutoff, true);
  key("space", texture.space, true);
  key("solid_scale", texture.solid_scale, solid);
  key("solid_offset", texture.solid_offset, solid);
  key("noise_shape", texture.noise_shape, noise);
  key("octaves", texture.octaves, noise);
  key("permutation", texture.permutation, noise);
  key("matrix", texture.uv_matrix, true);
}

template <class Key>
void for_each_key(Classic& classic, bool applies, Key&& key) {
  key("ambient", classic.ambient, applies);
  key("specular", classic.specular, applies);
  key("exponent", classic.exponent, applies);
  key("brdf", classic.brdf, applies);
  key("sharp", classic.sharp, applies);
  key("mirror", classic.mirror, applies && classic.sharp != Sharp::kGlass);
  key("blur", classic.blur, applies);
  key("schlick", classic.schlick, applies);
  key("extinction", classic.extinction, applies);
  key("facet_ior", classic.facet_ior, applies && classic.brdf == Brdf::kTorranceSparrow);
  key("fresnel_diffuse", classic.fresnel_diffuse, applies && classic.brdf == Brdf::kTorranceSparrow);
  key("turns_normal", classic.turns_normal, applies);
}

template <class Key>
void for_each_key(OpenPbr& pbr, bool applies, Key&& key) {
  for_each_openpbr_input(pbr,
                         [&](const char* name, auto& input, Range /*range*/) { key(name, input, applies); });
  key("transmission_depth", pbr.transmission_depth, applies);
  key("transmission_scatter", pbr.transmission_scatter, applies);
  key("transmission_scatter_anisotropy", pbr.transmission_scatter_anisotropy, applies);
  key("transmission_dispersion_scale", pbr.transmission_dispersion_scale, applies);
  key("transmission_dispersion_abbe_number", pbr.transmission_dispersion_abbe_number, applies);
  key("subsurface_radius", pbr.subsurface_radius, applies);
  key("subsurface_radius_scale", pbr.subsurface_radius_scale, applies);
  key("subsurface_method", pbr.subsurface_method, applies);
  key("geometry_thin_walled", pbr.geometry_thin_walled, applies);
}

// Its colour has the key of the material's, and is listed there.
template <class Key>
void for_each_key(Hair& hair, bool applies, Key&& key) {
  key("eumelanin", hair.eumelanin, applies && hair.pigment == Pigment::kMelanin);
  key("pheomelanin", hair.pheomelanin, applies && hair.pigment == Pigment::kMelanin);
  key("sigma_a", hair.sigma_a, applies && hair.pigment == Pigment::kSigmaA);
  key("beta_m", hair.beta_m, applies);
  key("beta_n", hair.beta_n, applies);
  key("alpha", hair.alpha, applies);
  key("eta", hair.eta, applies);
}

template <class Key>
void for_each_key(Medium& medium, Key&& key) {
  key("absorption", medium.absorption, true);
  key("scattering", medium.scattering, true);
  key("scatter_anisotropy", medium.anisotropy, true);
  key("glow", medium.glow, true);
  key("density", medium.density, true);
  key("albedo", medium.albedo, max_component(medium.scattering) > 0);
  key("glow_field", medium.glow_field, true);
  key("fields_in_world", medium.fields_in_world, true);
  key("priority", medium.priority, true);
}

template <class Key>
void for_each_key(Material& material, Key&& key) {
  key("type", material.kind, true);
  const bool diffuse = material.kind == MaterialKind::kDiffuse;
  const bool conductor = material.kind == MaterialKind::kConductor;
  const bool dielectric = material.kind == MaterialKind::kDielectric;
  const bool plastic = material.kind == MaterialKind::kPlastic;
  const bool mix = material.kind == MaterialKind::kMix;
  const bool classic = material.kind == MaterialKind::kClassic;
  const bool openpbr = material.kind == MaterialKind::kOpenPbr;
  const bool principled = material.kind == MaterialKind::kPrincipled;
  const bool glossy = conductor || dielectric || plastic;
  key("complex_ior", material.complex_ior, conductor);
  const bool hair = material.kind == MaterialKind::kHair;
  key("pigment", material.hair.pigment, hair);
  key("color", hair ? material.hair.color : material.color,
      diffuse || classic || plastic || principled || (conductor && !material.complex_ior) ||
          (hair && material.hair.pigment == Pigment::kColor));
  for_each_key(material.hair, hair, key);
  key("fibre", material.hair.fibre, hair || mix);
  key("translucency", material.translucency, diffuse);
  key("specular_tint", material.specular_tint, glossy);
  key("transmission_tint", material.transmission_tint, dielectric);
  key("roughness", material.roughness, glossy || principled);
  key("roughness_v", material.roughness_v, glossy);
  key("roughness_scale", material.roughness_scale, glossy);
  key("distribution", material.distribution, glossy);
  key("multiple_scattering", material.multiple_scattering, glossy);
  key("correlated_masking", material.correlated_masking, glossy && !plastic && !material.multiple_scattering);
  key("ior", material.ior, dielectric || plastic || classic || principled);
  for_each_key(material.classic, classic, key);
  for_each_key(material.openpbr, openpbr, key);
  for_each_principled_input(material.principled, [&](const char* name, auto& input, Range /*range*/) {
    key(name, input, principled);
  });
  key("thin", material.thin, dielectric || principled);
  key("nonlinear", material.nonlinear, plastic);
  key("parts", MixParts{material.parts}, mix);
  key("amount", material.amount, mix);
  key("opacity", material.opacity, true);
  key("two_sided", material.two_sided, !dielectric);
  key("back", Reference<Material>{material.back}, true);
  key("bump", material.bump, true);
  key("normal_map", material.normal_map, true);
  key("normal_rule", material.normal_rule, true);
  key("tangents", material.tangents, true);
  for_each_key(material.medium, key);
  key("interior", Reference<Material>{material.interior}, true);
  key("exterior", Reference<Material>{material.exterior}, true);
  key("emission", material.emission, true);
  key("emission_two_sided", material.emission_two_sided, true);
  key("unlit", material.unlit, true);
  key("labels", material.labels, true);
  key("diffuse_labels", material.diffuse_labels, !conductor && !dielectric);
  key("specular_labels", material.specular_labels, !diffuse);
  key("transmission_labels", material.transmission_labels, true);
}

}  // namespace lambent::native
