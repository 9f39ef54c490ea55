#include "compile/materials.h"

#include <algorithm>

#include "compile/layered.h"
#include "compile/program.h"

namespace lambent::compiler {
namespace {

// Sorting a wavefront takes time per queue, so textured materials beyond this many share queues.
constexpr uint32_t kMostQueuesPerForm = 64;

// What a path finds where it scatters in a medium.
Program phase_program(const kernel::Medium<float>& medium, const Material& source, bool is_subsurface) {
  Program program;
  program.form.is_walk = is_subsurface;
  if (is_subsurface) return program;
  program.form.lobe_count = program.form.frame_count = 1;
  program.form.is_volume = program.form.has_spread = program.form.fixed_normal = true;
  program.form.lobes[0].kind = kernel::LobeKind::kPhase;
  program.form.lobes[0].event = {kernel::EventType::kVolume, kernel::EventMode::kDiffuse, 1};
  kernel::Lobe<float>& lobe = program.lobes.emplace_back();
  lobe.weight = {1, 1, 1};
  lobe.albedo = 1;
  lobe.exponent = medium.anisotropy;
  program.labels = {source.labels};
  program.labels[0].insert(program.labels[0].end(), {"volume", source.name});
  return program;
}

void add_material(const Program& program, uint32_t media, kernel::FlatScene& flat) {
  const auto form = static_cast<uint32_t>(std::ranges::find(flat.forms, program.form) - flat.forms.begin());
  if (form == flat.forms.size()) flat.forms.push_back(program.form);
  flat.materials.push_back({form, static_cast<uint32_t>(flat.lobes.size()),
                            static_cast<uint32_t>(flat.instructions.size()), media});
  flat.lobes.insert(flat.lobes.end(), program.lobes.begin(), program.lobes.end());
  flat.instructions.insert(flat.instructions.end(), program.instructions.begin(), program.instructions.end());
}

// Materials of one form that have no textures differ only in numbers, and share a queue. Those with
// textures get their own, so that a batch runs few programs. The queues of a form are adjacent.
std::vector<uint32_t> assign_queues(kernel::FlatScene& flat) {
  std::vector<std::vector<uint32_t>> members(flat.forms.size());
  for (uint32_t i = 0; i < flat.materials.size(); ++i) members[flat.materials[i].form].push_back(i);
  std::vector<uint32_t> queues(flat.materials.size());
  flat.queue_forms = {kNone};  // kEscapeQueue.
  for (uint32_t form = 0; form < members.size(); ++form) {
    const auto first = static_cast<uint32_t>(flat.queue_forms.size());
    const auto size = static_cast<uint32_t>(members[form].size());
    const uint32_t count = flat.forms[form].has_program ? std::min(size, kMostQueuesPerForm) : 1;
    flat.queue_forms.resize(first + count, form);
    for (uint32_t i = 0; i < size; ++i) queues[members[form][i]] = first + i % count;
  }
  flat.queue_count = static_cast<uint32_t>(flat.queue_forms.size());
  return queues;
}

}  // namespace

LobeLabels compile_materials(const Pieces& pieces, TextureTable& textures, MediumTable& media,
                             kernel::FlatScene& flat) {
  textures.read_attributes_of(pieces.list);
  LobeLabels labels;
  AlbedoTables albedos(flat.albedos, &textures.memo());
  const auto add = [&](Program program, uint32_t sides) {
    add_material(program, sides, flat);
    labels.push_back(std::move(program.labels));
    return static_cast<uint32_t>(flat.materials.size() - 1);
  };
  std::vector<uint32_t> compiled(pieces.materials.size(), kNone);
  for (const Piece& piece : pieces.list) {
    uint32_t& material = compiled[piece.material];
    if (material == kNone || (flat.has_media && media.follows_object(piece.material))) {
      Program program =
          compile_program(pieces.materials, piece.material, !flat.is_whitted, textures, albedos);
      for (size_t i = 0; i < program.lobes.size(); ++i) {
        if (program.form.lobes[i].kind != kernel::LobeKind::kSubsurface) continue;
        program.lobes[i].table = media.add_subsurface(program.lobes[i], piece.material,
                                                      static_cast<uint32_t>(flat.materials.size()));
      }
      material = add(std::move(program), media.sides_of(piece.material, piece.transform));
    }
    const kernel::MaterialForm& form = flat.forms[flat.materials[material].form];
    if (form.is_fibre && piece.mesh != nullptr && piece.mesh->uvs.empty()) {
      const Material& hair = pieces.materials[piece.material];
      throw Error(hair.location,
                  "the hair '{}' is on a mesh with no texture coordinates; give it some whose u runs along "
                  "the fibres",
                  hair.name);
    }
    const bool sheer = form.is_sheer;
    flat.finishes.push_back({material, 0, kNone, 0});
    flat.visibilities.push_back(kSeenByPaths | (sheer ? kDimsShadows : kBlocksShadows));
    flat.has_sheer_objects |= sheer;
  }
  for (size_t i = 0; i < flat.media.size(); ++i) {
    const auto [source, is_subsurface] = media.rows()[i];
    if (max_component(flat.media[i].scattering) <= 0 && !is_subsurface) continue;
    flat.media[i].object = static_cast<uint32_t>(flat.finishes.size());
    flat.finishes.push_back(
        {add(phase_program(flat.media[i], pieces.materials[source], is_subsurface), 0), 0, kNone, 0});
  }
  const std::vector<uint32_t> queues = assign_queues(flat);
  for (kernel::Finish<float>& finish : flat.finishes) finish.queue = queues[finish.material];
  flat.has_nesting &= !flat.is_whitted;
  flat.materials.push_back(
      {0, 0, static_cast<uint32_t>(flat.instructions.size()), 0});  // Ends the last program.
  return labels;
}

void sample_uniformly(kernel::FlatScene& flat) {
  for (kernel::MaterialForm& form : flat.forms) {
    for (kernel::LobeForm& lobe : form.lobes)
      lobe.uniform = !lobe.is_delta() && !form.is_fibre && lobe.event.type == kernel::EventType::kReflect;
  }
}

void warn_of_slips(const Pieces& pieces, Warnings& warnings) {
  std::vector<bool> seen(pieces.materials.size());
  for (const Piece& piece : pieces.list) {
    if (seen[piece.material]) continue;
    seen[piece.material] = true;
    const Material& material = pieces.materials[piece.material];
    warn_of_approximations(material, warnings);
    std::vector<uint32_t> parts;
    if (material.kind == MaterialKind::kMix) parts.assign(material.parts.begin(), material.parts.end());
    if (material.back) parts.push_back(*material.back);
    for (const uint32_t index : parts) {
      const Material& part = pieces.materials[index];
      warn_of_approximations(part, warnings);
      if (max_component(part.emission.value) <= 0 && medium_of(part).is_empty()) continue;
      warnings.add(material.location,
                   "the emission and medium of '{}' do not count as a part of '{}'; give them to '{}' itself",
                   part.name, material.name, material.name);
    }

    if (material.kind != MaterialKind::kDiffuse && material.kind != MaterialKind::kPlastic &&
        material.kind != MaterialKind::kConductor)
      continue;
    const auto constant = [](const ColorInput& input) {
      return input.texture ? Color{0, 0, 0} : input.value;
    };
    const float albedo =
        max_component(constant(material.color) +
                      only<float>(material.kind == MaterialKind::kDiffuse, constant(material.translucency)));
    if (albedo > 8) {
      throw Error(
          material.location,
          "the colour of '{}' reaches {}, but colours go from 0 to 1; write one from 0 to 255 as \"#rrggbb\"",
          material.name, albedo);
    }
    if (albedo > 1.01f) {
      warnings.add(material.location,
                   "'{}' scatters {:.3g} times the light that it gets; keep its colour and translucency "
                   "together within 1",
                   material.name, albedo);
    }
  }
}

}  // namespace lambent::compiler
