#include "compile/pieces.h"

#include <algorithm>

#include "base/memory.h"
#include "scene/blur.h"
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
  return has_surface && is_finite(m) ? std::optional(std::move(piece)) : std::nullopt;
}

// Null if it is squashed flat on its way, where no ray could enter its space.
std::shared_ptr<const std::vector<Transform>> completed_poses(const Piece& piece,
                                                              std::vector<Transform> poses) {
  for (Transform& pose : poses) {
    const std::optional<Piece> step =
        completed({pose, piece.object->shape, piece.mesh, 0, false, false, 0, nullptr});
    if (!step || step->shape != piece.shape || is_singular(step->transform) ||
        step->transform.determinant() * piece.transform.determinant() <= 0)
      return nullptr;
    pose = step->transform;
  }
  return std::make_shared<const std::vector<Transform>>(std::move(poses));
}

void set_blur(Piece& piece, const Placement& placement, const Material& material, Warnings& warnings) {
  const Object& object = *piece.object;
  const bool deforms = object.shape == Shape::kMesh && object.blur && !object.blur->meshes.empty();
  if (!placement.poses && !deforms) return;
  if (!material.unlit && max_component(material.emission.value) > 0) {
    warnings.add(object.location,
                 "shapes that give light are not blurred; one that moves stands where it is in mid-shutter");
    return;
  }
  piece.deforms = deforms;
  if (!placement.poses) return;
  if (!is_singular(piece.transform)) piece.poses = completed_poses(piece, *placement.poses);
  if (!piece.poses)
    warnings.add(object.location, "a shape is not blurred while its scale is 0, or passes through that");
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

std::shared_ptr<const Mesh> mesh_of(Shape shape, const Object* object) {
  static const auto rectangle = std::make_shared<const Mesh>(rectangle_mesh());
  static const auto cube = std::make_shared<const Mesh>(cube_mesh());
  return shape == Shape::kRectangle ? rectangle : shape == Shape::kCube ? cube : object->mesh;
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

Pieces collect_pieces(const Scene& scene, Warnings& warnings) {
  Pieces pieces{{}, scene.materials};
  const auto grey = static_cast<uint32_t>(pieces.materials.size());
  pieces.materials.emplace_back();

  size_t index = 0;
  const std::vector<Placement> placed = placements(scene);
  reserve_large(pieces.list, placed.size() + scene.lights.size());
  for (const Placement& placement : placed) {
    const Object& object = scene.objects[placement.object];
    const Mesh* mesh = object.shape == Shape::kMesh ? object.mesh.get() : nullptr;
    std::optional<Piece> piece =
        completed({placement.transform, object.shape, mesh, placement.material.value_or(grey),
                   object.flip_normals, object.flat, index++, nullptr, object.cull_back_faces, &object});
    if (!piece) continue;
    set_blur(*piece, placement, pieces.materials[piece->material], warnings);
    pieces.list.push_back(std::move(*piece));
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
