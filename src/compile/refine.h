#pragma once

#include "base/memo.h"
#include "scene/scene.h"

namespace lambent::compiler {

bool has_refinements(const Scene& scene);

// Replaces the meshes of a valid, still scene by their subdivided and displaced forms. Throws Error.
void refine_meshes(Scene& scene, Memo& memo, Warnings& warnings);

}  // namespace lambent::compiler
