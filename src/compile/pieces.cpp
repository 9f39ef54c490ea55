#include "compile/pieces.h"

#include <algorithm>

#include "scene/placements.h"

namespace lambent::compiler {
namespace {

// Nothing if it has no surface.
std::optional<Piece> completed(Piece piece) {
  Transform& m = piece.transform;
  if (piece.shape == Shape::kRectangle) piece.mesh = &rectangle_mesh();
  if (piece.shape == Shape::kCube) piece.mesh = &cube_mesh();
  // A sphere that is squashed flat along an axis is a disc.
  for (int turn = 0; turn < 3 && piece.shape == Shape::kSphere && is_singular(m); ++turn) {
    m = {m.y, m.z, m.x, m.origin};
    if (length(m.z) < 1e-6 * std::min(length(m.x), length(m.y))) piece.shape = Shape::kDisc;
  }
  // All that matters of a flat shape's third axis is the side that it points to.
  if (piece.shape == Shape::kDisc || piece.shape == Shape::kRectangle || piece.shape == Shape::kPlane) {
    const Vec3d normal = cross(m.x, m.y);
    m.z = normal * ((m.determinant() < 0 ? -1 : 1) / std::sqrt(length(normal)));
  }
  const bool has_surface = piece.mesh != nullptr ? !piece.mesh->triangles.empty() : !is_singular(m);
  return has_surface && is_finite(m) ? std::optional(piece) : std::nullopt;
}

}  // namespace

Material material_of(const Light& light) {
  Material material;
  material.name = light.name;
  material.location = light.location;
  material.color.value = {0, 0, 0};
  material.emission.value = light.color * light.intensity;
  material.emission_two_sided = light.two_sided;
  return material;
}

std::optional<Piece> piece_of(const Light& light, uint32_t material) {
  const Shape shape = light.shape == AreaShape::kRectangle ? Shape::kRectangle
                      : light.shape == AreaShape::kDisc    ? Shape::kDisc
                                                           : Shape::kSphere;
  // Flat shapes face +Z, and lights shine down -Z.
  return completed({light.transform, shape, nullptr, material, shape != Shape::kSphere, true, 0, &light});
}

bool is_singular(const Transform& m) {
  const double longest = std::max({length(m.x), length(m.y), length(m.z)});
  const double widest = std::max({length(cross(m.x, m.y)), length(cross(m.y, m.z)), length(cross(m.z, m.x))});
  return !(std::abs(m.determinant()) > 1e-7 * longest * widest);
}

void for_each_piece(const Scene& scene, const Pieces& pieces,
                    const std::function<void(uint32_t, const Identity&)>& visit) {
  uint32_t next = 0;
  for_each_identity(scene, [&](size_t placement, const Identity& identity) {
    const bool kept = next < pieces.list.size() && pieces.list[next].light == nullptr &&
                      pieces.list[next].placement == placement;
    if (kept) visit(next++, identity);
  });
  for (; next < pieces.list.size(); ++next) {
    const Light& light = *pieces.list[next].light;
    const std::string name =
        light.name.empty() ? fmt::format("light {}", &light - scene.lights.data() + 1) : light.name;
    visit(next, {name, name, light.traits, {}});
  }
}

Pieces collect_pieces(const Scene& scene) {
  Pieces pieces{{}, scene.materials};
  const auto grey = static_cast<uint32_t>(pieces.materials.size());
  pieces.materials.emplace_back();

  size_t index = 0;
  for (const Placement& placement : placements(scene)) {
    const Object& object = scene.objects[placement.object];
    const Mesh* mesh = object.shape == Shape::kMesh ? object.mesh.get() : nullptr;
    const std::optional<Piece> piece = completed(
        {placement.transform, object.shape, mesh, placement.material.value_or(grey), object.flip_normals,
         object.flat, index++, nullptr, object.cull_back_faces, object.motion});
    if (piece) pieces.list.push_back(*piece);
  }
  for (const Light& light : scene.lights) {
    if (light.kind != LightKind::kArea || light.hidden || light.invisible) continue;
    if (const auto piece = piece_of(light, static_cast<uint32_t>(pieces.materials.size())))
      pieces.list.push_back(*piece);
    pieces.materials.push_back(material_of(light));
  }
  return pieces;
}

}  // namespace lambent::compiler
