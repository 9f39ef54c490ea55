#pragma once

#include <filesystem>

#include "scene/scene.h"

namespace lambent {

// The faces of a Wavefront OBJ file as one mesh, without materials or smoothing groups. Each distinct
// position/uv/normal triple is a vertex. Safe to call from several threads. Throws Error.
Mesh read_obj_mesh(const std::filesystem::path& file, Warnings& warnings);

// An OBJ file and its MTL libraries: an object for each name, in parts by material. Throws Error.
Scene read_obj(const std::filesystem::path& file, Warnings& warnings);

}  // namespace lambent
