#include "compile/compile.h"

#include <algorithm>

#include "compile/camera_media.h"
#include "compile/distant_lights.h"
#include "compile/film.h"
#include "compile/geometry.h"
#include "compile/guide.h"
#include "compile/local_lights.h"
#include "compile/materials.h"
#include "compile/probes.h"
#include "compile/refine.h"
#include "compile/sweeps.h"
#include "scene/environment.h"
#include "scene/still.h"
#include "scene/validate.h"

namespace lambent {
namespace {

using namespace compiler;

void name_parts(const Scene& scene, const Pieces& pieces, const LightSources& sources, CompiledScene& flat) {
  const auto name_of = [](const auto& part, const char* noun, size_t index) {
    return part.name.empty() ? fmt::format("{} {}", noun, index + 1) : part.name;
  };
  for_each_piece(scene, pieces, [&](uint32_t object, const Identity& identity) {
    const Piece& piece = pieces.list[object];
    flat.names.objects.push_back({identity.name,
                                  name_of(pieces.materials[piece.material], "material", piece.material),
                                  piece.mesh != nullptr});
    const uint32_t light = flat.finishes[object].first_light;
    if (light != kNone) flat.names.lights[flat.distant_light_count + light] = identity.name;
  });
  for (const auto& [index, light] : sources)
    flat.names.lights[index] = name_of(*light, "light", light - scene.lights.data());
}

void compile_resolved(const Scene& scene, Warnings& warnings, Naming naming, CompiledScene& flat,
                      CompiledScene* previous) {
  flat.passes = list_passes(scene, warnings);
  const Settings::Render& render = scene.settings.render;
  flat.max_depth = render.max_depth;
  flat.seed = render.seed;
  flat.noise = static_cast<float>(render.noise);
  flat.corrects_normals = render.correct_normals;
  flat.ray_offset = static_cast<float>(render.ray_offset);
  flat.offsets_sharp_rays = render.offset_sharp_rays;
  flat.is_whitted = render.integrator == Integrator::kWhitted || render.integrator == Integrator::kLookup;
  flat.looks_up = render.integrator == Integrator::kLookup;
  flat.refraction_is_free = !render.refraction_uses_depth;
  flat.skips_next_event = !render.next_event;
  flat.skips_roulette = !render.roulette;
  flat.dark_level =
      static_cast<float>(0.1 * scene.settings.color.white * std::exp2(-scene.settings.color.exposure));
  compile_film(scene, flat);
  if (render.learning && render.importance_sampling && render.max_depth > 0 &&
      render.integrator == Integrator::kPath)
    lay_out_guide(flat);

  const Pieces pieces = collect_pieces(scene, warnings);
  compile_geometry(pieces.list, flat, flat.memo, previous);
  compile_camera_blur(active_camera(scene), flat);

  TextureTable textures(scene, flat, flat.memo);
  MediumTable media(pieces.materials, flat);
  const std::optional<uint32_t> atmosphere = active_camera(scene).medium;
  const uint32_t outermost = atmosphere ? media.id_of(*atmosphere) : 0;
  const LobeLabels lobe_labels = compile_materials(pieces, textures, media, flat);
  if (!render.importance_sampling && !flat.looks_up) sample_uniformly(flat);
  warn_of_slips(pieces, warnings);
  find_camera_media(pieces.list, outermost, flat);
  LightSources sources;
  add_distant_lights(scene, textures, flat, sources, warnings);
  add_local_lights(scene, pieces, textures, flat, sources);
  const Alphabet alphabet = compile_rules(scene, pieces, lobe_labels, sources, media, flat);
  if (naming == Naming::kEverything) name_parts(scene, pieces, sources, flat);
  compile_layers(scene, pieces, textures, flat);
  textures.load(warnings, previous);
  if (textures.uses_object_space()) compile_object_spaces(pieces.list, flat);

  index_local_lights(flat);
  if (flat.has_glow) flat.light_sphere_count = 0;
  index_distant_lights(scene.settings.environment.sampling, flat, flat.memo);
  if (flat.lights.empty() && flat.distant_lights.empty() && !flat.has_glow && flat.passes.data.empty()) {
    warnings.add({}, "nothing in the scene gives light, so the picture is black");
  }
  // A noise level does the same in its own way, and a catcher's noise is not in the beauty.
  flat.allocates_samples = flat.guide.cell_count > 0 && flat.noise == 0 && !flat.has_catcher;
  flat.reuses_paths = render.reuse && flat.guide.cell_count > 0 && render.max_depth > 1 && !flat.has_motion &&
                      !flat.has_holes && !flat.separates_lobes;
  flat.resamples_lights = render.importance_sampling && flat.lights.size() + flat.distant_lights.size() > 1 &&
                          !flat.separates_lobes;
  flat.composites =
      flat.has_catcher && !flat.transparent &&
      (flat.has_backplate || std::ranges::any_of(flat.distant_lights, &kernel::DistantLight::is_projected));
  compile_sweeps(scene, alphabet, flat, warnings);
}

void compile_into(const Scene& scene, Warnings& warnings, Naming naming, CompiledScene& flat,
                  CompiledScene* previous) {
  validate(scene, flat.memo);
  if (!is_still(scene))
    return compile_into(still_at(scene, scene.settings.animation.frame, warnings, &flat.memo), warnings,
                        naming, flat, previous);
  if (!has_lights_to_resolve(scene) && !has_refinements(scene))
    return compile_resolved(scene, warnings, naming, flat, previous);
  Scene resolved = scene;
  resolved.lights = resolve_lights(scene, warnings);
  refine_meshes(resolved, flat.memo, warnings);
  compile_resolved(resolved, warnings, naming, flat, previous);
}

}  // namespace

CompiledScene compile(const Scene& scene, Warnings& warnings, Naming naming) {
  CompiledScene flat{};
  compile_into(scene, warnings, naming, flat, nullptr);
  return flat;
}

void recompile(const Scene& scene, Warnings& warnings, CompiledScene& next, CompiledScene& previous) {
  compile_into(scene, warnings, Naming::kNothing, next, &previous);
}

void undo_recompile(CompiledScene& next, CompiledScene& previous) {
  const auto give_back = [&](auto... tables) {
    (((previous.*tables).capacity() == 0 ? (previous.*tables).swap(next.*tables) : void()), ...);
  };
  give_back(&CompiledScene::vertices, &CompiledScene::triangles, &CompiledScene::byte_texels,
            &CompiledScene::float_texels);
}

}  // namespace lambent
