#pragma once

// The keys of each kind of part, declared once for the reader and the writer. `for_each_key` calls
// key(name, value, applies); a condition may depend on the keys above it. Keys that are only
// shorthands, and those of transforms and geometry, are in the reader.

#include <array>
#include <optional>
#include <vector>

#include "scene/scene.h"

namespace lambent::native {

// The words for an enumeration, in the order of its values.
template <class Enum>
inline constexpr std::nullptr_t kWords{};
template <>
inline constexpr std::array kWords<Projection>{"perspective", "orthographic", "panoramic", "fisheye"};
template <>
inline constexpr std::array kWords<Fit>{"width", "height", "diagonal", "smaller", "larger"};
template <>
inline constexpr std::array kWords<LightKind>{"point",       "spot", "directional", "area",
                                              "environment", "sky",  "ambient",     "background"};
template <>
inline constexpr std::array kWords<AreaShape>{"rectangle", "disc", "sphere"};
template <>
inline constexpr std::array kWords<TextureKind>{"image", "checker", "noise", "solid_checker"};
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
inline constexpr std::array kWords<MaterialKind>{"diffuse", "conductor", "dielectric",
                                                 "plastic", "mix",       "classic"};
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
template <>
inline constexpr std::array kWords<Shape>{"group", "instance",  "mesh", "sphere",
                                          "disc",  "rectangle", "cube", "plane"};

template <class Enum>
const char* word_for(Enum value) {
  return kWords<Enum>.at(static_cast<size_t>(value));
}

// How messages call a kind of part, and where a scene keeps it. Its tables are [NOUNs.NAME].
template <class Part>
struct Section {
  const char* noun;
  std::vector<Part> Scene::* parts;
};
template <class Part>
inline constexpr Section<Part> kSection{};
template <>
inline constexpr Section<Camera> kSection<Camera>{"camera", &Scene::cameras};
template <>
inline constexpr Section<Light> kSection<Light>{"light", &Scene::lights};
template <>
inline constexpr Section<Texture> kSection<Texture>{"texture", &Scene::textures};
template <>
inline constexpr Section<Material> kSection<Material>{"material", &Scene::materials};
template <>
inline constexpr Section<Object> kSection<Object>{"object", &Scene::objects};

// An index into the parts of one kind, which a file gives by name.
template <class Part>
struct Reference {
  std::optional<uint32_t>& index;
};
struct MixParts {
  std::array<uint32_t, 2>& indices;
};

// Indices into the objects, which a file gives by name or wildcard.
struct ObjectList {
  std::vector<uint32_t>& indices;
};
// Whether `role` is `meant`.
struct RoleFlag {
  Role& role;
  Role meant;
};

template <class Key>
void for_each_key(LightLinks& links, Key&& key) {
  key("shines_on", ObjectList{links.only}, true);
  key("never_shines_on", ObjectList{links.except}, true);
}

template <class Key>
void for_each_key(Traits& traits, Key&& key) {
  key("labels", traits.labels, true);
  key("visibility", traits.visibility, true);
  key("light_group", traits.light_group, true);
  key("is_light", traits.is_light, true);
  for_each_key(traits.links, key);
}

template <class Key>
void for_each_key(Camera& camera, Key&& key) {
  key("type", camera.projection, true);
  const bool perspective = camera.projection == Projection::kPerspective;
  const bool orthographic = camera.projection == Projection::kOrthographic;
  const bool angular = perspective || camera.projection == Projection::kFisheye;
  key("intrinsics", camera.intrinsics, angular);
  key("focal_length", camera.focal_length, angular && !camera.intrinsics);
  key("film_back", camera.film_back, angular && !camera.intrinsics && camera.focal_length);
  key("fov", camera.fov, angular && !camera.intrinsics && !camera.focal_length);
  key("size", camera.size, orthographic);
  key("fit", camera.fit, angular || orthographic);
  key("shift", camera.shift, angular || orthographic);
  key("distortion", camera.distortion, perspective);
  key("aperture_radius", camera.aperture_radius, true);
  key("square_aperture", camera.square_aperture, true);
  key("focus_distance", camera.focus_distance, true);
  key("near_clip", camera.near_clip, true);
  key("far_clip", camera.far_clip, true);
  key("outputs", camera.outputs, true);
  key("settings", camera.settings, true);
}

template <class Key>
void for_each_key(Light& light, Key&& key) {
  key("type", light.kind, true);
  const auto is = [&](LightKind kind) { return light.kind == kind; };
  key("hidden", light.hidden, true);
  key("color", light.color, true);
  key("intensity", light.intensity, true);
  key("inner_angle", light.inner_angle, is(LightKind::kSpot));
  key("outer_angle", light.outer_angle, is(LightKind::kSpot));
  key("falloff_exponent", light.falloff_exponent, is(LightKind::kSpot));
  key("angular_diameter", light.angular_diameter, is(LightKind::kDirectional));
  key("shape", light.shape, is(LightKind::kArea));
  key("two_sided", light.two_sided, is(LightKind::kArea));
  key("invisible", light.invisible, is(LightKind::kArea));
  key("texture", Reference<Texture>{light.texture}, is(LightKind::kBackground));
  key("file", light.file, is(LightKind::kEnvironment));
  key("color_space", light.color_space, is(LightKind::kEnvironment));
  key("sun_elevation", light.sky.sun_elevation, is(LightKind::kSky));
  key("sun_azimuth", light.sky.sun_azimuth, is(LightKind::kSky));
  key("turbidity", light.sky.turbidity, is(LightKind::kSky));
  key("ground_albedo", light.sky.ground_albedo, is(LightKind::kSky));
  key("sun", light.sky.sun, is(LightKind::kSky));
  for_each_key(light.traits, key);
}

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
  key("corner_texels", texture.corner_texels, image);
  key("channel", texture.channel, true);
  key("colors", texture.checker_colors, !image && !noise);
  key("gain", texture.gain, true);
  key("bias", texture.bias, true);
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
void for_each_key(Material& material, Key&& key) {
  key("type", material.kind, true);
  const bool diffuse = material.kind == MaterialKind::kDiffuse;
  const bool conductor = material.kind == MaterialKind::kConductor;
  const bool dielectric = material.kind == MaterialKind::kDielectric;
  const bool plastic = material.kind == MaterialKind::kPlastic;
  const bool mix = material.kind == MaterialKind::kMix;
  const bool classic = material.kind == MaterialKind::kClassic;
  const bool glossy = conductor || dielectric || plastic;
  key("complex_ior", material.complex_ior, conductor);
  key("color", material.color, diffuse || classic || plastic || (conductor && !material.complex_ior));
  key("translucency", material.translucency, diffuse);
  key("specular_tint", material.specular_tint, glossy);
  key("transmission_tint", material.transmission_tint, dielectric);
  key("roughness", material.roughness, glossy);
  key("roughness_v", material.roughness_v, glossy);
  key("roughness_scale", material.roughness_scale, glossy);
  key("distribution", material.distribution, glossy);
  key("multiple_scattering", material.multiple_scattering, glossy);
  key("ior", material.ior, dielectric || plastic || classic);
  for_each_key(material.classic, classic, key);
  key("thin", material.thin, dielectric);
  key("nonlinear", material.nonlinear, plastic);
  key("parts", MixParts{material.parts}, mix);
  key("amount", material.amount, mix);
  key("opacity", material.opacity, true);
  key("two_sided", material.two_sided, !dielectric);
  key("back", Reference<Material>{material.back}, true);
  key("bump", material.bump, true);
  key("normal_map", material.normal_map, true);
  key("normal_rule", material.normal_rule, true);
  key("absorption", material.absorption, true);
  key("emission", material.emission, true);
  key("emission_two_sided", material.emission_two_sided, true);
  key("unlit", material.unlit, true);
  key("labels", material.labels, true);
  key("diffuse_labels", material.diffuse_labels, diffuse || plastic || classic || mix);
  key("specular_labels", material.specular_labels, glossy || classic || mix);
  key("transmission_labels", material.transmission_labels, true);
}

template <class Key>
void for_each_key(Object& object, Key&& key) {
  key("material", Reference<Material>{object.material}, true);
  key("parent", Reference<Object>{object.parent}, true);
  key("hidden", object.hidden, true);
  key("flip_normals", object.flip_normals, is_shape(object));
  key("cull_back_faces", object.cull_back_faces, is_shape(object));
  key("motion", object.motion, is_shape(object));
  key("holdout", RoleFlag{object.traits.role, Role::kHoldout}, true);
  key("shadow_catcher", RoleFlag{object.traits.role, Role::kShadowCatcher}, true);
  for_each_key(object.traits, key);
}

}  // namespace lambent::native
