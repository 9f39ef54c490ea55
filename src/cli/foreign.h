#pragma once

#include <functional>

#include "cli/frames.h"
#include "cli/verbs.h"
#include "scene/scene.h"

namespace lambent::cli {

// What a converted scene cannot say of its file.
struct Conversion {
  bool is_one_frame = false;         // The file changes in ways that keyframes do not hold.
  std::optional<FrameRange> frames;  // The file's own.
};

// What `open` makes of the options. If only the Python package reads their first file, `open` gets a native
// copy in its place, and the scene keeps no trace of that. Throws Error.
Scene open_converted(SceneOptions options, Warnings& warnings,
                     const std::function<Scene(const SceneOptions&)>& open, Conversion* conversion = nullptr);

}  // namespace lambent::cli
