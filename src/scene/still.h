#pragma once

#include "base/memo.h"
#include "scene/scene.h"

namespace lambent {

// Whether nothing is animated, and no camera or light has a parent.
bool is_still(const Scene& scene);

// The time of the last key, in seconds; 0 if there is none.
double end_of_animation(const Scene& scene);

// A valid scene as it is at a frame, with its meshes deformed and its cameras and lights in world space. It
// shares the meshes that do not deform. With `animation.shutter`, objects and cameras get the `blur` of their
// tracks. A `memo` gives the very same meshes for the same pose.
Scene still_at(Scene scene, double frame, Warnings& warnings, Memo* memo = nullptr);

}  // namespace lambent
