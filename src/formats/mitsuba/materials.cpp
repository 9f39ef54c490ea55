#include "formats/mitsuba/materials.h"

#include <algorithm>
#include <utility>

#include "formats/mitsuba/bsdfs.h"
#include "formats/mitsuba/values.h"

namespace lambent::mitsuba {
namespace {

// Blends that refer to blends can double in size at each level.
constexpr uint32_t kMaxBsdfs = 256;

Material clear_material() {
  Material material = diffuse_material({{0, 0, 0}});
  material.opacity = {0};
  return material;
}

// The id of a BSDF or, failing that, of the one that it wraps.
std::string id_of(const Plugin& bsdf) {
  if (!bsdf.id.empty()) return bsdf.id;
  const auto inner = bsdf.children("bsdf");
  return inner.size() == 1 && inner[0]->references == 0 ? id_of(*inner[0]) : "";
}

void warn_of_plain_bumps(const Plugin& bsdf, Warnings& warnings) {
  for (const char* name : {"flip_invalid_normals", "use_shadowing_function"}) {
    if (!bsdf.flag(name, true)) warnings.add(bsdf.where(name), "'{}' cannot be turned off", name);
  }
}

template <class Test>
bool any_part(const Scene& scene, uint32_t index, Test test) {
  const Material& material = scene.materials[index];
  const auto passes = [&](uint32_t part) { return any_part(scene, part, test); };
  return test(material) || (material.back && passes(*material.back)) ||
         (material.kind == MaterialKind::kMix && std::ranges::any_of(material.parts, passes));
}

}  // namespace

uint32_t Materials::of_shape(const Plugin& shape, const std::string& shape_name) {
  const Plugin* bsdf = shape.child("bsdf");
  const Plugin* emitter = shape.child("emitter");
  const std::optional<uint32_t> interior = media_.of_shape(shape, "interior");
  const std::optional<uint32_t> exterior = media_.of_shape(shape, "exterior");
  // Mitsuba 0.x takes a bare boundary of a medium to be invisible.
  const bool clear = !bsdf && !emitter && shape.legacy && (shape.has("interior") || shape.has("exterior"));
  const bool own = emitter || interior || exterior || clear;
  const bool is_shared = !emitter && !clear;
  const auto key = std::tuple(bsdf, interior, exterior);
  if (const auto found = shared_.find(key); is_shared && found != shared_.end()) return found->second;

  std::string id = bsdf ? id_of(*bsdf) : "";
  std::string stem = bsdf || own ? shape_name + "_material" : "default";
  if (own && bsdf && bsdf->references > 1) stem = fmt::format("{}_{}", std::exchange(id, ""), shape_name);
  current_ = {names_.take(id, stem), bsdf ? bsdf->location : shape.location};

  Material material;
  if (clear || (bsdf && bsdf->type == "null" && !emitter)) {
    material.kind = MaterialKind::kVolume;
  } else {
    material = bsdf ? convert(*bsdf, {}) : diffuse_material({all_three(emitter ? 0.f : 0.5f)});
  }
  // Our opacity cuts emission out too. Mitsuba's does not, so the emitter wraps the masked material.
  if (emitter && (material.opacity.texture || material.opacity.value < 1)) {
    const uint32_t masked = add_part(std::exchange(material, {}));
    material.kind = MaterialKind::kMix;
    material.parts = {masked, masked};
    material.amount = {0};
  }
  material.name = current_.name;
  material.location = current_.location;
  material.interior = interior;
  material.exterior = exterior;
  if (emitter) {
    emitter->require_type("area directionalarea");
    material.emission = textures_.color(*emitter, "radiance", {1, 1, 1}, Quantity::kEmission);
    emitter->ignore({"sampling_weight"});
    if (emitter->type != "area") context_.substitute(*emitter, "it shines in all directions");
  }
  const uint32_t index = append(context_.scene.materials, std::move(material));
  if (is_shared) shared_[key] = index;
  return index;
}

bool Materials::needs_uv(uint32_t material) const {
  return any_part(context_.scene, material, [](const Material& part) {
    bool needed = part.roughness_v || part.principled.anisotropic.value > 0;
    for_each_input(part, [&](const char* /*name*/, const auto& input) { needed = needed || input.texture; });
    return needed;
  });
}

bool Materials::is_hair(uint32_t material) const {
  return any_part(context_.scene, material,
                  [](const Material& part) { return part.kind == MaterialKind::kHair; });
}

bool Materials::has_normal_map(uint32_t material) const {
  return any_part(context_.scene, material,
                  [](const Material& part) { return part.normal_map.texture.has_value(); });
}

uint32_t Materials::with_v_reversed(uint32_t material) {
  if (const auto found = reversed_.find(material); found != reversed_.end()) return found->second;
  Material copy = context_.scene.materials[material];
  copy.name = names_.take("", copy.name);
  for_each_input(copy, [&](const char* /*name*/, auto& input) {
    if (input.texture) input.texture = textures_.with_v_reversed(*input.texture);
  });
  if (copy.back) copy.back = with_v_reversed(*copy.back);
  if (copy.kind == MaterialKind::kMix) {
    for (uint32_t& part : copy.parts) part = with_v_reversed(part);
  }
  return reversed_[material] = append(context_.scene.materials, std::move(copy));
}

Material Materials::convert(const Plugin& bsdf, const Adapters& adapters) {
  if (++current_.bsdfs > kMaxBsdfs) {
    throw Error(current_.location, "this material is made of over {} BSDFs, which is the limit", kMaxBsdfs);
  }
  if (bsdf.type == "null") return clear_material();
  if (bsdf.is({"twosided", "mask", "bumpmap", "bump", "normalmap", "coating", "roughcoating"})) {
    return convert_adapter(bsdf, adapters);
  }
  if (bsdf.is({"mixturebsdf", "mixture"})) return convert_mixture(bsdf, adapters);
  if (bsdf.type == "blendbsdf") {
    const auto parts = bsdf.children("bsdf");
    if (parts.size() != 2) {
      throw Error(bsdf.location, "{} holds {} <bsdf> elements; give it two", bsdf.title(), parts.size());
    }
    // Mitsuba 0.x lets the texture go unnamed.
    const bool unnamed = !bsdf.has("weight") && bsdf.child("texture");
    const FloatInput weight = unnamed ? textures_.nested(bsdf) : textures_.scalar(bsdf, "weight", 0.5f);
    Material first = convert(*parts[0], adapters);
    return blend(std::move(first), convert(*parts[1], adapters), weight);
  }
  return adapted(simple_bsdf(bsdf, textures_, context_), adapters);
}

Material Materials::convert_adapter(const Plugin& bsdf, Adapters adapters) {
  const auto inner = bsdf.children("bsdf");
  if (inner.empty() || inner.size() > (bsdf.type == "twosided" ? 2 : 1)) {
    throw Error(bsdf.location, "{} holds {} <bsdf> elements; give it one", bsdf.title(), inner.size());
  }
  const auto replace = [&](FloatInput& slot, const FloatInput& input) {
    if (slot.texture)
      context_.warnings.add(bsdf.location, "of nested {} only the innermost is used", bsdf.title());
    slot = input;
  };
  if (bsdf.type == "twosided") {
    adapters.two_sided = true;
    if (inner.size() == 2) {
      adapters.back = add_part(convert(*inner[1], adapters));
    }
  } else if (bsdf.type == "mask") {
    const FloatInput opacity = textures_.scalar(bsdf, "opacity", 0.5f);
    // One input cannot hold the product of two textures.
    if (opacity.texture && adapters.opacity.texture) {
      return blend(clear_material(), convert(*inner[0], adapters), opacity);
    }
    adapters.opacity.value *= opacity.value;
    if (opacity.texture) adapters.opacity.texture = opacity.texture;
  } else if (bsdf.type == "normalmap") {
    warn_of_plain_bumps(bsdf, context_.warnings);
    replace(adapters.normal_map, textures_.nested(bsdf));
  } else if (bsdf.is({"bumpmap", "bump"})) {
    warn_of_plain_bumps(bsdf, context_.warnings);
    FloatInput height = textures_.nested(bsdf);
    height.value *= static_cast<float>(bsdf.number("scale", 1));
    replace(adapters.bump, height);
  } else {
    context_.substitute(bsdf, "what it coats is rendered bare");
  }
  return convert(*inner[0], adapters);
}

Material Materials::convert_mixture(const Plugin& bsdf, const Adapters& adapters) {
  const Location& where = bsdf.require("weights").location;
  std::string listed = bsdf.text("weights", "");
  std::ranges::replace(listed, ';', ' ');
  const std::vector<double> weights = parse_numbers(listed, where);
  const auto parts = bsdf.children("bsdf");
  if (parts.empty() || weights.size() != parts.size() || std::ranges::min(weights) < 0) {
    throw Error(where, "'weights' needs one number, not below 0, for each of the {} <bsdf> elements",
                parts.size());
  }
  Material mixture = convert(*parts[0], adapters);
  double total = weights[0];
  for (size_t i = 1; i < parts.size(); ++i) {
    if (weights[i] == 0) continue;
    total += weights[i];
    mixture =
        blend(std::move(mixture), convert(*parts[i], adapters), {static_cast<float>(weights[i] / total)});
  }
  // Mitsuba scales weights down to a sum of one, but never up: the rest is absorbed.
  if (total > 1 - 1e-6) return mixture;
  return blend(adapted(diffuse_material({{0, 0, 0}}), adapters), std::move(mixture),
               {static_cast<float>(total)});
}

Material Materials::blend(Material first, Material second, const FloatInput& amount) {
  if (!amount.texture && amount.value <= 0) return first;
  if (!amount.texture && amount.value >= 1) return second;
  Material mixed;
  mixed.kind = MaterialKind::kMix;
  mixed.parts = {add_part(std::move(first)), add_part(std::move(second))};
  mixed.amount = amount;
  return mixed;
}

Material Materials::adapted(Material material, const Adapters& adapters) {
  material.two_sided = material.two_sided || adapters.two_sided;
  material.back = adapters.back;
  material.opacity = adapters.opacity;
  material.bump = adapters.bump;
  material.normal_map = adapters.normal_map;
  return material;
}

uint32_t Materials::add_part(Material part) {
  part.name = names_.take("", current_.name + "_part");
  part.location = current_.location;
  return append(context_.scene.materials, std::move(part));
}

}  // namespace lambent::mitsuba
