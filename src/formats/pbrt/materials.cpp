#include "formats/pbrt/materials.h"

#include "formats/pbrt/recipe.h"

namespace lambent::pbrt {
namespace {

constexpr uint32_t kDeepestMix = 32;

const SharedStatement& default_material(bool v3) {
  static const auto matte = std::make_shared<const Statement>(Statement{"Material", "matte", {}, 0, {}});
  static const auto diffuse = std::make_shared<const Statement>(Statement{"Material", "diffuse", {}, 0, {}});
  return v3 ? matte : diffuse;
}

}  // namespace

void Materials::define(const std::string& name, SharedStatement statement) {
  const uint64_t order = statement->order;
  named_.add(name, order, {name, std::move(statement)});
}

void Materials::define_medium(const std::string& name, SharedStatement statement, const Transform& to_world) {
  const uint64_t order = statement->order;
  media_.add(name, order, {std::move(statement), to_world});
}

std::optional<uint32_t> Materials::of_medium(const std::string& name, const Sides& sides) {
  if (name.empty()) return std::nullopt;
  const auto& [statement, to_world] = media_.require("medium", name, sides.order, sides.location);
  if (!context_.media) return std::nullopt;
  if (const auto found = bases_.find(statement.get()); found != bases_.end()) return found->second;
  Material material;
  material.name = name;
  material.location = statement->location;
  material.kind = MaterialKind::kVolume;
  material.medium = read_medium(*statement, to_world, context_);
  return bases_[statement.get()] = add(std::move(material));
}

Materials::Named Materials::resolve(const SharedStatement& statement) const {
  if (!statement) return {"", default_material(context_.v3)};
  if (statement->directive != "NamedMaterial") return {"", statement};
  return named_.require("material", statement->type, statement->order, statement->location);
}

uint32_t Materials::add(Material material) {
  material.name = names_.take("", material.name);
  return append(context_.scene.materials, std::move(material));
}

Material Materials::mix_of(const Statement& statement) {
  std::vector<std::string> names;
  if (const Parameter* list = statement.find("materials", {Type::kString})) {
    statement.require_count(*list, 2);
    names = list->texts;
  } else if (statement.has("namedmaterial1")) {
    // pbrt-v3's amount is the share of its first.
    names = {statement.text("namedmaterial2", ""), statement.text("namedmaterial1", "")};
  } else {
    statement.fail_missing("string materials");
  }
  if (++depth_ > kDeepestMix) {
    throw Error(statement.location, "this mix contains itself, or mixes nest deeper than the limit of {}",
                kDeepestMix);
  }
  Material material;
  material.kind = MaterialKind::kMix;
  for (size_t i = 0; i < 2; ++i)
    material.parts[i] = base_of(named_.require("material", names[i], statement.order, statement.location));
  --depth_;
  material.amount = inputs_.scalar(textures_.color(statement, "amount", 0.5f).saturated());
  return material;
}

Material Materials::convert(const Statement& statement, const std::string& name) {
  const auto add_part = [&](Material part) {
    part.name = name + "_part";
    part.location = statement.location;
    return add(std::move(part));
  };
  const Recipe recipe{statement, context_, textures_, inputs_, add_part};
  std::optional<Material> known = statement.type == "mix" ? mix_of(statement) : read_v3_material(recipe);
  Material material = known ? std::move(*known) : read_material(recipe);
  material.name = name;
  material.location = statement.location;
  if (!statement.text("normalmap", "").empty()) {
    material.normal_map = inputs_.scalar(textures_.image(statement, "normalmap", true));
    statement.ignore({"displacement"});  // As in pbrt.
  } else {
    material.bump = inputs_.height(
        textures_.scalar(statement, "displacement", textures_.scalar(statement, "bumpmap", 0.f)));
  }
  statement.warn_of_unused(context_.warnings);
  return material;
}

uint32_t Materials::base_of(const Named& named) {
  const Statement& statement = *named.statement;
  if (const auto found = bases_.find(&statement); found != bases_.end()) return found->second;
  Material material =
      convert(statement, names_.take(named.name, statement.type.empty() ? "none" : statement.type));
  return bases_[&statement] = append(context_.scene.materials, std::move(material));
}

// In pbrt-v3, a shape's parameters are laid over those of its material.
uint32_t Materials::overridden(const Named& named, const Statement& shape) {
  Statement merged = *named.statement;
  merged.order = shape.order;
  merged.ignore_rest();
  const size_t own = merged.parameters.size();
  for (const Parameter& parameter : shape.parameters) {
    if (!parameter.used) merged.parameters.push_back(parameter);
  }
  if (merged.parameters.size() == own) return base_of(named);
  shape.ignore_rest();
  return append(context_.scene.materials,
                convert(merged, names_.take("", named.name.empty() ? merged.type : named.name)));
}

uint32_t Materials::of_shape(const Finish& finish, const Statement* shape, double area) {
  const Named named = resolve(finish.material);
  const Pattern coverage = shape ? textures_.scalar(*shape, "alpha", 1.f) : 1.f;
  const FloatInput alpha = context_.v3 ? inputs_.stencil(coverage) : inputs_.scalar(coverage.saturated());
  // pbrt-v3's cuts out shadows alone; it is nearly always the same texture.
  if (shape && shape->has("alpha")) shape->ignore({"shadowalpha"});
  Extras extras{shape && context_.v3 ? overridden(named, *shape) : base_of(named),
                finish.emitter.get(),
                1,
                {},
                {},
                alpha.value,
                alpha.texture};
  if (shape) shape->warn_of_unused(context_.warnings);
  if (finish.emitter && finish.emitter->has_power)
    extras.brightness = area > 0 ? static_cast<float>(1 / area) : 0;
  // With one medium on both sides, the surface bounds nothing.
  if (finish.media && finish.media->inside != finish.media->outside) {
    extras.interior = of_medium(finish.media->inside, *finish.media);
    extras.exterior = of_medium(finish.media->outside, *finish.media);
  }
  // In pbrt-v4, what has no surface gives no light.
  if (!context_.v3 && context_.scene.materials[extras.base].kind == MaterialKind::kVolume)
    extras.emitter = nullptr;
  const bool is_plain =
      !extras.emitter && !extras.interior && !extras.exterior && alpha.value == 1 && !alpha.texture;
  return is_plain ? extras.base : with(extras);
}

uint32_t Materials::with(const Extras& extras) {
  if (const auto found = variants_.find(extras); found != variants_.end()) return found->second;
  Material material = context_.scene.materials[extras.base];
  material.name += extras.emitter ? "_light" : extras.interior || extras.exterior ? "_filled" : "_alpha";
  if (extras.emitter && material.kind == MaterialKind::kVolume) {
    // Our opacity cuts emission out too, so the emitter wraps a surface that lets everything through.
    Material clear;
    clear.name = material.name + "_part";
    clear.location = material.location;
    clear.opacity = {0};
    const uint32_t part = add(std::move(clear));
    material.kind = MaterialKind::kMix;
    material.parts = {part, part};
    material.amount = {0};
  }
  if (extras.emitter) {
    material.emission = inputs_.color(extras.emitter->radiance);
    material.emission.value *= extras.brightness;
    material.emission_two_sided = extras.emitter->two_sided;
  }
  material.interior = extras.interior;
  material.exterior = extras.exterior;
  material.opacity.value *= extras.opacity;
  if (extras.opacity_texture) material.opacity.texture = extras.opacity_texture;
  return variants_[extras] = add(std::move(material));
}

const Needs& Materials::needs_of(uint32_t index) {
  if (const auto found = needs_.find(index); found != needs_.end()) return found->second;
  const Material& material = context_.scene.materials[index];
  Needs needs;
  needs.is_hair = material.kind == MaterialKind::kHair;
  needs.uv =
      needs.is_hair || material.roughness_v || material.openpbr.specular_roughness_anisotropy.value > 0 ||
      material.openpbr.coat_roughness_anisotropy.value > 0 || material.principled.anisotropic.value > 0;
  needs.has_normal_map = material.normal_map.texture.has_value();
  const auto add_mapping = [&](const TextureMapping& mapping) {
    const bool is_solid = mapping.kind == TextureMapping::Kind::kSolid;
    needs.uv |= !is_solid;
    std::optional<TextureMapping>& kept = is_solid ? needs.solid : needs.flat;
    if (!kept) kept = mapping;
    if (*kept == mapping) return;
    context_.warnings.add(material.location,
                          "the textures of material '{}' are mapped in different ways; all follow the first",
                          material.name);
  };
  for_each_input(material, [&](const char* /*key*/, const auto& input) {
    if (input.texture) add_mapping(inputs_.mapping_of(*input.texture));
  });
  for (size_t i = 0; i < 2 && material.kind == MaterialKind::kMix; ++i) {
    const Needs& part = needs_of(material.parts[i]);
    needs.uv |= part.uv;
    needs.is_hair |= part.is_hair;
    needs.has_normal_map |= part.has_normal_map;
    if (part.flat) add_mapping(*part.flat);
    if (part.solid) add_mapping(*part.solid);
  }
  return needs_[index] = needs;
}

uint32_t Materials::with_v_negated(uint32_t index) {
  if (const auto found = negated_.find(index); found != negated_.end()) return found->second;
  Material material = context_.scene.materials[index];
  material.name += "_mirrored";
  for_each_input(material, [&](const char* /*key*/, auto& input) {
    if (input.texture) input.texture = inputs_.with_v_negated(*input.texture);
  });
  if (material.kind == MaterialKind::kMix) {
    for (uint32_t& part : material.parts) part = with_v_negated(part);
  }
  return negated_[index] = add(std::move(material));
}

uint32_t Materials::on_tubes(uint32_t index) {
  if (const auto found = on_tubes_.find(index); found != on_tubes_.end()) return found->second;
  Material material = context_.scene.materials[index];
  material.name += "_tubes";
  material.hair.fibre = Fibre::kTube;
  return on_tubes_[index] = add(std::move(material));
}

}  // namespace lambent::pbrt
