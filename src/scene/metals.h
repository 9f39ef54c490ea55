#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scene/material.h"

namespace lambent {

// A measured conductor in linear Rec. 709, by its plain name ("gold") or its formula ("Au"), in any
// letter case.
std::optional<ComplexIor> metal_ior(std::string_view name);

// The plain names, then the formulas.
std::vector<std::string> metal_names();

}  // namespace lambent
