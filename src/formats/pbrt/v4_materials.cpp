#include "formats/pbrt/albedos.h"
#include "formats/pbrt/colors.h"
#include "formats/pbrt/media.h"
#include "formats/pbrt/recipe.h"
#include "scene/diffusion.h"

namespace lambent::pbrt {
namespace {

ComplexIor complex_ior(const Recipe& recipe, const std::string& prefix) {
  const ComplexIor copper = *named_metal("Cu");
  return {recipe.constant(prefix + "eta", copper.eta), recipe.constant(prefix + "k", copper.k)};
}

// pbrt takes an index of 1, and the extinction that gives this reflectance head-on.
ComplexIor ior_reflecting(const Color& color) {
  const auto extinction = [](float reflectance) {
    return 2 * std::sqrt(reflectance / std::max(1 - reflectance, 1e-4f));
  };
  return {{1, 1, 1}, {extinction(color.x), extinction(color.y), extinction(color.z)}};
}

Material conductor(const Recipe& recipe) {
  Material material = recipe.facets(MaterialKind::kConductor);
  if (!recipe.statement.has("reflectance")) {
    material.complex_ior = complex_ior(recipe, "");
    return material;
  }
  material.color = recipe.inputs.color(recipe.albedo("reflectance", 1));
  if (!material.color.texture) material.complex_ior = ior_reflecting(material.color.value);
  return material;
}

Coat coat_of(const Recipe& recipe, float ior) {
  const float albedo = std::min(average(recipe.constant("albedo", {0, 0, 0})), 1.f);
  if (albedo > 0) {
    recipe.context.warnings.add(recipe.statement.where("albedo"),
                                "a coat only absorbs; its scattering is left out");
  }
  recipe.statement.ignore({"g", "nsamples"});
  return {ior, recipe.number("thickness", 0.01f) * (1 - albedo), recipe.statement.integer("maxdepth", 10, 0)};
}

Material coated_diffuse(const Recipe& recipe) {
  Material material = recipe.facets(MaterialKind::kPlastic);
  material.ior = recipe.ior("eta", 1.5f);
  material.nonlinear = true;
  material.color = recipe.inputs.color(recipe.albedo("reflectance", 0.5f));
  const Coat coat = coat_of(recipe, material.ior);
  Color& color = material.color.value;
  if (material.color.texture) {
    color *= coat.plastic_color(0.5f) / 0.5f;
  } else {
    color = {coat.plastic_color(color.x), coat.plastic_color(color.y), coat.plastic_color(color.z)};
  }
  return material;
}

// Gives an OpenPBR lobe these alphas. If they vary, it is isotropic.
void set_alphas(const Recipe& recipe, const std::array<Pattern, 2>& alphas, FloatInput& roughness,
                FloatInput& anisotropy, FloatInput& rotation) {
  if (!alphas[0].is_constant() || !alphas[1].is_constant()) {
    roughness = recipe.inputs.scalar(Pattern::blend(alphas[0], alphas[1], 0.5f).power(0.5f).saturated());
    return;
  }
  const auto level = [](const Pattern& alpha) { return clamp(alpha.with_sources_at(0).y, 0.f, 1.f); };
  const float u = level(alphas[0]), v = level(alphas[1]);
  roughness = {std::pow((u * u + v * v) / 2, 0.25f)};
  anisotropy = {ratio_or_zero(std::abs(u - v), std::max(u, v))};
  rotation = {v > u ? 90.f : 0.f};
}

float usual_alpha(const std::array<Pattern, 2>& alphas) {
  return clamp(Pattern::blend(alphas[0], alphas[1], 0.5f).with_sources_at(0.5f).y, 0.f, 1.f);
}

Material coated_conductor(const Recipe& recipe) {
  Material material;
  material.kind = MaterialKind::kOpenPbr;
  OpenPbr& pbr = material.openpbr;
  const float ior = recipe.ior("interface.eta", 1.5f);
  pbr.base_metalness = pbr.coat_weight = {1};
  pbr.coat_ior = {ior};
  const std::array<Pattern, 2> top = recipe.alphas("interface.");
  set_alphas(recipe, top, pbr.coat_roughness, pbr.coat_roughness_anisotropy, pbr.coat_rotation);

  // What the coat does to the metal is worked out here: refraction spreads its reflection, and the bounces
  // between them darken it.
  pbr.coat_darkening = pbr.coat_wetting = {0};
  const auto [u, v] = recipe.alphas("conductor.");
  const float alpha = usual_alpha({u, v});
  const Pattern given = recipe.albedo("reflectance", 1);
  constexpr Color kUsualMetal{0.7f, 0.7f, 0.7f};
  const ComplexIor metal = !recipe.statement.has("reflectance")
                               ? complex_ior(recipe, "conductor.")
                               : ior_reflecting(given.is_constant() ? given.with_sources_at(0) : kUsualMetal);
  const Coat coat = coat_of(recipe, ior);
  const Coat::Reflection seen = coat.over_metal(reflectance_of(metal, ior), alpha, usual_alpha(top));
  const float seen_alpha = metal_alpha(seen.tilt);
  const auto widened = [&](const Pattern& own) {
    return alpha > 0 ? own * (seen_alpha / alpha) : Pattern(seen_alpha);
  };
  set_alphas(recipe, {widened(u), widened(v)}, pbr.specular_roughness, pbr.specular_roughness_anisotropy,
             pbr.specular_rotation);
  Color base = seen.albedo;
  for (int c = 0; c < 3 && given.is_constant(); ++c) {
    const Coat::Tinted tinted = coat.as_tinted(seen.facing_albedo[c], seen.albedo[c]);
    pbr.coat_color.value[c] = tinted.tint;
    base[c] = tinted.base;
  }
  base = metal_color(base, seen_alpha);
  pbr.base_color = recipe.inputs.color(given.is_constant() ? Pattern(base) : given * (base / kUsualMetal));
  // Under a coat, light never grazes the metal. This takes back the rise of Schlick's curve at 82 degrees.
  pbr.specular_color = {base / mix(base, {1, 1, 1}, std::pow(6 / 7.f, 5.f))};
  return material;
}

Material dielectric(const Recipe& recipe) {
  Material material = recipe.facets(MaterialKind::kDielectric);
  material.ior = recipe.ior("eta", 1.5f);
  material.thin = recipe.statement.type == "thindielectric";
  return material;
}

Material subsurface(const Recipe& recipe) {
  const Statement& statement = recipe.statement;
  Material material;
  material.kind = MaterialKind::kOpenPbr;
  OpenPbr& pbr = material.openpbr;
  pbr.specular_ior = {recipe.ior("eta", 1.33f)};
  pbr.specular_color = recipe.inputs.color(recipe.albedo("Kr", 1));
  set_alphas(recipe, recipe.alphas(""), pbr.specular_roughness, pbr.specular_roughness_anisotropy,
             pbr.specular_rotation);

  // A named medium's coefficients allow for its anisotropy already.
  const float anisotropy =
      statement.has("name") ? 0 : clamp(static_cast<float>(statement.number("g", 0)), -1.f, 1.f);
  const auto scale = static_cast<float>(statement.positive("scale", 1));
  Pattern color = recipe.albedo(statement.type == "subsurface" ? "reflectance" : "Kd", 0.5f);
  Color free_path = recipe.constant("mfp", {1, 1, 1}) * scale;
  if (statement.type == "subsurface" && !statement.has("reflectance")) {
    const Coefficients inside = read_coefficients(statement, "name", recipe.context);
    Color albedo{};
    for (int c = 0; c < 3; ++c) {
      const float single = ratio_or_zero(inside.scattering[c], inside.scattering[c] + inside.absorption[c]);
      albedo[c] = std::min(Slab(single, anisotropy, pbr.specular_ior.value).reflectance(), 1.f);
    }
    color = albedo;
    free_path = all_three(1.f) / max((inside.absorption + inside.scattering) * scale, all_three(1e-9f));
  }
  pbr.subsurface_weight = {1};
  pbr.subsurface_method = SubsurfaceMethod::kDiffusion;
  pbr.subsurface_color = recipe.inputs.color(color * recipe.albedo("Kt", 1));
  pbr.subsurface_radius = max_component(free_path);
  pbr.subsurface_radius_scale = min(free_path * ratio_or_zero(1.f, pbr.subsurface_radius), {1, 1, 1});
  pbr.subsurface_scatter_anisotropy = {anisotropy};
  return material;
}

Material hair(const Recipe& recipe) {
  const Statement& statement = recipe.statement;
  const auto scalar = [&](const char* name, float fallback) {
    return recipe.textures.scalar(statement, name, fallback);
  };
  Material material;
  material.kind = MaterialKind::kHair;
  Hair& fibre = material.hair;
  if (statement.has("sigma_a")) {
    fibre.pigment = Pigment::kSigmaA;
    fibre.sigma_a = recipe.inputs.color(recipe.textures.color(statement, "sigma_a", 0.f));
  } else if (statement.has("reflectance") || statement.has("color")) {
    fibre.pigment = Pigment::kColor;
    fibre.color =
        recipe.inputs.color(recipe.albedo(statement.has("reflectance") ? "reflectance" : "color", 0.5f));
  } else {
    fibre.eumelanin = recipe.inputs.scalar(scalar("eumelanin", statement.has("pheomelanin") ? 0 : 1.3f));
    fibre.pheomelanin = recipe.inputs.scalar(scalar("pheomelanin", 0));
  }
  fibre.beta_m = recipe.inputs.scalar(scalar("beta_m", 0.3f).saturated());
  fibre.beta_n = recipe.inputs.scalar(scalar("beta_n", 0.3f).saturated());
  const Pattern tilt = scalar("alpha", 2);
  fibre.alpha = tilt.is_constant() ? FloatInput{tilt.with_sources_at(0).y} : recipe.inputs.scalar(tilt);
  fibre.eta = recipe.ior("eta", 1.55f);
  return material;
}

}  // namespace

Material read_material(const Recipe& recipe) {
  const Statement& statement = recipe.statement;
  if (statement.type == "diffuse") return recipe.diffuse(recipe.albedo("reflectance", 0.5f));
  if (statement.type == "coateddiffuse") return coated_diffuse(recipe);
  if (statement.type == "conductor") return conductor(recipe);
  if (statement.type == "coatedconductor") return coated_conductor(recipe);
  if (statement.is({"dielectric", "thindielectric"})) return dielectric(recipe);
  if (statement.is({"subsurface", "kdsubsurface"})) return subsurface(recipe);
  if (statement.type == "hair") return hair(recipe);
  if (statement.type == "diffusetransmission") {
    const auto scaled = [&](const char* name) {
      return (recipe.textures.color(statement, name, 0.25f) * recipe.number("scale", 1)).saturated();
    };
    return recipe.diffuse(scaled("reflectance"), scaled("transmittance"));
  }
  if (statement.is({"interface", "none", ""})) {
    Material boundary;
    boundary.kind = MaterialKind::kVolume;
    return boundary;
  }
  if (!statement.is({"measured", "fourier"})) {
    statement.fail_unknown_type({"diffuse",
                                 "coateddiffuse",
                                 "conductor",
                                 "coatedconductor",
                                 "dielectric",
                                 "thindielectric",
                                 "diffusetransmission",
                                 "mix",
                                 "subsurface",
                                 "hair",
                                 "measured",
                                 "interface",
                                 "matte",
                                 "plastic",
                                 "metal",
                                 "mirror",
                                 "glass",
                                 "substrate",
                                 "translucent",
                                 "uber",
                                 "disney"});
  }
  recipe.context.substitute(statement, "it is a grey diffuse surface");
  return recipe.diffuse(0.5f);
}

}  // namespace lambent::pbrt
