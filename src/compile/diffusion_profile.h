#pragma once

#include <vector>

#include "math/vector.h"

namespace lambent::compiler {

// Appends the rows of kernel/diffusion_profile.h for a slab of that colour and those mean free paths.
void append_diffusion_profile(const Color& color, const Color& free_paths, float anisotropy, float ior,
                              std::vector<Vec4f>& rows);

}  // namespace lambent::compiler
