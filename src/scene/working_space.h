#pragma once

#include "scene/scene.h"

namespace lambent {

// Brings the colours that a scene holds from the linear space `from` to that of its settings, so that it
// keeps its look. Image files are converted when they are read, and voxels never. Throws Error.
void convert_from_space(const std::string& from, Scene& scene);

}  // namespace lambent
