#include "formats/pbrt/recipe.h"

#include "formats/pbrt/colors.h"

namespace lambent::pbrt {
namespace {

Color level_of(const Pattern& pattern, const Color& fallback, std::string_view name, const Recipe& recipe) {
  if (pattern.is_constant()) return max(pattern.with_sources_at(0), {0, 0, 0});
  recipe.context.warnings.add(recipe.statement.where(name),
                              "'{}' of {} cannot be a texture; its default is used", name,
                              recipe.statement.title());
  return fallback;
}

}  // namespace

Color Recipe::constant(std::string_view name, const Color& fallback) const {
  return level_of(textures.color(statement, name, fallback), fallback, name, *this);
}

float Recipe::number(std::string_view name, float fallback) const {
  return level_of(textures.scalar(statement, name, fallback), all_three(fallback), name, *this).y;
}

float Recipe::ior(std::string_view name, float fallback) const {
  return ior_of(statement, name, number(name, fallback), context);
}

std::array<Pattern, 2> Recipe::alphas(const std::string& prefix, float roughness, bool may_be_sharp) const {
  const bool remap = statement.flag("remaproughness", true);
  const Pattern both = textures.scalar(statement, prefix + "roughness", roughness);
  const Pattern u = textures.scalar(statement, prefix + "uroughness", both);
  const Pattern v = textures.scalar(statement, prefix + "vroughness", statement.type == "uber" ? u : both);
  const auto alpha = [&](const Pattern& given) {
    return !remap || (may_be_sharp && given.is_black()) ? given
           : context.v3                                 ? given.v3_alpha()
                                                        : given.power(0.5f);
  };
  return {alpha(u), alpha(v)};
}

Material Recipe::facets(MaterialKind kind, float roughness) const {
  const auto [u, v] = alphas("", roughness, kind == MaterialKind::kDielectric);
  Material material;
  material.kind = kind;
  material.roughness_scale = RoughnessScale::kAlpha;
  material.multiple_scattering = false;
  material.correlated_masking = kind != MaterialKind::kPlastic;
  material.roughness = inputs.scalar(u);
  const FloatInput along_v = inputs.scalar(v);
  if (along_v.value != material.roughness.value || along_v.texture != material.roughness.texture)
    material.roughness_v = along_v;
  return material;
}

Material Recipe::diffuse(const Pattern& reflectance, const Pattern& transmittance) const {
  Material material;
  material.color = inputs.color(reflectance);
  material.translucency = inputs.color(transmittance);
  return material;
}

// An even mix of terms that are each as many times brighter as there are of them.
Material Recipe::sum(std::vector<Material> terms) const {
  const auto weights = [](Material& term) {
    const bool is_diffuse = term.kind == MaterialKind::kDiffuse;
    Color& reflected = (is_diffuse ? term.color : term.specular_tint).value;
    Color& transmitted = (is_diffuse ? term.translucency : term.transmission_tint).value;
    return std::tie(reflected, transmitted);
  };
  std::erase_if(terms, [&](Material& term) {
    const auto [reflected, transmitted] = weights(term);
    const bool transmits = term.kind == MaterialKind::kDiffuse || term.kind == MaterialKind::kDielectric;
    return max_component(reflected + only<float>(transmits, transmitted)) <= 0;
  });
  if (terms.empty()) return diffuse(0.f);
  for (Material& term : terms) {
    const auto [reflected, transmitted] = weights(term);
    reflected *= static_cast<float>(terms.size());
    transmitted *= static_cast<float>(terms.size());
  }
  Material whole = std::move(terms.front());
  for (size_t i = 1; i < terms.size(); ++i) {
    Material both;
    both.kind = MaterialKind::kMix;
    both.parts = {add_part(std::move(whole)), add_part(std::move(terms[i]))};
    both.amount = {1 / static_cast<float>(i + 1)};
    whole = std::move(both);
  }
  return whole;
}

}  // namespace lambent::pbrt
