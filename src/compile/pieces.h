#pragma once

#include "scene/scene.h"

namespace lambent::compiler {

// One visible shape in world space: an object, a copy of one, or an area light. It becomes one of
// the kernel's objects, with the same index.
struct Piece {
  Transform transform;
  Shape shape;
  const Mesh* mesh;  // Null for a sphere or a disc.
  uint32_t material;
  bool flipped;
  bool flat;
};

struct Pieces {
  std::vector<Piece> list;
  std::vector<Material> materials;  // The scene's, then those of its area lights and the default one.
};

// Leaves out what has no surface. The result points into `scene`.
Pieces collect_pieces(const Scene& scene);

// Whether a transform squashes space too flat for single precision to undo.
bool is_singular(const Transform& transform);

}  // namespace lambent::compiler
