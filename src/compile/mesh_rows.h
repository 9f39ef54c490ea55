#pragma once

#include "base/memo.h"
#include "kernel/types/scene.h"
#include "scene/mesh.h"

namespace lambent::compiler {

// A mesh as it is to be stored: under a transform, and with the steps through which it deforms, if any.
struct StoredMesh {
  std::shared_ptr<const Mesh> mesh;
  const Transform* transform;
  std::vector<std::shared_ptr<const Mesh>> steps;
};

// Fills the meshes, vertices and triangles. It may take the last two from `previous`, the scene whose round
// `memo` follows, and then writes only what that lacks; see compile/row_pool.h. Throws Error.
void store_meshes(const std::vector<StoredMesh>& meshes, kernel::FlatScene& flat, Memo& memo,
                  kernel::FlatScene* previous);

}  // namespace lambent::compiler
