#pragma once

#include <functional>

#include "cli/verbs.h"
#include "scene/scene.h"

namespace lambent::cli {

// What `open` makes of the options. If only the Python package reads their first file, `open` gets a native
// copy in its place, and the scene keeps no trace of that. Throws Error.
Scene open_converted(SceneOptions options, Warnings& warnings,
                     const std::function<Scene(const SceneOptions&)>& open);

}  // namespace lambent::cli
