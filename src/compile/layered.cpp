#include "compile/layered.h"

#include <algorithm>

#include "compile/program.h"
#include "kernel/lobes/hair.h"
#include "kernel/openpbr.h"
#include "kernel/principled.h"

namespace lambent::compiler {
namespace {

using kernel::EventMode;
using kernel::EventType;
using kernel::Fresnel;
using kernel::LobeForm;
using kernel::LobeKind;
using kernel::Part;
using kernel::Side;

bool may_be_some(const FloatInput& input) { return input.value > 0; }
bool may_be_less_than_all(const FloatInput& input) { return input.texture || input.value < 1; }
bool any_textured(const auto&... inputs) { return (inputs.texture || ...); }

void append(std::vector<LayerInput>& inputs, const FloatInput& input) {
  inputs.push_back({input.value, input.texture, false});
}
void append(std::vector<LayerInput>& inputs, const ColorInput& input) {
  for (int c = 0; c < 3; ++c) inputs.push_back({input.value[c], input.texture, true});
}

// The inputs as they are where every texture is white.
struct Factors {
  const LayerInput* next;

  float number() { return next++->factor; }
  Color color() { return {number(), number(), number()}; }
};

// Gives the lobes their numbers, and keeps the inputs only if some vary.
template <class Model>
void fill(Layers& layers) {
  Factors factors{layers.inputs.data()};
  const Model model(factors);
  const bool varies =
      std::ranges::any_of(layers.inputs, [](const LayerInput& in) { return in.texture.has_value(); });
  for (auto& [form, numbers] : layers.lobes) {
    const Color weight = model.fill(form, numbers);
    numbers.weight = varies ? Color{1, 1, 1} : weight;
  }
  if (!varies) layers.inputs.clear();
}

Layers::Lobe& add(Layers& layers, Part part, LobeKind kind, Fresnel fresnel, uint8_t number) {
  const bool transmits = part == Part::kTransmission || part >= Part::kTranslucent;
  const bool diffuse = part >= Part::kDiffuse;
  Layers::Lobe& lobe = layers.lobes.emplace_back();
  lobe.form.part = part;
  lobe.form.kind = kind;
  lobe.form.fresnel = fresnel;
  lobe.form.event = {transmits ? EventType::kTransmit : EventType::kReflect,
                     diffuse ? EventMode::kDiffuse : EventMode::kGlossy, number};
  lobe.numbers.albedo = 1;
  return lobe;
}

bool refracts(const OpenPbr& pbr) {
  return may_be_some(pbr.transmission_weight) && may_be_less_than_all(pbr.base_metalness) &&
         !pbr.geometry_thin_walled &&
         (pbr.specular_ior.texture || std::abs(pbr.specular_ior.value - 1) > 1e-4f);
}

Color free_paths(const OpenPbr& pbr) { return pbr.subsurface_radius_scale * pbr.subsurface_radius; }

void add_walk(const OpenPbr& pbr, AlbedoTables& albedos, Layers& layers) {
  auto& [form, numbers] =
      add(layers, Part::kSubsurface, LobeKind::kSubsurface, Fresnel::kNone, kSubsurfaceLobe);
  form.event.mode = EventMode::kSharp;
  form.diffuses = pbr.subsurface_method == SubsurfaceMethod::kDiffusion;
  const Color paths = max(free_paths(pbr), all_three(1e-3f * max_component(free_paths(pbr))));
  numbers.exponent = clamp(pbr.subsurface_scatter_anisotropy.value, -0.95f, 0.95f);
  if (form.diffuses) {
    // A texture colours the light, and one profile spreads it.
    const Color color = pbr.subsurface_color.value * (pbr.subsurface_color.texture ? 0.5f : 1.f);
    numbers.table = albedos.diffusion_profile(color, paths, numbers.exponent, pbr.specular_ior.value);
  } else {
    numbers.k = Color{1, 1, 1} / paths;
  }
  add(layers, Part::kExit, LobeKind::kDiffuse, Fresnel::kNone, kSubsurfaceLobe);
}

void add_dielectric_base(const OpenPbr& pbr, bool walks, AlbedoTables& albedos, Layers& layers) {
  const bool glass = refracts(pbr), filmed = may_be_some(pbr.thin_film_weight);
  const bool wet = may_be_some(pbr.coat_weight) && may_be_some(pbr.coat_wetting);
  const bool varies_in_ior =
      pbr.specular_ior.texture ||
      (!glass && (pbr.specular_weight.texture ||
                  (wet && any_textured(pbr.coat_weight, pbr.coat_wetting, pbr.coat_ior))));
  const bool reflects = may_be_some(pbr.specular_weight) && may_be_some(pbr.specular_level) &&
                        (varies_in_ior || wet || pbr.specular_ior.value != 1);
  const auto add_interface = [&](Part part, LobeKind kind, Fresnel fresnel) -> LobeForm& {
    LobeForm& form = add(layers, part, kind, fresnel, glass ? kGlassLobe : kSpecularLobe).form;
    form.has_inside = form.compensated = form.is_paired = glass;
    form.varies_in_ior = varies_in_ior;
    return form;
  };
  if (glass || filmed || reflects)
    add_interface(Part::kSpecular, LobeKind::kMirror, Fresnel::kGloss).has_film = filmed;
  if (glass) {
    add_interface(Part::kTransmission, LobeKind::kRefraction, Fresnel::kDielectric);
  } else if (may_be_some(pbr.transmission_weight)) {
    add(layers, Part::kTransmission, LobeKind::kMirror, Fresnel::kRest, kGlassLobe).form.compensated = true;
  }
  if (!may_be_less_than_all(pbr.transmission_weight)) return;
  const bool translucent = pbr.geometry_thin_walled && may_be_some(pbr.subsurface_weight);
  const LobeKind kind =
      may_be_some(pbr.base_diffuse_roughness) ? LobeKind::kRoughDiffuse : LobeKind::kDiffuse;
  walks = walks && !pbr.geometry_thin_walled && may_be_some(pbr.subsurface_weight) &&
          max_component(free_paths(pbr)) > 0;
  if (!walks || may_be_less_than_all(pbr.subsurface_weight)) {
    LobeForm& diffuse = add(layers, Part::kDiffuse, kind, Fresnel::kNone, kDiffuseLobe).form;
    diffuse.is_thin = translucent;
    diffuse.beside_walk = walks;
  }
  if (walks) add_walk(pbr, albedos, layers);
  if (translucent) add(layers, Part::kTranslucent, LobeKind::kDiffuse, Fresnel::kNone, kSubsurfaceLobe);
}

// Completes the form of a lobe of facets, now that its numbers are known.
void finish_facets(const OpenPbr& pbr, AlbedoTables& albedos, LobeForm& form, kernel::Lobe<float>& numbers) {
  const bool wet =
      may_be_some(pbr.coat_weight) && may_be_some(pbr.coat_wetting) && may_be_some(pbr.coat_roughness);
  if (form.part == Part::kCoat) {
    form.varies_in_roughness = any_textured(pbr.coat_roughness, pbr.coat_roughness_anisotropy);
    form.anisotropic = may_be_some(pbr.coat_roughness_anisotropy);
  } else {
    form.varies_in_roughness =
        any_textured(pbr.specular_roughness, pbr.specular_roughness_anisotropy, pbr.specular_stretch) ||
        (wet && any_textured(pbr.coat_weight, pbr.coat_wetting, pbr.coat_roughness)) ||
        (form.fresnel == Fresnel::kRest && pbr.specular_ior.texture);
    form.anisotropic = may_be_some(pbr.specular_roughness_anisotropy) || may_be_some(pbr.specular_stretch);
  }
  // A factor of 0 leaves a texture nothing to vary.
  const bool index_blurs =
      form.fresnel == Fresnel::kRest && pbr.specular_ior.texture && may_be_some(pbr.specular_roughness);
  form.sharp = !index_blurs && std::max(numbers.alpha_u, numbers.alpha_v) <= kernel::kSmallestAlpha;
  if (form.sharp) {
    form.event.mode = EventMode::kSharp;
    form.compensated = form.is_paired = form.anisotropic = form.varies_in_roughness = false;
    if (form.fresnel != Fresnel::kRest) return;
    form.kind = LobeKind::kStraight;
    form.event.mode = EventMode::kStraight;
    return;
  }
  // Tables over both alphas, the azimuth and the index would take many seconds, so these do without azimuth.
  if (form.varies_in_roughness && form.varies_in_ior) form.anisotropic = false;
  const bool dielectric = form.fresnel == Fresnel::kGloss || form.fresnel == Fresnel::kDielectric;
  using Kind = Interface::Kind;
  const Kind gloss = form.has_inside ? Kind::kGlassLayer : Kind::kLayer;
  const Kind kind = form.fresnel == Fresnel::kGloss ? gloss : dielectric ? Kind::kGlass : Kind::kMirror;
  Interface interface{kind, false, form.anisotropic, std::nullopt, dielectric ? numbers.ior : 1};
  if (!form.varies_in_roughness) interface.alphas = {numbers.alpha_u, numbers.alpha_v};
  form.has_table = true;
  numbers.table = form.varies_in_ior ? albedos.tables_by_ior(interface) : albedos.table(interface);
}

}  // namespace

Layers openpbr_layers(const OpenPbr& given, bool walks, AlbedoTables& albedos) {
  OpenPbr pbr = given;
  if (pbr.transmission_depth > 0 && !pbr.geometry_thin_walled) pbr.transmission_color = {{1, 1, 1}};
  Layers layers{{}, {}, kernel::Operation::kOpenPbr};
#define LM_APPEND(name) append(layers.inputs, pbr.name);
  LM_OPENPBR_INPUTS(LM_APPEND, LM_APPEND)
#undef LM_APPEND

  const Side outside = refracts(pbr) ? Side::kFront : Side::kBoth;
  if (may_be_some(pbr.fuzz_weight))
    add(layers, Part::kSheen, LobeKind::kFuzz, Fresnel::kNone, kFuzzLobe).form.side = outside;
  if (may_be_some(pbr.coat_weight)) {
    LobeForm& coat = add(layers, Part::kCoat, LobeKind::kMirror, Fresnel::kGloss, kCoatLobe).form;
    coat.side = outside;
    coat.varies_in_ior = pbr.coat_ior.texture.has_value();
  }
  if (may_be_some(pbr.base_metalness)) {
    LobeForm& metal = add(layers, Part::kMetal, LobeKind::kMirror, Fresnel::kEdgeTinted, kSpecularLobe).form;
    metal.compensated = true;
    metal.has_film = may_be_some(pbr.thin_film_weight);
  }
  if (may_be_less_than_all(pbr.base_metalness)) add_dielectric_base(pbr, walks, albedos, layers);
  fill<kernel::OpenPbr<float>>(layers);

  size_t below = layers.lobes.size();
  for (auto& [form, numbers] : layers.lobes) {
    --below;
    if (form.part >= Part::kDiffuse) continue;
    form.is_layer = true;
    if (form.part != Part::kMetal && form.part != Part::kTransmission)
      form.covers = static_cast<uint8_t>(below);
    if (form.part != Part::kSheen) finish_facets(pbr, albedos, form, numbers);
  }
  return layers;
}

Layers principled_layers(const Material& material) {
  Principled p = material.principled;
  const bool thin = material.thin, glass = is_layered_glass(material);
  if (thin) p.metallic = p.clearcoat = {0};
  if (!thin) p.diff_trans = {0};
  Layers layers{{}, {}, kernel::Operation::kPrincipled};
  append(layers.inputs, material.color);
  append(layers.inputs, material.roughness);
#define LM_APPEND(name) append(layers.inputs, p.name);
  LM_PRINCIPLED_INPUTS(LM_APPEND)
#undef LM_APPEND

  const bool dielectric = may_be_less_than_all(p.metallic),
             opaque = dielectric && may_be_less_than_all(p.spec_trans);
  const bool glossy = thin ? may_be_some(p.spec_trans) : dielectric;
  const auto add_if = [&](bool present, Part part, LobeKind kind, Fresnel fresnel, uint8_t number,
                          float albedo = 1) {
    if (!present) return;
    auto& [form, numbers] = add(layers, part, kind, fresnel, number);
    form.is_thin = thin;
    form.has_inside = form.is_paired = glass && (part == Part::kInnerSpecular || part == Part::kTransmission);
    if (glass && part != Part::kTransmission) form.side = form.has_inside ? Side::kBack : Side::kFront;
    numbers.ior = glass && material.ior == 1 ? 1.001f : material.ior;
    numbers.albedo = albedo;
  };
  using enum LobeKind;
  add_if(dielectric && may_be_some(p.sheen), Part::kSheen, kBurleySheen, Fresnel::kNone, kFuzzLobe, 0.03f);
  add_if(may_be_some(p.clearcoat), Part::kCoat, kBurleyCoat, Fresnel::kNone, kCoatLobe, 0.16f);
  add_if(may_be_some(p.metallic) || (glossy && may_be_some(p.spec_tint)), Part::kMetal, kMirror,
         Fresnel::kSchlick, kSpecularLobe);
  add_if(glossy && may_be_less_than_all(p.spec_tint), Part::kSpecular, kMirror, Fresnel::kDielectric,
         kSpecularLobe);
  add_if(glass, Part::kInnerSpecular, kMirror, Fresnel::kDielectric, kGlassLobe);
  add_if(glass || (thin && glossy), Part::kTransmission, thin ? kMirror : kRefraction, Fresnel::kDielectric,
         kGlassLobe);
  add_if(opaque, Part::kDiffuse, kBurleyDiffuse, Fresnel::kNone, kDiffuseLobe);
  add_if(opaque && may_be_some(p.diff_trans), Part::kTranslucent, kDiffuse, Fresnel::kNone, kSubsurfaceLobe);
  fill<kernel::Principled<float>>(layers);
  return layers;
}

Layers hair_layers(const Hair& hair) {
  Layers layers{{}, {}, kernel::Operation::kHair};
  const bool melanin = hair.pigment == Pigment::kMelanin;
  for (const FloatInput& input :
       {hair.beta_m, hair.beta_n, hair.alpha, FloatInput{hair.eta}, melanin ? hair.eumelanin : FloatInput{},
        melanin ? hair.pheomelanin : FloatInput{}})
    append(layers.inputs, input);
  append(layers.inputs, hair.pigment == Pigment::kSigmaA ? hair.sigma_a : ColorInput{});
  append(layers.inputs, hair.pigment == Pigment::kColor ? hair.color : ColorInput{{1, 1, 1}});
  for (uint8_t order = 0; order <= kernel::kLastHairOrder; ++order) {
    const Part part = order == 0 ? Part::kSpecular : order == 1 ? Part::kTransmission : Part::kInnerSpecular;
    add(layers, part, LobeKind::kHair, Fresnel::kNone, order == 0 ? kSpecularLobe : kGlassLobe).form.order =
        order;
  }
  fill<kernel::Hair<float>>(layers);
  return layers;
}

bool is_layered_glass(const Material& material) {
  if (material.kind == MaterialKind::kOpenPbr) return refracts(material.openpbr);
  return material.kind == MaterialKind::kPrincipled && !material.thin &&
         may_be_some(material.principled.spec_trans) && may_be_less_than_all(material.principled.metallic);
}

void warn_of_approximations(const Material& material, Warnings& warnings) {
  if (material.kind != MaterialKind::kOpenPbr) return;
  const OpenPbr& pbr = material.openpbr;
  const auto warn_if = [&](bool applies, const char* text) {
    if (applies && !pbr.geometry_thin_walled) warnings.add(material.location, "{}", text);
  };
  const bool filled = may_be_some(pbr.transmission_weight) && pbr.transmission_depth > 0;
  warn_if(filled && pbr.transmission_color.texture,
          "with a transmission_depth, the texture of transmission_color is left out");
  warn_if(may_be_some(pbr.transmission_weight) && pbr.transmission_dispersion_scale > 0,
          "dispersion is left out; all colours are bent alike");
}

}  // namespace lambent::compiler
