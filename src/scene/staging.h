#pragma once

#include "scene/scene.h"

namespace lambent {

// Adds what a bare model lacks: a camera that frames it on the scene's film if there is no camera, and
// a studio environment if there is neither a light nor an emissive material. Lays the chosen
// camera's own settings over the scene's. The scene must be valid. Both suit its whole animation.
void stage(Scene& scene);

// Of that camera, in degrees across the longer side: about a 57 mm lens.
inline constexpr double kStagedFieldOfView = 35;
inline constexpr const char* kStudioName = "studio";

// For a model whose own lights or glowing parts are not meant to light it alone: adds the studio now, if
// `stage` would take them for a reason not to.
void keep_studio(Scene& scene);

}  // namespace lambent
