#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "image/image.h"

namespace lambent {

enum class TextureKind { kImage, kChecker };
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

  std::filesystem::path file;
  std::shared_ptr<const TextureImage> pixels;  // Used as they are in place of `file`, if set.
  // See read_texture. "auto" is "raw" where the input is not a colour (roughness, bump, normal...).
  std::string color_space = "auto";
  TextureFilter filter = TextureFilter::kBilinear;
  Wrap wrap = Wrap::kRepeat;
  Channel channel = Channel::kRgb;

  // A checker has 2x2 squares on the unit square; the one at (0, 0) has the first colour.
  std::array<Color, 2> checker_colors{{{0.8f, 0.8f, 0.8f}, {0.2f, 0.2f, 0.2f}}};
};

// A value, times a texture (an index into Scene::textures) if there is one.
template <class T>
struct Input {
  T value{};
  std::optional<uint32_t> texture{};
};
using ColorInput = Input<Color>;
using FloatInput = Input<float>;

enum class MaterialKind { kDiffuse, kConductor, kDielectric, kPlastic, kMix };
enum class Distribution { kGgx, kBeckmann };
// How roughness gives the microfacet distribution's alpha: squared, or as it is.
enum class RoughnessScale { kPerceptual, kAlpha };

struct ComplexIor {
  Color eta, k;
};

struct Material {
  std::string name;
  Location location;
  MaterialKind kind = MaterialKind::kDiffuse;

  // For light path expressions: on all its lobes, as its name is, and on each kind of lobe.
  std::vector<std::string> labels;
  std::vector<std::string> diffuse_labels, specular_labels, transmission_labels;

  // Diffuse and plastic: the albedo. Conductor: the colour seen head-on, unless it has a complex_ior.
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

  float ior = 1.5f;  // Inside over outside. Dielectric and plastic.
  std::optional<ComplexIor> complex_ior;
  bool thin = false;  // Dielectric: one surface stands for a sheet, so light is not bent.
  // Plastic: light that the coat reflects back inside is coloured again, which deepens the colour.
  bool nonlinear = false;
  Color absorption{0, 0, 0};  // Per unit of length, inside a closed object.

  // Mix: indices into Scene::materials; `amount` is the share of the second. The parts bring their
  // scattering, opacity, sides and normals. Emission and absorption are the mix's own.
  std::array<uint32_t, 2> parts{};
  FloatInput amount{0.5f};

  FloatInput opacity{1};  // What is not opaque lets light straight through.
  // A one-sided material is black from behind. Dielectrics always have two sides.
  bool two_sided = true;
  std::optional<uint32_t> back;  // Another material for the back face.

  ColorInput emission{{0, 0, 0}};  // Radiance, from the front face.
  bool emission_two_sided = false;

  FloatInput bump{1};        // Height along the normal in scene units; needs a texture.
  FloatInput normal_map{1};  // Strength, and a tangent-space map with green along +v.
};

// Calls visit(name, input) for each input of a Material, const or not, that can have a texture.
template <class AnyMaterial, class Visit>
void for_each_input(AnyMaterial& material, Visit&& visit) {
  visit("color", material.color);
  visit("specular_tint", material.specular_tint);
  visit("transmission_tint", material.transmission_tint);
  visit("translucency", material.translucency);
  visit("roughness", material.roughness);
  if (material.roughness_v) visit("roughness_v", *material.roughness_v);
  visit("amount", material.amount);
  visit("opacity", material.opacity);
  visit("emission", material.emission);
  visit("bump", material.bump);
  visit("normal_map", material.normal_map);
}

}  // namespace lambent
