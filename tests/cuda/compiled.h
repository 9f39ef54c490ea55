#pragma once

#include "compile/compile.h"

namespace lambent::testing {

inline kernel::FlatScene compiled(const Scene& scene) {
  Warnings warnings;
  return compile(scene, warnings);
}

}  // namespace lambent::testing
