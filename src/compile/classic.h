#pragma once

#include "kernel/types/material.h"
#include "scene/material.h"

namespace lambent::compiler {

struct ClassicLobe {
  kernel::LobeForm form;  // Its side is kFront if it is on the outside alone.
  kernel::Lobe<float> numbers;
  ColorInput weight;
};

// The lobes of a classic material, black ones included.
std::vector<ClassicLobe> classic_lobes(const Material& material);

}  // namespace lambent::compiler
