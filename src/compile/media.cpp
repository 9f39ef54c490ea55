#include "compile/media.h"

#include "kernel/medium.h"

namespace lambent::compiler {
namespace {

static_assert(kHighestPriority < kernel::kSubsurfacePriority);

// Nearer to 1, the phase function's peak is lost to rounding.
constexpr float kMostAnisotropy = 0.995f;

kernel::Medium<float> empty_medium() {
  kernel::Medium<float> medium{};
  medium.volume = medium.object = medium.profile = kNone;
  medium.ior = 1;
  return medium;
}

}  // namespace

Medium medium_of(const Material& material) {
  const OpenPbr& pbr = material.openpbr;
  Medium medium = material.medium;
  if (material.kind != MaterialKind::kOpenPbr || pbr.geometry_thin_walled || pbr.transmission_depth == 0 ||
      pbr.transmission_weight.value <= 0)
    return medium;
  const Color scattering = pbr.transmission_scatter / pbr.transmission_depth;
  Color absorption = -scattering;
  for (int c = 0; c < 3; ++c)
    absorption[c] -= log(clamp(pbr.transmission_color.value[c], 1e-6f, 1.f)) / pbr.transmission_depth;
  // As the specification has it, grey is added until no channel gains light.
  medium.absorption += absorption + all_three(max(max_component(-absorption), 0.f));
  medium.scattering += scattering;
  if (max_component(scattering) > 0) medium.anisotropy = pbr.transmission_scatter_anisotropy;
  return medium;
}

MediumTable::MediumTable(std::span<const Material> materials, kernel::FlatScene& flat)
    : materials_(materials), flat_(flat), volumes_(flat), rows_(1) {
  flat.media = {empty_medium()};
}

const Medium& MediumTable::source_of(uint32_t material) {
  if (!sources_.contains(material)) sources_.emplace(material, medium_of(materials_[material]));
  return sources_.at(material);
}

bool MediumTable::follows_object(uint32_t material) {
  const Medium& medium = source_of(materials_[material].interior.value_or(material));
  return medium.has_fields() && !medium.fields_in_world;
}

uint32_t MediumTable::add(const kernel::Medium<float>& medium, uint32_t priority, const Row& row) {
  if (flat_.media.size() > kernel::kMaxMedia) {
    throw Error(materials_[row.source].location,
                "the scene has more than the limit of {} media; share materials, or place fewer volumes",
                kernel::kMaxMedia);
  }
  flat_.has_media = true;
  flat_.media.push_back(medium);
  rows_.push_back(row);
  return static_cast<uint32_t>(flat_.media.size() - 1) | priority << kernel::kPriorityShift;
}

uint32_t MediumTable::id_of(uint32_t material, const Transform& to_world) {
  const Medium& source = source_of(material);
  if (source.is_empty()) return 0;
  const bool is_shared = !source.has_fields() || source.fields_in_world;
  if (is_shared && ids_.contains(material)) return ids_.at(material);

  const Material& filled = materials_[material];
  kernel::Medium<float> medium = empty_medium();
  medium.extinction = source.absorption + source.scattering;
  medium.scattering = source.scattering;
  medium.glow = source.glow;
  medium.anisotropy = clamp(source.anisotropy, -kMostAnisotropy, kMostAnisotropy);
  if (source.has_fields())
    medium.volume = volumes_.add(source, is_shared ? kIdentity : to_world, filled.location);
  if (source.priority > 0) {
    medium.ior = filled.kind == MaterialKind::kOpenPbr  ? filled.openpbr.specular_ior.value
                 : filled.kind == MaterialKind::kVolume ? 1
                                                        : filled.ior;
  }
  flat_.has_glow |= max_component(source.glow) > 0;
  flat_.has_nesting |= source.priority > 0;
  return ids_[material] = add(medium, source.priority, {material, false});
}

uint32_t MediumTable::sides_of(uint32_t material, const Transform& to_world) {
  const Material& boundary = materials_[material];
  const uint32_t inside = id_of(boundary.interior.value_or(material), to_world);
  return inside | (boundary.exterior ? id_of(*boundary.exterior) << 16 : 0);
}

uint32_t MediumTable::add_subsurface(const kernel::Lobe<float>& lobe, uint32_t source, uint32_t owner) {
  kernel::Medium<float> medium = empty_medium();
  medium.extinction = medium.scattering = lobe.k;
  medium.anisotropy = lobe.exponent;
  medium.owner = owner;
  if (max_component(lobe.k) == 0) medium.profile = lobe.table;
  return add(medium, kernel::kSubsurfacePriority, {source, true});
}

}  // namespace lambent::compiler
