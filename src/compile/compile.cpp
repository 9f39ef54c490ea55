#include "compile/compile.h"

#include "compile/camera_media.h"
#include "compile/distant_lights.h"
#include "compile/film.h"
#include "compile/geometry.h"
#include "compile/local_lights.h"
#include "compile/materials.h"
#include "compile/probes.h"
#include "compile/sweeps.h"

namespace lambent {
namespace {

// Intersections multiply three lengths, which must stay within single precision.
void check_scale(const Scene& scene) {
  constexpr float kLongest = 1e10f;
  const Bounds box = world_bounds(scene);
  const float reach = box.empty() ? 0 : max_component(max(abs(box.lower), abs(box.upper)));
  if (reach > kLongest || (reach > 0 && reach < 1 / kLongest)) {
    throw Error("the scene reaches {:g} from the origin, and must reach between {:g} and {:g}; scale it",
                reach, 1 / kLongest, kLongest);
  }
}

}  // namespace

CompiledScene compile(const Scene& scene, Warnings& warnings) {
  using namespace compiler;
  validate(scene);
  CompiledScene flat{};
  flat.passes = list_passes(scene, warnings);
  flat.max_depth = scene.settings.render.max_depth;
  flat.seed = scene.settings.render.seed;
  flat.noise = static_cast<float>(scene.settings.render.noise);
  flat.dark_level = static_cast<float>(0.1 * std::exp2(-scene.settings.color.exposure));
  flat.corrects_normals = scene.settings.render.correct_normals;
  compile_film(scene, flat);

  const Pieces pieces = collect_pieces(scene);
  check_scale(scene);
  compile_geometry(pieces.list, flat);

  TextureTable textures(scene, flat);
  const LobeLabels lobe_labels = compile_materials(pieces, textures, flat);
  warn_of_slips(pieces, warnings);
  find_camera_media(pieces.list, flat);
  LightSources sources;
  add_distant_lights(scene, textures, flat, sources);
  add_local_lights(scene, pieces, textures, flat, sources);
  const Alphabet alphabet = compile_rules(scene, pieces, lobe_labels, sources, flat);
  compile_layers(scene, pieces, textures, flat);
  textures.load(warnings);

  index_local_lights(flat);
  index_distant_lights(flat);
  if (!flat.has_light_tree && flat.distant_lights.empty() && flat.passes.data.empty()) {
    warnings.add({}, "nothing in the scene gives light, so the picture is black");
  }
  compile_sweeps(scene, alphabet, flat, warnings);
  return flat;
}

}  // namespace lambent
