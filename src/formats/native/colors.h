#pragma once

#include "formats/native/document.h"
#include "math/transform.h"

namespace lambent::native {

// Whether text is meant as a colour, "#ffcc99" or "3200K", and not as a texture's name.
bool looks_like_color(std::string_view text);

// A number, [r, g, b], or such text. The numbers are in `working_space` already. Throws Error.
Color read_color(const Value& value, const std::string& working_space);

// The colour, of luminance 1, of a black body at `value` kelvins. Throws Error.
Color read_temperature(const Value& value, const std::string& working_space);

}  // namespace lambent::native
