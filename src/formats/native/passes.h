#pragma once

#include "formats/native/document.h"
#include "scene/pass.h"

namespace lambent::native {

// Lays a table of passes, or a list of built-in ones, over those that the scene has. Throws Error.
void read_passes(const Value& section, std::vector<Pass>& passes);

}  // namespace lambent::native
