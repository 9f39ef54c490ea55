#pragma once

#include "cli/foreign.h"
#include "cli/verbs.h"
#include "scene/scene.h"

namespace lambent::cli {

// Throws UsageError for a slip that is one whatever the files hold. From then on `--threads` bounds the
// process.
void accept(const SceneOptions& options);

// The valid scene that the options describe, not yet staged. From then on `render.threads` bounds all
// that the process does; `--threads` bounds the loading too.
Scene load(const SceneOptions& options, Warnings& warnings, Conversion* conversion = nullptr);

}  // namespace lambent::cli
