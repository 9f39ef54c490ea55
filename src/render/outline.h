#pragma once

// All of a frame but its pixels, for a process that has no scene and is to finish and write it.

#include "base/archive.h"
#include "render/render.h"

namespace lambent {

// The settings, the camera in use, and the passes that name no part of the scene.
Scene outline_of(const Scene& scene);

// Of `result`: what its layers are, their sets and manifests, and its sprites. Both throw Error.
void write_outline(ArchiveWriter& file, const Scene& outline, const RenderResult& result);
void read_outline(const ArchiveReader& file, Scene& outline, RenderResult& result);

}  // namespace lambent
