#pragma once

#include "kernel/types/scene.h"
#include "scene/scene.h"

namespace lambent {

// Validates a scene, reads its images and lays it out as the kernel's tables. Throws Error.
kernel::FlatScene compile(const Scene& scene, Warnings& warnings);

}  // namespace lambent
