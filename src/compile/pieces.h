#pragma once

#include "scene/placements.h"

namespace lambent::compiler {

// One visible shape in world space: an object, a copy of one, or an area light. It becomes one of
// the kernel's objects, with the same index.
struct Piece {
  Transform transform;
  Shape shape;
  const Mesh* mesh;  // Null for a sphere, a disc or a plane.
  uint32_t material;
  bool flipped;
  bool flat;
  size_t placement;  // Its index among the scene's placements, unless it is a light.
  const Light* light;
  bool culled = false;
  const Object* object = nullptr;                         // Unless it is a light.
  std::shared_ptr<const std::vector<Transform>> poses{};  // As in Placement. None of them is singular.
  bool deforms = false;                                   // Through the meshes of its object's blur.

  Vec3d motion() const { return object != nullptr ? object->motion : Vec3d{0, 0, 0}; }
  bool moves() const { return poses || deforms || length_squared(motion()) > 0; }
};

struct Pieces {
  std::vector<Piece> list;
  std::vector<Material> materials;  // The scene's, then those of its area lights and the default one.
};

// Leaves out what has no surface. The result points into `scene`.
Pieces collect_pieces(const Scene& scene, Warnings& warnings);

// The shape of an area light, which is not among the pieces if it is invisible, and what it is made of.
std::optional<Piece> piece_of(const Light& light, uint32_t material);
Material material_of(const Light& light);

// Of a rectangle, of a cube, or of `object`.
std::shared_ptr<const Mesh> mesh_of(Shape shape, const Object* object);

// Calls visit(index, identity) for each piece in turn.
void for_each_piece(const Scene& scene, const Pieces& pieces,
                    const std::function<void(uint32_t, const Identity&)>& visit);

// The scene's light behind each of the kernel's that has no shape, by its index among all lights.
using LightSources = std::vector<std::pair<uint32_t, const Light*>>;

// Whether a transform squashes space too flat for single precision to undo.
bool is_singular(const Transform& transform);

}  // namespace lambent::compiler
