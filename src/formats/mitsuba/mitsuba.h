#pragma once

#include <filesystem>

#include "scene/scene.h"

namespace lambent {

// A Mitsuba XML scene of any version from 0.4 to 3, with the meshes that it names. Throws Error.
Scene read_mitsuba(const std::filesystem::path& file, Warnings& warnings);

}  // namespace lambent
