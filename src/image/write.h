#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "image/view.h"

namespace lambent {

enum class ImageFormat { kExr, kHdr, kPng, kJpeg };

// By the extension. Throws Error.
ImageFormat output_format(const std::filesystem::path& file);

// Row by row.
using Matrix3 = std::array<float, 9>;
using Matrix4 = std::array<float, 16>;

struct Attribute {
  std::string name;
  std::variant<std::string, int, float, std::vector<float>, Matrix3, Matrix4> value;
};

// Stored in an EXR as NAME.R, NAME.G and NAME.B. It has the size of the main image.
struct Layer {
  std::string name;
  const Image* image;
};

// Where an image lies in a larger frame, from the top left.
struct Crop {
  std::array<uint32_t, 2> origin;
  std::array<uint32_t, 2> frame;
};

struct WriteOptions {
  ViewSettings color;  // Its working space is that of the pixels; the rest is for PNG and JPEG.

  // For EXR alone.
  bool half = true;  // A layer with a value that a half cannot hold is written as float all the same.
  std::optional<Crop> crop;
  std::vector<Layer> layers;
  std::vector<Attribute> attributes;
};

// Writes the file whole or not at all. EXR keeps the pixels as they are. HDR is linear Rec. 709 and JPEG
// goes through the view, both over black. PNG goes through the view, and has alpha unless the image is
// opaque. Throws Error.
void write_image(const std::filesystem::path& file, const Image& image, const WriteOptions& options = {});

}  // namespace lambent
