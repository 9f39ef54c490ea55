#include "compile/compile.h"

#include "compile/distant_lights.h"
#include "compile/film.h"
#include "compile/geometry.h"
#include "compile/local_lights.h"
#include "compile/materials.h"

namespace lambent {

kernel::FlatScene compile(const Scene& scene, Warnings& warnings) {
  using namespace compiler;
  validate(scene);
  kernel::FlatScene flat{};
  flat.max_depth = scene.settings.render.max_depth;
  flat.seed = scene.settings.render.seed;
  flat.corrects_normals = scene.settings.render.correct_normals;
  compile_film(scene, flat);

  const Pieces pieces = collect_pieces(scene);
  compile_geometry(pieces.list, flat);

  TextureTable textures(scene, flat);
  compile_materials(pieces, textures, flat);
  add_local_lights(scene, pieces, textures, flat);
  add_distant_lights(scene, textures, flat);
  textures.load(warnings);

  index_local_lights(flat);
  index_distant_lights(flat);
  return flat;
}

}  // namespace lambent
