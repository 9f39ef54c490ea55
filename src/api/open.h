#pragma once

#include "api/scene_options.h"
#include "scene/scene.h"

// Everything throws Error.
namespace lambent {

// Finds the slips that do not depend on the files, so that none waits for a long load. Returns the default
// settings with the overrides.
Settings check_options(const SceneOptions& options);

// The valid scene that the options describe, not yet staged.
Scene open_scene(const SceneOptions& options, Warnings& warnings);

// The overrides, the environment and the passes alone.
void apply_options(Scene& scene, const SceneOptions& options);

// Whether another environment takes its place. A backplate stays, since it is there to hide the environment.
bool is_surroundings(const Light& light);

}  // namespace lambent
