#include "formats/mitsuba/bsdfs.h"

#include "base/text.h"
#include "scene/metals.h"
#include "scene/names.h"

namespace lambent::mitsuba {
namespace {

constexpr Color kWhite{1, 1, 1};
constexpr Color kGrey{0.5f, 0.5f, 0.5f};

// Near 589 nm. The names and values are those that Mitsuba accepts (include/mitsuba/render/ior.h).
constexpr auto kNamedIors = std::to_array<std::pair<std::string_view, double>>({
    {"vacuum", 1},
    {"helium", 1.000036},
    {"hydrogen", 1.000132},
    {"air", 1.000277},
    {"carbon dioxide", 1.00045},
    {"water ice", 1.31},
    {"water", 1.333},
    {"acetone", 1.36},
    {"ethanol", 1.361},
    {"fused quartz", 1.458},
    {"carbon tetrachloride", 1.461},
    {"pyrex", 1.47},
    {"glycerol", 1.4729},
    {"acrylic glass", 1.49},
    {"polypropylene", 1.49},
    {"benzene", 1.501},
    {"bk7", 1.5046},
    {"silicone oil", 1.52045},
    {"sodium chloride", 1.544},
    {"amber", 1.55},
    {"pet", 1.575},
    {"bromine", 1.661},
    {"diamond", 2.419},
});

double ior_of(const Plugin& bsdf, std::string_view name, const std::string& fallback) {
  const Property* property = bsdf.find(name);
  if (property && !std::holds_alternative<std::string>(property->value)) return bsdf.positive(name, 1);
  const std::string wanted = lower_case(bsdf.text(name, fallback));
  std::vector<std::string> names;
  for (const auto& [known, ior] : kNamedIors) {
    if (known == wanted) return ior;
    names.emplace_back(known);
  }
  throw Error(bsdf.where(name), "no index of refraction is named '{}'{}", wanted,
              hint_for_name(wanted, names));
}

float relative_ior(const Plugin& bsdf, const std::string& inside) {
  return static_cast<float>(ior_of(bsdf, "int_ior", inside) / ior_of(bsdf, "ext_ior", "air"));
}

std::optional<ComplexIor> complex_ior_of(const Plugin& bsdf, Textures& textures) {
  const std::string name = bsdf.text("material", bsdf.legacy ? "Cu" : "none");
  constexpr ComplexIor kMirror{{0, 0, 0}, {1, 1, 1}};
  const std::optional<ComplexIor> named = lower_case(name) == "none" ? kMirror : metal_ior(name);
  if (!named) {
    throw Error(bsdf.where("material"), "no conductor is named '{}'{}", name,
                hint_for_name(name, metal_names()));
  }
  const Color eta = textures.constant(bsdf, "eta", named->eta);
  const Color k = textures.constant(bsdf, "k", named->k);
  const auto outside = static_cast<float>(bsdf.legacy ? ior_of(bsdf, "ext_eta", "air") : 1);
  if (eta == kMirror.eta) return std::nullopt;  // Reflects everything, whatever k is.
  return ComplexIor{eta / outside, k / outside};
}

void read_roughness(const Plugin& bsdf, Textures& textures, Warnings& warnings, Material& material) {
  const std::string distribution = bsdf.choice("distribution", {"beckmann", "ggx", "phong", "as"});
  material.distribution = distribution == "ggx" ? Distribution::kGgx : Distribution::kBeckmann;
  if (distribution == "phong" || distribution == "as") {
    warnings.add(bsdf.where("distribution"), "the distribution '{}' is read as 'beckmann'", distribution);
  }
  const FloatInput alpha = textures.scalar(bsdf, "alpha", 0.1f);
  const auto along = [&](std::string_view name) {
    return bsdf.has(name) ? textures.scalar(bsdf, name, 0.1f) : alpha;
  };
  material.roughness = along("alpha_u");
  const FloatInput across = along("alpha_v");
  if (across.value != material.roughness.value || across.texture != material.roughness.texture) {
    material.roughness_v = across;
  }
  bsdf.ignore({"sample_visible"});
}

// Mitsuba 0.x takes either name.
ColorInput diffuse_color(const Plugin& bsdf, Textures& textures) {
  return textures.color(bsdf, bsdf.has("diffuse_reflectance") ? "diffuse_reflectance" : "reflectance", kGrey);
}

Material principled_bsdf(const Plugin& bsdf, Textures& textures) {
  Material material;
  material.kind = MaterialKind::kPrincipled;
  material.color = textures.color(bsdf, "base_color", kGrey);
  material.thin = material.two_sided = bsdf.type == "principledthin";
  material.roughness = textures.scalar(bsdf, "roughness", 0.5f);
  for_each_principled_input(material.principled, [&](std::string_view name, FloatInput& input, Range range) {
    const bool of_thick = name == "metallic" || name.starts_with("clearcoat");
    if (material.thin ? of_thick : name == "diff_trans") return;
    input = textures.scalar(bsdf, name, 0);
    if (!input.texture) input.value = clamp(input.value, range.low, range.high);
  });
  if (material.thin) {
    material.ior = textures.constant(bsdf, "eta", all_three(1.5f)).x;
  } else {
    // A `specular` of 1 reflects 8% head-on.
    const float head_on = 0.08f * clamp(textures.constant(bsdf, "specular", kGrey).x, 0, 12);
    material.ior = static_cast<float>(bsdf.positive("eta", 2 / (1 - sqrt(head_on)) - 1));
  }
  bsdf.ignore({"diffuse_reflectance_sampling_rate", "main_specular_sampling_rate", "clearcoat_sampling_rate",
               "specular_reflectance_sampling_rate", "specular_transmittance_sampling_rate",
               "diffuse_transmittance_sampling_rate"});
  return material;
}

Material hair_bsdf(const Plugin& bsdf, Textures& textures) {
  Material material;
  material.kind = MaterialKind::kHair;
  Hair& hair = material.hair;
  const auto number = [&](std::string_view name, double fallback) {
    return FloatInput{static_cast<float>(bsdf.number(name, fallback))};
  };
  hair.fibre = Fibre::kTube;
  hair.beta_m = number("longitudinal_roughness", 0.3);
  hair.beta_n = number("azimuthal_roughness", 0.3);
  hair.alpha = number("scale_tilt", 2);
  hair.eta = relative_ior(bsdf, "amber");
  if (bsdf.has("sigma_a")) {
    hair.pigment = Pigment::kSigmaA;
    hair.sigma_a = textures.color(bsdf, "sigma_a", kGrey);
    hair.sigma_a.value *= number("scale", 1).value;
  } else {
    hair.eumelanin = number("eumelanin", 1.3);
    hair.pheomelanin = number("pheomelanin", 0.2);
  }
  return material;
}

Material stand_in(const Plugin& bsdf, Textures& textures, Context& context) {
  bsdf.require_type(
      "diffuse conductor roughconductor dielectric roughdielectric thindielectric plastic roughplastic "
      "twosided mask blendbsdf mixturebsdf bumpmap normalmap null difftrans principled roughdiffuse "
      "circular hair hk irawan measured measured_polarized phong polarizer pplastic retarder ward");
  Material material = diffuse_material(diffuse_color(bsdf, textures));
  if (bsdf.is({"phong", "ward", "pplastic"})) {
    material.kind = MaterialKind::kPlastic;
    material.distribution = Distribution::kBeckmann;
    // Walter et al., "Microfacet Models for Refraction through Rough Surfaces" (2007), match the widths so.
    material.roughness =
        bsdf.type == "phong"
            ? FloatInput{sqrt(2 / (textures.constant(bsdf, "exponent", all_three(30.f)).x + 2))}
            : textures.scalar(bsdf, "alpha", 0.1f);
    context.substitute(bsdf, "it is rendered as rough plastic");
  } else {
    context.substitute(bsdf, "it is rendered as diffuse");
  }
  return material;
}

}  // namespace

Material diffuse_material(const ColorInput& color) {
  Material material;
  material.color = color;
  material.two_sided = false;
  material.roughness_scale = RoughnessScale::kAlpha;
  material.multiple_scattering = false;
  return material;
}

Material simple_bsdf(const Plugin& bsdf, Textures& textures, Context& context) {
  if (bsdf.type == "diffuse") return diffuse_material(diffuse_color(bsdf, textures));
  if (bsdf.is({"principled", "principledthin"})) return principled_bsdf(bsdf, textures);
  if (bsdf.type == "hair") return hair_bsdf(bsdf, textures);
  Material material = diffuse_material({{0, 0, 0}});
  if (bsdf.type == "difftrans") {
    material.translucency = textures.color(bsdf, "transmittance", kGrey);
    material.two_sided = true;
    return material;
  }

  material.color = {kWhite};
  if (bsdf.is({"conductor", "roughconductor"})) {
    material.kind = MaterialKind::kConductor;
    material.complex_ior = complex_ior_of(bsdf, textures);
  } else if (bsdf.is({"dielectric", "roughdielectric", "thindielectric"})) {
    material.kind = MaterialKind::kDielectric;
    material.ior = relative_ior(bsdf, "bk7");
    material.thin = bsdf.type == "thindielectric";
    material.transmission_tint = textures.color(bsdf, "specular_transmittance", kWhite);
    material.two_sided = true;
  } else if (bsdf.is({"plastic", "roughplastic"})) {
    material.kind = MaterialKind::kPlastic;
    material.ior = relative_ior(bsdf, "polypropylene");
    material.color = textures.color(bsdf, "diffuse_reflectance", kGrey);
    material.nonlinear = bsdf.flag("nonlinear", false);
  } else {
    return stand_in(bsdf, textures, context);
  }
  material.specular_tint = textures.color(bsdf, "specular_reflectance", kWhite);
  if (bsdf.type.starts_with("rough")) read_roughness(bsdf, textures, context.warnings, material);
  return material;
}

}  // namespace lambent::mitsuba
