#pragma once

#include <filesystem>

#include "scene/scene.h"

namespace lambent {

// Writes a valid scene as TOML that read_scene turns back into an equal one. Meshes, and images that
// exist only in memory, go to a folder beside `file`; image files are named by relative path. No file
// that the scene was made from is replaced. Throws Error.
void write_native(const Scene& scene, const std::filesystem::path& file);

}  // namespace lambent
