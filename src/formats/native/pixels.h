#pragma once

#include "formats/native/document.h"
#include "scene/scene.h"

// The key `pixels`, by which a program gives an image as an array in place of a file. Both throw Error.
namespace lambent::native {

void read_pixels(Table& table, Texture& texture, const std::string& working_space);
void read_pixels(Table& table, Light& light, const std::string& working_space);

// Rows of grey, grey and alpha, RGB or RGBA, with bytes scaled to 1. Nothing if it is of another shape.
std::optional<Image> image_of(const Array& array);

}  // namespace lambent::native
