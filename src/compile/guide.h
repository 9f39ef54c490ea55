#pragma once

#include "kernel/types/scene.h"

namespace lambent::compiler {

// Sizes the cells of the path guide to the camera's view and the window, once those are compiled.
void lay_out_guide(kernel::FlatScene& flat);

}  // namespace lambent::compiler
