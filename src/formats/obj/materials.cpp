// docs/meshes.md has the mapping as a table. Blender's meanings are those of its own OBJ importer.

#include "formats/obj/materials.h"

#include "image/read.h"

namespace lambent::obj {
namespace {

constexpr Color kBlack{0, 0, 0};
constexpr Color kWhite{1, 1, 1};
constexpr float kBumpHeight = 0.002f;  // Of the model's size, from black to white.

Vec4f texel(const Vec4f& pixel) { return pixel; }
Vec4f texel(uint32_t pixel) {
  const auto byte = [&](uint32_t index) { return to_float(pixel >> (8 * index) & 0xffu) / 255; };
  return {byte(0), byte(1), byte(2), byte(3)};
}

}  // namespace

const MaterialConverter::ImageTraits& MaterialConverter::traits_of(const std::filesystem::path& file) {
  const auto [entry, is_new] = traits_.try_emplace(file);
  ImageTraits& traits = entry->second;
  // Validation lists all the missing images at once.
  if (std::error_code failure; !is_new || !std::filesystem::exists(file, failure)) return traits;
  const auto inspect = [&](const auto& image) {
    size_t blue_texels = 0;
    for (const auto& pixel : image.pixels) {
      const Vec4f value = texel(pixel);
      traits.has_alpha = traits.has_alpha || value.w < 1;
      if (value.z > value.x + 0.1f && value.z > value.y + 0.1f) ++blue_texels;
    }
    // Heights are grey. Normals are blue, except in the unused parts of an atlas.
    traits.is_normal_map = blue_texels > image.pixels.size() / 8;
  };
  std::visit(inspect, read_texture(file, "raw", scene_.settings.color.space));
  return traits;
}

class MaterialConverter::Conversion {
 public:
  Conversion(MaterialConverter& converter, const Mtl& mtl)
      : converter_(converter), mtl_(mtl), illum_(number("illum").value_or(2)) {}

  uint32_t run() {
    Material material = scattering();
    material.name = mtl_.name;
    const Color glow = max(value("ke").value_or(kBlack), kBlack);
    material.emission = {glow};
    if (const auto map = mapped("map_ke")) {
      material.emission = {(glow == kBlack ? kWhite : glow) * map->value, map->texture};
    }
    warn_of_the_rest();
    return push(std::move(material));
  }

 private:
  Material scattering() {
    // Blender's Tf is a weight, and it picks `illum` only to say that there is metal or alpha.
    const bool classic = !mtl_.from_blender;
    const float dissolve = unit(number("d").value_or(1 - number("tr").value_or(0)));
    // Maya writes illum 4 for everything, so that alone does not make glass.
    const bool pane = classic && (illum_ == 4 || illum_ == 9) && dissolve < 1 && !has_map("map_d");
    const bool solid = classic && (illum_ == 6 || illum_ == 7);
    const Material base = surface(pane || solid ? 1 : dissolve);
    if (solid) return glass(base, false);

    const bool reflects = illum_ == 3 || (classic ? illum_ == 5 || illum_ == 8 : illum_ == 6);
    const bool has_metalness = value("pm") || has_map("map_pm");
    Material opaque = classic && reflects && !has_metalness ? with_mirror(base) : with_metal(base, reflects);
    const float transmission = pane ? 1 - dissolve : classic ? 0 : unit(number("tf").value_or(0));
    return transmission > 0 ? blend(std::move(opaque), glass(base, pane), {transmission}, "glass") : opaque;
  }

  // A diffuse material, with the colour, cut-outs and relief that every part shares.
  Material surface(float dissolve) {
    Material material;
    material.location = mtl_.location;
    material.color = color("kd", "map_kd", material.color.value);
    material.opacity = {dissolve};
    if (const auto map = mapped("map_d")) {
      // In Blender the map replaces d. Others write d 0 to say that there is a map.
      const float factor = mtl_.from_blender || dissolve == 0 ? 1 : dissolve;
      material.opacity = {unit(map->value * factor), map->texture};
      const Map& source = mtl_.maps.at("map_d");
      if (!source.has_channel && converter_.traits_of(source.texture.file).has_alpha) {
        converter_.scene_.textures.back().channel = Channel::kAlpha;
      }
    } else if (dissolve == 0) {
      converter_.warnings_.add(mtl_.location, "the material '{}' is invisible; for an opaque one write 'd 1'",
                               mtl_.name);
    }
    if (const auto map = mapped("bump")) {
      if (converter_.traits_of(mtl_.maps.at("bump").texture.file).is_normal_map) {
        material.normal_map = *map;
      } else {
        material.bump = {map->value * kBumpHeight * converter_.model_size_, map->texture};
      }
    }
    if (const auto map = mapped("norm")) material.normal_map = *map;
    return material;
  }

  // Gives the diffuse `base` its highlight, and mixes it with metal.
  Material with_metal(const Material& base, bool reflects) {
    FloatInput metalness{unit(number("pm").value_or(reflects ? number("ka").value_or(1) : 0))};
    if (const auto map = mapped(mtl_.from_blender && !has_map("map_pm") ? "refl" : "map_pm"))
      metalness = *map;
    const bool pbr = value("pr") || has_map("map_pr");

    Material plastic = base;
    ColorInput highlight = color("ks", "map_ks", pbr ? all_three(0.5f) : kBlack);
    const bool shiny = (pbr || illum_ >= 2) && highlight.value != kBlack;
    const bool metallic = metalness.value > 0;
    if (!shiny && !metallic) return plastic;

    Material metal = base;
    metal.kind = MaterialKind::kConductor;
    set_roughness(metal, true);
    if (shiny) {
      plastic = metal;
      plastic.kind = MaterialKind::kPlastic;
      plastic.ior = ior();
      // Exporters write Ks 0.5 for an ordinary coat.
      highlight.value = min(highlight.value * 2.f, kWhite);
      plastic.specular_tint = highlight;
    }
    return blend(std::move(plastic), std::move(metal), metalness, "metal");
  }

  // Kd plus a mirror of colour Ks, scaled down if together they would give back more than they get.
  Material with_mirror(const Material& base) {
    Material mirror = base;
    mirror.kind = MaterialKind::kConductor;
    mirror.color = color("ks", "map_ks", kBlack);
    set_roughness(mirror, false);
    const float specular = max_component(mirror.color.value);
    const float diffuse = max_component(base.color.value);
    if (specular == 0 || diffuse == 0) return specular == 0 ? base : mirror;

    const float total = max(1.f, specular + diffuse);
    mirror.color.value = min(mirror.color.value / specular, kWhite);
    Material matte = base;
    matte.color.value = min(base.color.value / max(total - specular, diffuse), kWhite);
    return blend(std::move(matte), std::move(mirror), {specular / total}, "mirror");
  }

  Material glass(const Material& base, bool thin) {
    Material material = base;
    material.kind = MaterialKind::kDielectric;
    material.thin = thin;
    material.ior = ior();
    set_roughness(material, mtl_.from_blender);
    // Files disagree on whether a grey Tf is what passes or what is stopped, so only its hue counts.
    const Color filter = max(value("tf").value_or(kWhite), kBlack);
    if (filter != kBlack) material.transmission_tint = {min(filter / max_component(filter), kWhite)};
    if (mtl_.from_blender) material.transmission_tint = base.color;
    return material;
  }

  // Ns shapes highlights alone: MTL's traced reflections and refractions are sharp.
  void set_roughness(Material& material, bool from_exponent) {
    if (const auto map = mapped(mtl_.from_blender && !has_map("map_pr") ? "map_ns" : "map_pr")) {
      material.roughness = {unit(map->value), map->texture};
    } else if (const auto roughness = number("pr")) {
      material.roughness = {unit(*roughness)};
    } else if (from_exponent) {
      const auto exponent = number("ns");
      if (!exponent) {
        material.roughness = {0.5f};
      } else if (mtl_.from_blender) {
        material.roughness = {1 - sqrt(unit(*exponent / 1000))};
      } else {
        // A Blinn-Phong lobe is as high as a microfacet one of alpha^2 = 2 / (Ns + 2).
        material.roughness = {std::pow(2 / (max(*exponent, 0.f) + 2), 0.25f)};
      }
    }
    if (const float anisotropy = unit(number("aniso").value_or(0)); anisotropy > 0) {
      const float stretch = std::pow(1 - 0.9f * anisotropy, 0.25f);
      material.roughness_v = {material.roughness.value * stretch, material.roughness.texture};
      material.roughness.value = unit(material.roughness.value / stretch);
    }
  }

  // Exporters write Ni 1 or 0 when they have no value.
  float ior() const {
    const float stated = number("ni").value_or(0);
    return stated > 1.001f ? stated : 1.5f;
  }

  Material blend(Material first, Material second, const FloatInput& amount, std::string_view second_name) {
    if (amount.value <= 0) return first;
    if (amount.value >= 1 && !amount.texture) return second;
    first.name = fmt::format("{}_under_{}", mtl_.name, second_name);
    second.name = fmt::format("{}_{}", mtl_.name, second_name);
    Material mixed;
    mixed.location = mtl_.location;
    mixed.kind = MaterialKind::kMix;
    mixed.parts = {push(std::move(first)), push(std::move(second))};
    mixed.amount = {unit(amount.value), amount.texture};
    return mixed;
  }

  // A map replaces the colour: exporters leave a black or grey placeholder beside it.
  ColorInput color(std::string_view key, std::string_view map_key, const Color& otherwise) {
    if (const auto map = mapped(map_key)) return {all_three(unit(map->value)), map->texture};
    const Color stated = value(key).value_or(otherwise);
    const Color possible = min(max(stated, kBlack), kWhite);
    if (possible != stated)
      converter_.warnings_.add(mtl_.location, "Kd and Ks are limited to the range 0 to 1");
    return {possible};
  }

  // The gain and the texture of a map statement. The texture joins the scene the first time.
  std::optional<FloatInput> mapped(std::string_view key) {
    const auto found = mtl_.maps.find(key);
    if (found == mtl_.maps.end()) return std::nullopt;
    std::vector<Texture>& textures = converter_.scene_.textures;
    const auto [entry, is_new] = used_maps_.try_emplace(found->first, textures.size());
    if (is_new) textures.push_back(found->second.texture);
    return FloatInput{found->second.gain, entry->second};
  }

  void warn_of_the_rest() const {
    const auto warn = [&](const Location& where, std::string_view statement) {
      converter_.warnings_.add(where, "'{}' in a material is not supported, and is left out", statement);
    };
    for (const auto& [statement, where] : mtl_.unsupported) warn(where, statement);
    for (const std::string_view key : {"ps", "pc", "anisor"}) {
      if (value(key).value_or(kBlack) != kBlack) warn(mtl_.location, key);
    }
    // Ambient terms stand in for the indirect light that is rendered anyway.
    for (const auto& [key, map] : mtl_.maps) {
      if (key != "map_ka" && !used_maps_.contains(key)) warn(map.texture.location, key);
    }
  }

  uint32_t push(Material material) const {
    converter_.scene_.materials.push_back(std::move(material));
    return static_cast<uint32_t>(converter_.scene_.materials.size() - 1);
  }

  static float unit(float x) { return clamp(x, 0.f, 1.f); }
  bool has_map(std::string_view key) const { return mtl_.maps.contains(key); }
  std::optional<Color> value(std::string_view key) const {
    const auto found = mtl_.values.find(key);
    return found == mtl_.values.end() ? std::nullopt : std::optional(found->second);
  }
  std::optional<float> number(std::string_view key) const {
    const auto found = value(key);
    return found ? std::optional(found->x) : std::nullopt;
  }

  MaterialConverter& converter_;
  const Mtl& mtl_;
  float illum_;
  std::map<std::string, uint32_t> used_maps_;
};

uint32_t MaterialConverter::add(const Mtl& mtl) { return Conversion(*this, mtl).run(); }

}  // namespace lambent::obj
