#include "compile/compile.h"

#include "compile/distant_lights.h"
#include "compile/film.h"
#include "compile/geometry.h"
#include "compile/local_lights.h"
#include "compile/materials.h"
#include "compile/probes.h"
#include "compile/sweeps.h"

namespace lambent {

CompiledScene compile(const Scene& scene, Warnings& warnings) {
  using namespace compiler;
  validate(scene);
  CompiledScene flat{};
  flat.passes = list_passes(scene, warnings);
  flat.max_depth = scene.settings.render.max_depth;
  flat.seed = scene.settings.render.seed;
  flat.noise = static_cast<float>(scene.settings.render.noise);
  flat.corrects_normals = scene.settings.render.correct_normals;
  compile_film(scene, flat);

  const Pieces pieces = collect_pieces(scene);
  compile_geometry(pieces.list, flat);

  TextureTable textures(scene, flat);
  const LobeLabels lobe_labels = compile_materials(pieces, textures, flat);
  LightSources sources;
  add_distant_lights(scene, textures, flat, sources);
  add_local_lights(scene, pieces, textures, flat, sources);
  const Alphabet alphabet = compile_rules(scene, pieces, lobe_labels, sources, flat);
  compile_layers(scene, pieces, textures, flat);
  textures.load(warnings);

  index_local_lights(flat);
  index_distant_lights(flat);
  compile_sweeps(scene, alphabet, flat, warnings);
  return flat;
}

}  // namespace lambent
