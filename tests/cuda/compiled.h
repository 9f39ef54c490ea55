#pragma once

#include "compile/compile.h"

namespace lambent::testing {

inline kernel::FlatScene compiled(Scene scene) {
  scene.settings.render.device = Device::kCuda;  // So the CPU does not learn, and draws the same samples.
  Warnings warnings;
  return compile(scene, warnings);
}

}  // namespace lambent::testing
