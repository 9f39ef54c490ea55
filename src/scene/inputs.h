#pragma once

#include "scene/scene.h"

namespace lambent {

// Every file that the scene was read from or will read. Throws Error.
std::vector<std::filesystem::path> inputs_of(const Scene& scene);

}  // namespace lambent
