#pragma once

#include "image/color.h"
#include "image/view.h"

// All use of OpenColorIO, for color.cpp and view.cpp. Each function throws Error.
namespace lambent::ocio {

ColorSpace find_color_space(const std::string& name);

ColorTransform conversion(const std::string& from, const std::string& to);

// Without the exposure.
View view(const ViewSettings& settings);

}  // namespace lambent::ocio
