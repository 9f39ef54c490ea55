#include "compile/probes.h"

#include <algorithm>

#include "compile/geometry.h"
#include "image/ids.h"

namespace lambent::compiler {
namespace {

using kernel::ProbeKind;

std::optional<kernel::Probe> probe_for(DataKind kind) {
  const auto probe = [](ProbeKind what, uint32_t channels) { return kernel::Probe{what, 0, channels, 0}; };
  switch (kind) {
    case DataKind::kAlbedo:
      return probe(ProbeKind::kAlbedo, 3);
    case DataKind::kNormal:
      return probe(ProbeKind::kNormal, 3);
    case DataKind::kUv:
      return probe(ProbeKind::kUv, 2);
    case DataKind::kOcclusion:
      return probe(ProbeKind::kOcclusion, 1);
    case DataKind::kTexture:
      return probe(ProbeKind::kTexture, 3);
    case DataKind::kAttribute:
      return probe(ProbeKind::kAttribute, 3);
    case DataKind::kCryptoObject:
    case DataKind::kCryptoMaterial:
    case DataKind::kCryptoAsset:
      return probe(ProbeKind::kCoverageById, 2 * kernel::kCoverageSlots);
    case DataKind::kDepth:
      return probe(ProbeKind::kDepth, 1);
    case DataKind::kDistance:
      return probe(ProbeKind::kDistance, 1);
    case DataKind::kPosition:
      return probe(ProbeKind::kPosition, 3);
    case DataKind::kMotion:
      return probe(ProbeKind::kMotion, 4);
    case DataKind::kObjectId:
    case DataKind::kMaterialId:
      return probe(ProbeKind::kId, 1);
    case DataKind::kCachePoints:
      return probe(ProbeKind::kCachePoints, 1);
    case DataKind::kPhotons:
      return probe(ProbeKind::kPhotons, 1);
    default:
      return std::nullopt;
  }
}

// Appends a row per object, and returns what each id stands for.
std::vector<std::pair<std::string, float>> add_ids(DataKind kind, const Scene& scene, const Pieces& pieces,
                                                   kernel::FlatScene& flat) {
  std::map<std::string, float> ids;
  std::vector<const float*> of_object;
  for_each_piece(scene, pieces, [&](uint32_t object, const Identity& identity) {
    const uint32_t material = pieces.list[object].material;
    std::string name = kind == DataKind::kCryptoAsset ? identity.asset : identity.name;
    if (kind == DataKind::kCryptoMaterial || kind == DataKind::kMaterialId) {
      name = pieces.materials[material].name;
      if (name.empty()) name = fmt::format("material {}", material + 1);
    }
    of_object.push_back(&ids[name]);
  });
  std::vector<std::string> names;
  names.reserve(ids.size());
  for (const auto& entry : ids) names.push_back(entry.first);
  const bool integers = kind == DataKind::kObjectId || kind == DataKind::kMaterialId;
  const std::vector<float> numbers = integers ? integer_ids(names) : std::vector<float>{};
  size_t index = 0;
  for (auto& [name, id] : ids) id = integers ? numbers[index++] : cryptomatte_id(name);
  for (const float* id : of_object) flat.ids.push_back(*id);
  return {ids.begin(), ids.end()};
}

}  // namespace

void compile_layers(const Scene& scene, const Pieces& pieces, TextureTable& textures, CompiledScene& flat) {
  flat.pass_count = static_cast<uint32_t>(flat.passes.light.size()) +
                    (flat.has_catcher ? uint32_t{kernel::kCatcherSumCount} : 0);
  flat.layer_channels.assign(flat.pass_count, 3);
  flat.occlusion_distance = static_cast<float>(scene.settings.film.occlusion_distance);
  for (const DataPass& pass : flat.passes.data) {
    auto& [probe, ids] = flat.data_sources.emplace_back();
    probe = probe_for(pass.kind);
    if (!probe) continue;
    probe->layer = static_cast<uint32_t>(flat.layer_channels.size());
    flat.layer_channels.push_back(probe->channels);
    if (probe->kind == ProbeKind::kTexture) probe->source = textures.add(pass.texture, TextureUse::kColor);
    if (probe->kind == ProbeKind::kAttribute)
      probe->source = add_attribute(pass.attribute, 0, pieces.list, flat);
    if (probe->kind == ProbeKind::kId || probe->kind == ProbeKind::kCoverageById) {
      probe->source = static_cast<uint32_t>(flat.ids.size());
      ids = add_ids(pass.kind, scene, pieces, flat);
    }
    flat.probes.push_back(*probe);
  }
  flat.probe_count = static_cast<uint32_t>(flat.probes.size());
}

}  // namespace lambent::compiler
