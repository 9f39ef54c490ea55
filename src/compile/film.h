#pragma once

#include "kernel/types/scene.h"
#include "scene/scene.h"

namespace lambent::compiler {

// Sets the camera, the window and the pixel filter.
void compile_film(const Scene& scene, kernel::FlatScene& flat);

}  // namespace lambent::compiler
