#include "scene/check.h"
#include "scene/graph.h"

namespace lambent {
namespace {

constexpr uint32_t kDeepestMaterial = 64;

void check_classic(const Check& check, const Classic& classic) {
  check.at_least("ambient", classic.ambient, 0);
  check.at_least("exponent", classic.exponent, 0);
  check.at_least("mirror", classic.mirror, 0);
  check.at_least("blur", classic.blur, 0);
  check.above("facet_ior", classic.facet_ior, 0);
  check.at_least("extinction", classic.extinction, 0);
}

void check_layers(const Check& check, const Material& material) {
  const auto check_range = [&]<class T>(const char* key, const Input<T>& input, Range range) {
    if (input.texture) return;
    if constexpr (std::is_same_v<T, Color>) {
      check.within(key, max_component(input.value), range.low, range.high);
    } else {
      check.within(key, input.value, range.low, range.high);
    }
  };
  const OpenPbr& pbr = material.openpbr;
  for_each_openpbr_input(pbr, check_range);
  for_each_principled_input(material.principled, check_range);
  for_each_hair_input(material.hair, check_range);
  check.within("eta", material.hair.eta, 1, kIndexOfRefraction.high);
  check.at_least("transmission_depth", pbr.transmission_depth, 0);
  check.at_least("transmission_scatter", pbr.transmission_scatter, 0);
  check.within("transmission_scatter_anisotropy", pbr.transmission_scatter_anisotropy, -1, 1);
  check.at_least("transmission_dispersion_scale", pbr.transmission_dispersion_scale, 0);
  check.at_least("transmission_dispersion_abbe_number", pbr.transmission_dispersion_abbe_number, 0);
  check.at_least("subsurface_radius", pbr.subsurface_radius, 0);
  check.at_least("subsurface_radius_scale", pbr.subsurface_radius_scale, 0);
}

void check_attributes(const Check& check, const Material& material, const Scene& scene) {
  const auto reads_attributes = [&](const auto& input) {
    return input.texture &&
           !(scene.textures[*input.texture].attribute + scene.textures[*input.texture].uv_attribute).empty();
  };
  if (!material.unlit && reads_attributes(material.emission))
    check.fail("a texture that reads attributes cannot give light; make the material unlit");
  if (reads_attributes(material.bump))
    check.fail("a texture that reads attributes cannot be a bump; use an image");
  if (material.tangents.texture && scene.textures[*material.tangents.texture].kind != TextureKind::kAttribute)
    check.fail("tangents needs a texture of the type \"attribute\"");
}

void check_medium(const Check& check, const Medium& medium) {
  check.at_least("absorption", medium.absorption, 0);
  check.at_least("scattering", medium.scattering, 0);
  check.at_least("glow", medium.glow, 0);
  check.within("scatter_anisotropy", medium.anisotropy, -1, 1);
  check.within("priority", medium.priority, 0, kHighestPriority);
  for (const std::optional<Field>* field : {&medium.density, &medium.albedo, &medium.glow_field}) {
    if (!*field) continue;
    if (!(*field)->voxels) check.fail("a grid of its medium has no voxels; give it a file");
    check.invertible((*field)->transform * (*field)->voxels->placement);
  }
  if (medium.density && medium.density->voxels->channels() != 1)
    check.fail("its density has colours; give it a grid of one channel, and the colours as its albedo");
  if (medium.has_fields() && medium.is_empty())
    check.fail("its grids multiply nothing; give it an absorption, a scattering or a glow");
}

}  // namespace

void check_texture(const Check& check, const Texture& texture) {
  for (const float entry : texture.uv_matrix) check.finite("matrix", entry);
  for (const Color& color : texture.checker_colors) check.at_least("colors", color, 0);
  check.finite("gain", texture.gain);
  check.at_least("bias", texture.bias, 0);
  check.finite("solid_scale", texture.solid_scale);
  check.finite("solid_offset", texture.solid_offset);
  check.within("octaves", texture.octaves, 1, 16);
  for (const uint32_t entry : texture.permutation) check.within("permutation", entry, 0, 15);
  if (texture.cutoff) check.finite("cutoff", *texture.cutoff);
  if (texture.kind == TextureKind::kAttribute && texture.attribute.empty())
    check.fail("it has no attribute; name one, such as attribute = \"color\"");
  if (texture.kind == TextureKind::kImage) check.image_source(texture.file, texture.pixels.get());
}

void check_material(const Check& check, const Material& material, const Scene& scene) {
  for_each_input(material, [&](const char* key, const auto& input) {
    check.index(key, input.texture, scene.textures.size());
    // A negative height makes dents, and a negative strength turns a normal map's slopes around.
    constexpr std::array<std::string_view, 7> kSigned{"alpha",
                                                      "bump",
                                                      "normal_map",
                                                      "geometry_coat_normal",
                                                      "specular_rotation",
                                                      "coat_rotation",
                                                      "subsurface_scatter_anisotropy"};
    const bool is_signed = std::ranges::count(kSigned, key) > 0;
    check.at_least(key, input.value, is_signed ? -kHuge : 0);
  });
  const auto share = [&](const char* key, const FloatInput& input) {
    if (!input.texture) check.within(key, input.value, 0, 1);
  };
  share("opacity", material.opacity);
  share("amount", material.amount);
  if (material.roughness_scale == RoughnessScale::kPerceptual) {
    share("roughness", material.roughness);
    if (material.roughness_v) share("roughness_v", *material.roughness_v);
  }
  check.labels("labels", material.labels);
  check.labels("diffuse_labels", material.diffuse_labels);
  check.labels("specular_labels", material.specular_labels);
  check.labels("transmission_labels", material.transmission_labels);
  check_classic(check, material.classic);
  check_layers(check, material);
  check_attributes(check, material, scene);
  check.above("ior", material.ior, 0);
  check_medium(check, material.medium);
  check.index("interior", material.interior, scene.materials.size());
  check.index("exterior", material.exterior, scene.materials.size());
  if (material.complex_ior) {
    check.at_least("eta", material.complex_ior->eta, 0);
    check.at_least("k", material.complex_ior->k, 0);
  }
}

void check_material_graph(const std::vector<Material>& materials) {
  Graph graph(materials.size());
  for (size_t i = 0; i < materials.size(); ++i) {
    const Material& material = materials[i];
    if (material.kind == MaterialKind::kMix) graph[i].assign(material.parts.begin(), material.parts.end());
    if (material.back) graph[i].push_back(*material.back);
    for (const uint32_t part : graph[i]) {
      Check("material", materials, i).index("parts or back", part, materials.size());
    }
  }
  const GraphOrder order = leaves_first(graph);
  if (order.on_cycle) {
    Check("material", materials, *order.on_cycle).fail("it contains itself; check its parts and its back");
  }
  std::vector<uint32_t> depths(materials.size());
  for (const uint32_t node : order.nodes) {
    for (const uint32_t part : graph[node]) depths[node] = std::max(depths[node], depths[part] + 1);
    if (depths[node] > kDeepestMaterial) {
      Check("material", materials, node).fail("its mixes nest deeper than the limit of {}", kDeepestMaterial);
    }
  }
}

}  // namespace lambent
