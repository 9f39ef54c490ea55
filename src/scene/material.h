#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "image/image.h"
#include "scene/layered.h"
#include "scene/medium.h"

namespace lambent {

// Noise and the solid checker are solid: they depend on the point in space, and not on uv.
// An attribute texture is white, so it gives its attribute alone.
enum class TextureKind { kImage, kChecker, kAttribute, kNoise, kSolidChecker };
// A sphere's object space is that of the unit sphere.
enum class TextureSpace { kObject, kWorld };
// How Perlin's sum s becomes a grey: (s + 1) / 2, or |s|.
enum class NoiseShape { kPatch, kVein };
enum class TextureFilter { kBilinear, kNearest };
enum class Wrap { kRepeat, kClamp, kMirror };
// With kRgb, an input that takes one number gets the luminance.
enum class Channel { kRgb, kRed, kGreen, kBlue, kAlpha };

// (0, 0) is an image's bottom left corner and (1, 1) its top right.
struct Texture {
  std::string name;
  Location location;
  TextureKind kind = TextureKind::kImage;
  // The texture is read at (m[0] u + m[1] v + m[2], m[3] u + m[4] v + m[5]).
  std::array<float, 6> uv_matrix{1, 0, 0, 0, 1, 0};

  std::filesystem::path file;                  // It may name tiles; see image/udim.h.
  std::shared_ptr<const TextureImage> pixels;  // Used as they are in place of `file`, if set.
  // The bytes of an image file that lies inside a scene file. If set, `file` only names it.
  std::shared_ptr<const std::string> embedded;
  // See read_texture. "auto" is "raw" where the input is not a colour (roughness, bump, normal...).
  std::string color_space = "auto";
  TextureFilter filter = TextureFilter::kBilinear;
  Wrap wrap = Wrap::kRepeat;
  std::optional<Wrap> wrap_v;  // If set, `wrap` holds along u alone.
  Channel channel = Channel::kRgb;

  // Names of Mesh::attributes. The first multiplies the texture before its gain, where a mesh has it. The
  // second holds the coordinates to use in place of the mesh's uvs.
  std::string attribute, uv_attribute;

  // A checker has 2x2 squares on the unit square; the one at (0, 0) has the first colour.
  std::array<Color, 2> checker_colors{{{0.8f, 0.8f, 0.8f}, {0.2f, 0.2f, 0.2f}}};

  // Bilinear: texel i lies at i / width, counted from the top left, in place of (i + 0.5) / width, and the
  // last row and column blend with nothing, even if the image repeats.
  bool corner_texels = false;
  // What any texture gives is its value x gain + bias. A bias blends it with a colour.
  float gain = 1;
  Color bias{0, 0, 0};
  std::optional<float> cutoff;  // If set, that then becomes 1 where it reaches this, and 0 elsewhere.

  // Where a solid texture is read, and where NormalRule::kTexel tilts the normal.
  TextureSpace space = TextureSpace::kObject;
  // A solid texture is read at (point + solid_offset) x solid_scale. The solid checker truncates each
  // coordinate towards zero, and has the first colour where their sum is even.
  float solid_scale = 1;
  float solid_offset = 0;
  NoiseShape noise_shape = NoiseShape::kPatch;
  uint32_t octaves = 1;  // 1 to 16. Octave i adds 2^-i noise(2^i point), before the shape.
  // The corner (i, j, k) has Perlin's gradient P(i + P(j + P(k))), with P(m) = permutation[|m| mod 16] < 16.
  std::array<uint32_t, 16> permutation{4, 10, 11, 15, 14, 5, 13, 1, 6, 9, 3, 7, 8, 2, 0, 12};
};

enum class MaterialKind {
  kDiffuse,
  kConductor,
  kDielectric,
  kPlastic,
  kMix,
  kClassic,
  kOpenPbr,
  kPrincipled,
  kVolume,  // No surface: just the boundary of a medium.
  kHair,
};
enum class Distribution { kGgx, kBeckmann };
// How roughness gives the microfacet distribution's alpha: squared, or as it is.
enum class RoughnessScale { kPerceptual, kAlpha };

struct ComplexIor {
  Color eta, k;
};

// With kd = Material::color, ci the cosine to the light, cr that of the view to the light's mirror image,
// ch that of the half vector to the normal, and p the exponent, the BRDF is:
enum class Brdf {
  kPhong,                 // kd + ks cr^p / ci
  kModifiedPhong,         // kd + ks cr^p
  kNormalizedPhong,       // kd / pi + ks (p + 2) / (2 pi) cr^p
  kBlinnPhong,            // kd + ks ch^p / ci
  kModifiedBlinnPhong,    // kd + ks ch^p
  kNormalizedBlinnPhong,  // kd / pi + ks (p + 8) / (8 pi) ch^p
  kTorranceSparrow,       // kd / pi + ks D F G / (4 ci co), with D = (p + 2) / (2 pi) ch^p and V-groove G
};

// What a classic material adds to its BRDF.
enum class Sharp {
  kMirror,     // `mirror` x the reflection; nothing if that is black.
  kConductor,  // The same, times the Fresnel term of a good conductor with Material::ior and `extinction`.
  // Reflection and refraction by Material::ior, with Material::medium, and no change of radiance with
  // the index. `mirror` does not count. The BRDF and the ambient light are on the outside alone.
  kGlass,
};

// The material of the textbook ray tracer. It need not conserve energy, so colours may exceed 1.
struct Classic {
  Color ambient{0, 0, 0};          // Times each ambient light.
  ColorInput specular{{0, 0, 0}};  // ks.
  float exponent = 1;
  Brdf brdf = Brdf::kBlinnPhong;

  Sharp sharp = Sharp::kMirror;
  Color mirror{0, 0, 0};
  // A sharp ray is moved sideways by up to half of this along two axes, and made a unit again.
  float blur = 0;

  // Schlick's approximation, for glass (at the cosine on the side of lower index) and for Torrance-Sparrow
  // (with `facet_ior`). Otherwise glass is exact, and Torrance-Sparrow has the conductor's term.
  bool schlick = false;
  float facet_ior = 1.5f;
  float extinction = 0;
  bool fresnel_diffuse = false;  // Torrance-Sparrow: kd is multiplied by 1 - F.
  // If not, the back is shaded with the front's normal, so it shows the front's light. Glass always turns.
  bool turns_normal = true;
};

// Which of a Hair's inputs say what it absorbs.
enum class Pigment { kMelanin, kColor, kSigmaA };
// What stands for a fibre. On both, u runs along it. v goes from 0 to 1 across a strip, and once around a
// tube.
enum class Fibre { kStrip, kTube };

// Chiang et al. 2016, "A practical and controllable hair and fur model for production path tracing", with
// pbrt's names and defaults.
struct Hair {
  Pigment pigment = Pigment::kMelanin;
  FloatInput eumelanin{1.3f}, pheomelanin{0};
  ColorInput color{{0.5f, 0.5f, 0.5f}};    // Of a mass of hair, after many bounces.
  ColorInput sigma_a{{0.5f, 0.5f, 0.5f}};  // Absorption per radius.
  FloatInput beta_m{0.3f}, beta_n{0.3f};   // Roughness along the fibre, and around it.
  FloatInput alpha{2};                     // The tilt of its scales, in degrees.
  float eta = 1.55f;
  Fibre fibre = Fibre::kStrip;
};

// Calls visit(name, input, range) for each input of a Hair, const or not.
template <class AnyHair, class Visit>
void for_each_hair_input(AnyHair& hair, Visit&& visit) {
  visit("eumelanin", hair.eumelanin, kAmount);
  visit("pheomelanin", hair.pheomelanin, kAmount);
  visit("color", hair.color, kShare);
  visit("sigma_a", hair.sigma_a, kAmount);
  visit("beta_m", hair.beta_m, kShare);
  visit("beta_n", hair.beta_n, kShare);
  visit("alpha", hair.alpha, Range{-90, 90});
}

// How an image tilts the normal. With kTexel, X and Y are the derivatives of position by the image's
// coordinates (0 to 1, right and down), in the texture's space:
//   bump        (X + dx n) x (Y + dy n), where dx is the mean of R, G and B of the next texel to the right,
//               less that of the nearest texel, times the input's value; dy is the same downwards
//   normal map  m.x unit(X) + m.y unit(Y) + m.z n, where m = 2 texel - 1
// Under either rule, a solid bump takes from n the tangential gradient of its height, in its space.
enum class NormalRule { kMetric, kTexel };

struct Material {
  std::string name;
  Location location;
  MaterialKind kind = MaterialKind::kDiffuse;

  // For light path expressions: on all its lobes, as its name is, and on each kind of lobe.
  std::vector<std::string> labels;
  std::vector<std::string> diffuse_labels, specular_labels, transmission_labels;

  // Classic: kd. Diffuse and plastic: the albedo. Conductor: the colour seen head-on, unless it has a
  // complex_ior.
  ColorInput color{{0.8f, 0.8f, 0.8f}};
  // Multiplies the reflection of a conductor, a dielectric or a plastic's coat.
  ColorInput specular_tint{{1, 1, 1}};
  // Multiplies what a dielectric lets through, at each crossing.
  ColorInput transmission_tint{{1, 1, 1}};
  // Diffuse: the albedo of what is scattered to the other side (a leaf, a lampshade).
  ColorInput translucency{{0, 0, 0}};

  FloatInput roughness{0};
  std::optional<FloatInput> roughness_v;  // If set, `roughness` holds along u alone: anisotropy.
  RoughnessScale roughness_scale = RoughnessScale::kPerceptual;
  Distribution distribution = Distribution::kGgx;
  // Restores the energy that single scattering on microfacets loses.
  bool multiple_scattering = true;
  // Conductor and dielectric, without multiple scattering: Smith's height-correlated masking and shadowing.
  bool correlated_masking = false;

  float ior = 1.5f;  // Inside over outside. Dielectric and plastic.
  std::optional<ComplexIor> complex_ior;
  bool thin = false;  // Dielectric: one surface stands for a sheet, so light is not bent.
  // Plastic: light that the coat reflects back inside is coloured again, which deepens the colour.
  bool nonlinear = false;

  Medium medium;  // What fills a closed object.
  // Other materials, whose media lie behind and in front of the surface. The first replaces `medium`. Without
  // the second, what surrounds the object goes on around it.
  std::optional<uint32_t> interior, exterior;

  Classic classic;
  OpenPbr openpbr;
  Principled principled;
  Hair hair;

  // Mix: indices into Scene::materials; `amount` is the share of the second. The parts bring their
  // scattering, opacity, sides and normals. Emission and medium are the mix's own.
  std::array<uint32_t, 2> parts{};
  FloatInput amount{0.5f};

  FloatInput opacity{1};  // What is not opaque lets light straight through.
  // A one-sided material is black from behind. Dielectrics always have two sides.
  bool two_sided = true;
  std::optional<uint32_t> back;  // Another material for the back face.

  ColorInput emission{{0, 0, 0}};  // Radiance, from the front face.
  bool emission_two_sided = false;
  // The emission is seen, also in mirrors and through glass, but lights nothing. Only then may its texture
  // be solid, or its object move or be a plane.
  bool unlit = false;

  FloatInput bump{1};        // Height along the normal in scene units; needs a texture.
  FloatInput normal_map{1};  // Strength, and a tangent-space map with green along +v.
  NormalRule normal_rule = NormalRule::kMetric;
  // An attribute texture with the direction of +u in object space, for normal maps and anisotropy. Without
  // it, and on a mesh that lacks the attribute, each triangle's uvs give the direction.
  FloatInput tangents{1};
};

// Calls visit(name, input) for each input of a Material, const or not, that can have a texture.
template <class AnyMaterial, class Visit>
void for_each_input(AnyMaterial& material, Visit&& visit) {
  visit("color", material.color);
  visit("specular_tint", material.specular_tint);
  visit("transmission_tint", material.transmission_tint);
  visit("specular", material.classic.specular);
  visit("translucency", material.translucency);
  visit("roughness", material.roughness);
  if (material.roughness_v) visit("roughness_v", *material.roughness_v);
  visit("amount", material.amount);
  visit("opacity", material.opacity);
  visit("emission", material.emission);
  visit("bump", material.bump);
  visit("normal_map", material.normal_map);
  visit("tangents", material.tangents);
  const auto without_range = [&](const char* name, auto& input, Range /*range*/) { visit(name, input); };
  for_each_openpbr_input(material.openpbr, without_range);
  for_each_principled_input(material.principled, without_range);
  for_each_hair_input(material.hair, without_range);
}

}  // namespace lambent
