#pragma once

#include <string_view>

#include "image/image.h"

// Labels in a built-in bitmap font, so that they look the same on every machine.
namespace lambent {

// What one character takes, in pixels.
inline constexpr uint32_t kCharacterWidth = 12;
inline constexpr uint32_t kCharacterHeight = 16;

// The font has letters, digits and `_-+.,:`; anything else is a box. What falls outside is cut off.
void draw_text(Image& image, uint32_t left, uint32_t top, std::string_view text, const Vec4f& color);

}  // namespace lambent
