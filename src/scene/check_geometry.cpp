#include "scene/blur.h"
#include "scene/check.h"
#include "scene/subdivide.h"
#include "scene/validate.h"

namespace lambent {

void check_blur(const Check& check, const Blur* blur, const Mesh* mesh) {
  if (blur == nullptr) return;
  for (const size_t count : {blur->steps.size(), blur->meshes.size()}) {
    if (count == 1 || count > kMostSpans + 1)
      check.fail("its blur has {} steps; it must have from 2 to {}", count, kMostSpans + 1);
  }
  for (const Transform& step : blur->steps) check.transform(step);
  for (const std::shared_ptr<const Mesh>& step : blur->meshes) {
    if (mesh == nullptr || !step || step->positions.size() != mesh->positions.size())
      check.fail("each mesh of its blur must have as many vertices as its own");
  }
}

void check_refinement(const Check& check, const Object& object, const Scene& scene) {
  const Refinement& refinement = object.refinement;
  if (refinement == Refinement{}) return;
  if (!can_refine(object))
    check.fail("only a mesh, a rectangle, a cube or a group of them can be subdivided or displaced");
  check.within("subdivisions", refinement.subdivisions, 0, kMostSubdivisions);
  check.within("crease_angle", refinement.crease_angle, 0, 180);
  check.at_least("edge_length", refinement.edge_length, 0);
  check.index("displacement", refinement.displacement, scene.textures.size());
  check.finite("displacement_scale", refinement.displacement_scale);
  check.finite("displacement_midlevel", refinement.displacement_midlevel);
}

void check_creases(const Check& check, const Mesh& mesh) {
  for (const auto& [from, to, sharpness] : mesh.creases) {
    if (std::max(from, to) >= mesh.positions.size())
      check.fail("its mesh has {} vertices, counted from 0, but a crease uses vertex {}",
                 mesh.positions.size(), std::max(from, to));
    check.at_least("the sharpness of a crease", sharpness, 0);
  }
}

}  // namespace lambent
