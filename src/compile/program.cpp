#include "compile/program.h"

#include <utility>

#include "compile/classic.h"
#include "compile/layered.h"

namespace lambent::compiler {
namespace {

using kernel::EventMode;
using kernel::EventType;
using kernel::Fresnel;
using kernel::LobeForm;
using kernel::LobeKind;
using kernel::Operation;
using kernel::Side;

constexpr uint32_t kMostParts = 64;
constexpr std::array kHairLabels{"hair_r", "hair_tt", "hair_trt", "hair_trrt"};

// What a part of a material inherits from those around it.
struct Context {
  Side side = Side::kBoth;
  uint8_t frame = 0;
  bool is_back = false;  // It was named as a back face, so its own sidedness does not count.
  std::optional<uint8_t> coat_frame{};
};

bool is_glass(const Material& material) {
  return material.kind == MaterialKind::kDielectric || is_layered_glass(material) ||
         (material.kind == MaterialKind::kClassic && material.classic.sharp == Sharp::kGlass);
}

class ProgramBuilder {
 public:
  ProgramBuilder(std::span<const Material> materials, uint32_t root, bool walks, TextureTable& textures,
                 AlbedoTables& albedos)
      : materials_(materials),
        root_(materials[root]),
        walks_(walks),
        textures_(textures),
        albedos_(albedos) {}

  Program build() {
    form().frame_count = 1;
    add_material(root_, {});
    form().fixed_normal = root_.kind == MaterialKind::kClassic && !root_.classic.turns_normal &&
                          !is_glass(root_) && !root_.back;
    form().has_program = !program_.instructions.empty();
    for (const LobeForm& lobe : std::span(form().lobes).first(form().lobe_count)) {
      form().has_spread |= !lobe.is_delta();
      form().is_glossy |= lobe.kind == LobeKind::kMirror || lobe.kind == LobeKind::kRefraction;
      form().is_layered |= lobe.is_layer;
      form().follows_guide |= lobe.follows_guide();
      form().has_subsurface |= lobe.kind == LobeKind::kSubsurface;
      form().is_sheer |= lobe.kind == LobeKind::kStraight;
      if (!lobe.transmits() || lobe.is_delta()) continue;
      form().transmits = true;
      form().crossing_frame = lobe.frame;
    }
    return std::move(program_);
  }

 private:
  kernel::MaterialForm& form() { return program_.form; }
  uint8_t lobe_count() { return form().lobe_count; }

  [[noreturn]] void refuse(uint32_t limit, const char* what) const {
    throw Error(root_.location, "material '{}' has more than {} {}; mix fewer materials", root_.name, limit,
                what);
  }

  void emit(Operation operation, uint8_t first, uint8_t last, uint32_t texture, TextureUse use,
            float factor = 1, bool squared = false) {
    if (first == last && operation < Operation::kBump) return;
    program_.instructions.push_back({operation, first, last, squared, textures_.add(texture, use), factor});
  }

  // Scales the lobes from `first` on by an amount, or by one less it.
  void scale(uint8_t first, const FloatInput& amount, bool by_rest) {
    if (amount.texture) {
      emit(by_rest ? Operation::kScaleWeightByRest : Operation::kScaleWeightByAmount, first, lobe_count(),
           *amount.texture, TextureUse::kData, amount.value);
      return;
    }
    for (auto& lobe : std::span(program_.lobes).subspan(first))
      lobe.weight *= by_rest ? 1 - amount.value : amount.value;
  }

  void append_lobe(const LobeForm& lobe, const kernel::Lobe<float>& numbers) {
    form().lobes[form().lobe_count++] = lobe;
    program_.lobes.push_back(numbers);
    program_.labels.emplace_back();
  }

  void add_lobe(LobeForm lobe, kernel::Lobe<float> numbers, const ColorInput& weight, const Context& context,
                const ColorInput& color = {}) {
    if (max_component(weight.value) <= 0) return;
    if (lobe_count() == kernel::kMaxLobes) refuse(kernel::kMaxLobes, "lobes");
    lobe.side = context.side;
    lobe.frame = context.frame;
    numbers.weight = weight.value;
    const uint8_t index = lobe_count();
    append_lobe(lobe, numbers);
    if (weight.texture)
      emit(Operation::kScaleWeight, index, lobe_count(), *weight.texture, TextureUse::kColor);
    if (color.texture) emit(Operation::kScaleColor, index, lobe_count(), *color.texture, TextureUse::kColor);
  }

  void add_diffuse(EventType type, const ColorInput& albedo, const Context& context) {
    LobeForm lobe{};
    lobe.event = {type, EventMode::kDiffuse, kDiffuseLobe};
    add_lobe(lobe, {}, albedo, context);
  }

  void add_straight(Fresnel fresnel, float ior, const ColorInput& weight, const Context& context) {
    LobeForm lobe{};
    lobe.kind = LobeKind::kStraight;
    lobe.event = {EventType::kTransmit, EventMode::kStraight,
                  fresnel == Fresnel::kNone ? uint8_t{1} : kGlassLobe};
    lobe.fresnel = fresnel;
    lobe.sharp = true;
    kernel::Lobe<float> numbers{};
    numbers.ior = ior;
    add_lobe(lobe, numbers, weight, context);
  }

  // The reflection of a material's microfacets, from which its other lobes are derived.
  struct Facets {
    LobeForm form;
    kernel::Lobe<float> numbers;
    Interface interface;
  };

  static Facets facets_of(const Material& material) {
    const FloatInput& along_v = material.roughness_v.value_or(material.roughness);
    const auto alpha = [&](const FloatInput& input) {
      return material.roughness_scale == RoughnessScale::kAlpha ? input.value : square(input.value);
    };
    Facets facets{};
    LobeForm& lobe = facets.form;
    lobe.kind = LobeKind::kMirror;
    lobe.varies_in_roughness = material.roughness.texture || along_v.texture;
    lobe.sharp = !lobe.varies_in_roughness &&
                 std::max(alpha(material.roughness), alpha(along_v)) < kernel::kSmallestAlpha;
    lobe.event = {EventType::kReflect, lobe.sharp ? EventMode::kSharp : EventMode::kGlossy, kSpecularLobe};
    lobe.beckmann = !lobe.sharp && material.distribution == Distribution::kBeckmann;
    lobe.compensated = !lobe.sharp && material.multiple_scattering;
    lobe.correlated = !lobe.sharp && material.correlated_masking && !material.multiple_scattering &&
                      material.kind != MaterialKind::kPlastic;
    facets.numbers.alpha_u = std::max(alpha(material.roughness), kernel::kSmallestAlpha);
    facets.numbers.alpha_v = std::max(alpha(along_v), kernel::kSmallestAlpha);
    facets.numbers.ior = material.ior;
    lobe.anisotropic =
        !lobe.sharp && material.roughness_v &&
        (along_v.value != material.roughness.value || along_v.texture != material.roughness.texture);
    facets.interface = {Interface::Kind::kMirror, lobe.beckmann, lobe.anisotropic, std::nullopt, 1};
    if (!lobe.varies_in_roughness) {
      facets.interface.alphas =
          lobe.sharp ? std::pair(0.f, 0.f) : std::pair(facets.numbers.alpha_u, facets.numbers.alpha_v);
    }
    return facets;
  }

  void attach_table(Facets& facets, Interface::Kind kind) {
    facets.interface.kind = kind;
    if (kind != Interface::Kind::kMirror) facets.interface.ior = facets.numbers.ior;
    facets.form.has_table = kind == Interface::Kind::kMirror ? facets.form.compensated : !facets.form.sharp;
    if (facets.form.has_table) facets.numbers.table = albedos_.table(facets.interface);
  }

  void add_conductor(const Material& material, Facets facets, const Context& context) {
    attach_table(facets, Interface::Kind::kMirror);
    facets.form.fresnel = material.complex_ior ? Fresnel::kConductor : Fresnel::kSchlick;
    facets.numbers.color = material.complex_ior ? material.complex_ior->eta : material.color.value;
    if (material.complex_ior) facets.numbers.k = material.complex_ior->k;
    add_lobe(facets.form, facets.numbers, material.specular_tint, context,
             material.complex_ior ? ColorInput{} : material.color);
  }

  void add_dielectric(const Material& material, Facets facets, const Context& context) {
    if (!material.thin && std::abs(material.ior - 1) < 1e-4f) {
      add_straight(Fresnel::kNone, 1, material.transmission_tint, context);
      return;
    }
    attach_table(facets, material.thin ? Interface::Kind::kMirror : Interface::Kind::kGlass);
    LobeForm& lobe = facets.form;
    lobe.fresnel = material.thin ? Fresnel::kThinSheet : Fresnel::kDielectric;
    lobe.has_inside = !material.thin;
    lobe.event.lobe = kGlassLobe;
    lobe.is_paired = !material.thin && !lobe.sharp && max_component(material.specular_tint.value) > 0 &&
                     max_component(material.transmission_tint.value) > 0;
    add_lobe(lobe, facets.numbers, material.specular_tint, context);
    if (material.thin && lobe.sharp) {
      add_straight(lobe.fresnel, material.ior, material.transmission_tint, context);
      return;
    }
    lobe.event.type = EventType::kTransmit;
    if (!material.thin) lobe.kind = LobeKind::kRefraction;
    add_lobe(lobe, facets.numbers, material.transmission_tint, context);
  }

  void add_plastic(const Material& material, Facets facets, const Context& context) {
    // What the coat's facets fail to reflect reaches the base, so the coat needs no more energy.
    attach_table(facets,
                 material.multiple_scattering ? Interface::Kind::kLosslessCoat : Interface::Kind::kCoat);
    LobeForm& lobe = facets.form;
    lobe.compensated = false;
    lobe.fresnel = Fresnel::kDielectric;
    add_lobe(lobe, facets.numbers, material.specular_tint, context);
    if (max_component(material.color.value) <= 0) return;
    lobe.kind = LobeKind::kCoatedDiffuse;
    lobe.event = {EventType::kReflect, EventMode::kDiffuse, kDiffuseLobe};
    lobe.nonlinear = material.nonlinear;
    facets.numbers.color =
        material.color.texture ? material.color.value : min(material.color.value, {1, 1, 1});
    facets.numbers.inner_reflectance = albedos_.inner_reflectance(facets.interface);
    add_lobe(lobe, facets.numbers, {{1, 1, 1}}, context, material.color);
  }

  void add_microfacet_lobes(const Material& material, const Context& context) {
    const uint8_t first = lobe_count();
    const Facets facets = facets_of(material);
    if (material.kind == MaterialKind::kConductor) add_conductor(material, facets, context);
    if (material.kind == MaterialKind::kDielectric) add_dielectric(material, facets, context);
    if (material.kind == MaterialKind::kPlastic) add_plastic(material, facets, context);

    const auto set_alpha = [&](Operation operation, const FloatInput& input) {
      if (!input.texture) return;
      emit(operation, first, lobe_count(), *input.texture, TextureUse::kData, input.value,
           material.roughness_scale == RoughnessScale::kPerceptual);
    };
    set_alpha(Operation::kSetAlphaU, material.roughness);
    set_alpha(Operation::kSetAlphaV, material.roughness_v.value_or(material.roughness));
    form().needs_tangents |= facets.form.anisotropic;
  }

  void add_classic(const Material& material, const Context& context) {
    for (const ClassicLobe& lobe : classic_lobes(material)) {
      if (lobe.form.side == Side::kBoth) {
        add_lobe(lobe.form, lobe.numbers, lobe.weight, context);
      } else if (context.side != Side::kBack) {
        add_lobe(lobe.form, lobe.numbers, lobe.weight, {Side::kFront, context.frame, false});
      }
    }
  }

  uint8_t new_frame() {
    if (form().frame_count == kernel::kMaxFrames)
      refuse(kernel::kMaxFrames - 1, "parts with their own normals");
    return form().frame_count++;
  }

  void emit_tangent(Operation operation, uint8_t from, uint8_t to, const FloatInput& input) {
    const TextureUse use = operation == Operation::kSetTangent ? TextureUse::kDirection : TextureUse::kData;
    program_.instructions.push_back({operation, from, to, false,
                                     input.texture ? textures_.add(*input.texture, use) : kNone,
                                     input.value});
    form().needs_tangents = form().turns_tangents = true;
  }

  void turn_tangent(uint8_t frame, const FloatInput& map, const FloatInput& degrees) {
    if (map.texture) emit_tangent(Operation::kMapTangent, frame, frame, map);
    if (degrees.value != 0)
      emit_tangent(Operation::kTurnTangent, frame, frame, {degrees.value / 360, degrees.texture});
  }

  static bool turns_base(const Material& material) {
    const OpenPbr& pbr = material.openpbr;
    return material.kind == MaterialKind::kOpenPbr &&
           (pbr.geometry_tangent.texture || pbr.specular_rotation.value != 0);
  }

  // A coat takes neither the normal nor the tangent of its base. Returns its frame, if it needs its own.
  std::optional<uint8_t> add_coat_frame(const Material& material, uint8_t parent) {
    const OpenPbr& pbr = material.openpbr;
    if (material.kind != MaterialKind::kOpenPbr || pbr.coat_weight.value <= 0) return {};
    if (!has_normals(material) && !pbr.geometry_coat_normal.texture && !pbr.geometry_coat_tangent.texture &&
        pbr.coat_rotation.value == 0)
      return {};
    const uint8_t frame = new_frame();
    if (parent != 0 || form().is_bumped || form().turns_tangents)
      emit_tangent(Operation::kTurnTangent, parent, frame, {0});
    if (const FloatInput& normal = pbr.geometry_coat_normal; normal.texture) {
      emit(Operation::kNormalMap, frame, frame, *normal.texture, TextureUse::kNormals, normal.value);
      form().needs_tangents = form().is_bumped = true;
    }
    turn_tangent(frame, pbr.geometry_coat_tangent, pbr.coat_rotation);
    return frame;
  }

  void add_layers(const Layers& layers, const Context& context) {
    const uint8_t first = lobe_count();
    if (first + layers.lobes.size() > kernel::kMaxLobes) refuse(kernel::kMaxLobes, "lobes");
    for (auto [lobe, numbers] : layers.lobes) {
      // Lobes count on their neighbours, so one that is never seen stays, with no weight.
      if (lobe.side == Side::kBoth) lobe.side = context.side;
      if (context.side != Side::kBoth && lobe.side != context.side) numbers.weight = {0, 0, 0};
      lobe.frame =
          lobe.part == kernel::Part::kCoat ? context.coat_frame.value_or(context.frame) : context.frame;
      append_lobe(lobe, numbers);
    }
    if (layers.inputs.empty()) return;
    program_.instructions.push_back({layers.operation, first, lobe_count(), false, kNone, 1});
    for (const LayerInput& input : layers.inputs) {
      const TextureUse use = input.is_color ? TextureUse::kColor : TextureUse::kData;
      program_.instructions.push_back({Operation::kInput, 0, 0, false,
                                       input.texture ? textures_.add(*input.texture, use) : kNone,
                                       input.factor});
    }
  }

  void add_mix(const Material& material, const Context& context) {
    for (const bool second : {false, true}) {
      if (!material.amount.texture && material.amount.value == (second ? 0.f : 1.f)) continue;
      const uint8_t first = lobe_count();
      add_material(materials_[material.parts[second ? 1 : 0]], context);
      scale(first, material.amount, !second);
    }
  }

  void add_scattering(const Material& material, const Context& context) {
    if (material.kind == MaterialKind::kMix) {
      add_mix(material, context);
    } else if (material.kind == MaterialKind::kClassic) {
      add_classic(material, context);
    } else if (material.kind == MaterialKind::kOpenPbr) {
      const OpenPbr& pbr = material.openpbr;
      add_layers(openpbr_layers(pbr, walks_, albedos_), context);
      form().needs_tangents |= pbr.specular_roughness_anisotropy.value + pbr.specular_stretch.value +
                                   pbr.coat_roughness_anisotropy.value >
                               0;
    } else if (material.kind == MaterialKind::kPrincipled) {
      add_layers(principled_layers(material), context);
      form().needs_tangents |= material.principled.anisotropic.value > 0;
    } else if (material.kind == MaterialKind::kHair) {
      add_layers(hair_layers(material.hair), context);
      form().is_fibre = form().needs_tangents = true;
      form().is_tube |= material.hair.fibre == Fibre::kTube || root_.hair.fibre == Fibre::kTube;
    } else if (material.kind == MaterialKind::kVolume) {
      add_straight(Fresnel::kNone, 1, {{1, 1, 1}}, context);
      form().lobes[lobe_count() - 1].event.lobe = kBoundaryLobe;
    } else if (material.kind == MaterialKind::kDiffuse) {
      add_diffuse(EventType::kReflect, material.color, context);
      add_diffuse(EventType::kTransmit, material.translucency, context);
    } else {
      add_microfacet_lobes(material, context);
    }
  }

  void add_labels(const Material& material, uint8_t first) {
    for (uint8_t i = first; i < lobe_count(); ++i) {
      const LobeForm& lobe = form().lobes[i];
      const bool diffuse = lobe.event.mode == EventMode::kDiffuse || lobe.kind == LobeKind::kSubsurface;
      std::vector<std::string>& labels = program_.labels[i];
      const auto append = [&](const auto& more) { labels.insert(labels.end(), more.begin(), more.end()); };
      append(material.labels);
      if (lobe.part == kernel::Part::kCoat || lobe.part == kernel::Part::kSheen) {
        labels.emplace_back(lobe.part == kernel::Part::kCoat ? "coat" : "sheen");
      } else {
        append(diffuse            ? material.diffuse_labels
               : lobe.transmits() ? material.transmission_labels
                                  : material.specular_labels);
        labels.emplace_back(diffuse ? "diffuse" : lobe.transmits() ? "transmission" : "specular");
      }
      if (lobe.kind == LobeKind::kHair) labels.insert(labels.end(), {"hair", kHairLabels.at(lobe.order)});
      if (!material.name.empty()) labels.push_back(material.name);
    }
  }

  static bool has_normals(const Material& material) {
    return material.bump.texture || material.normal_map.texture || turns_base(material);
  }

  // Returns the frame that holds the material's normal.
  uint8_t add_normals(const Material& material, uint8_t parent) {
    if (!has_normals(material)) return parent;
    const uint8_t frame = &material == &root_ ? parent : new_frame();
    for (const auto& [operation, input] : {std::pair(Operation::kNormalMap, material.normal_map),
                                           std::pair(Operation::kBump, material.bump)}) {
      if (!input.texture) continue;
      const bool bump = operation == Operation::kBump;
      if (bump && textures_.is_solid(*input.texture)) {
        emit(Operation::kSolidBump, parent, frame, *input.texture, TextureUse::kRelief, input.value);
      } else if (material.normal_rule == NormalRule::kTexel) {
        emit(bump ? Operation::kTexelBump : Operation::kTexelNormalMap, parent, frame, *input.texture,
             TextureUse::kRelief, input.value);
      } else {
        emit(operation, parent, frame, *input.texture, bump ? TextureUse::kData : TextureUse::kNormals,
             input.value);
      }
      parent = frame;
      form().needs_tangents = form().is_bumped = true;
    }
    if (!turns_base(material)) return frame;
    if (parent != frame) emit_tangent(Operation::kTurnTangent, parent, frame, {0});
    turn_tangent(frame, material.openpbr.geometry_tangent, material.openpbr.specular_rotation);
    return frame;
  }

  void add_material(const Material& material,
                    Context context) {  // NOLINT(misc-no-recursion): see kMostParts.
    if (++parts_ > kMostParts) refuse(kMostParts, "parts");
    if (material.tangents.texture) {
      const uint8_t frame = &material == &root_ ? context.frame : new_frame();
      emit_tangent(Operation::kSetTangent, std::exchange(context.frame, frame), frame, material.tangents);
    }
    context.coat_frame = add_coat_frame(material, context.frame);
    context.frame = add_normals(material, context.frame);
    const uint8_t first = lobe_count();
    const FloatInput& opacity = material.opacity;
    if (opacity.value > 0) {
      const bool one_sided = !material.two_sided && !context.is_back && !is_glass(material);
      if (!material.back && !one_sided) {
        add_scattering(material, context);
      } else if (context.side != Side::kBack) {
        add_scattering(material, {Side::kFront, context.frame, false, context.coat_frame});
      }
      if (material.back && context.side != Side::kFront) {
        add_material(materials_[*material.back], {Side::kBack, context.frame, true});
      }
    }
    if (opacity.texture || opacity.value < 1) {
      scale(first, opacity, false);
      const uint8_t gap = lobe_count();
      add_straight(Fresnel::kNone, 1, {{1, 1, 1}}, context);
      scale(gap, opacity, true);
    }
    add_labels(material, first);
  }

  std::span<const Material> materials_;
  const Material& root_;
  bool walks_;
  TextureTable& textures_;
  AlbedoTables& albedos_;
  Program program_;
  uint32_t parts_ = 0;
};

}  // namespace

Program compile_program(std::span<const Material> materials, uint32_t index, bool walks,
                        TextureTable& textures, AlbedoTables& albedos) {
  return ProgramBuilder(materials, index, walks, textures, albedos).build();
}

}  // namespace lambent::compiler
