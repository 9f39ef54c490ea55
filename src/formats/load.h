#pragma once

#include <filesystem>
#include <span>

#include "formats/read_options.h"
#include "scene/scene.h"

namespace lambent {

// One file in any supported format, as it is. Throws Error.
Scene read_scene(const std::filesystem::path& file, Warnings& warnings);

// The first file, with each further one laid over it. Throws Error.
Scene load_scene(std::span<const std::filesystem::path> files, Warnings& warnings,
                 const ReadOptions& options = {});

namespace native {
struct Value;
}

// Lays over `scene` what a TOML file with this content would. Throws Error, and may then have done a part.
void lay_over(Scene& scene, const native::Value& document, Warnings& warnings);

}  // namespace lambent
