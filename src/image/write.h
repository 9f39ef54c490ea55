#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "image/header.h"
#include "image/layer.h"
#include "image/view.h"

namespace lambent {

enum class ImageFormat { kExr, kHdr, kPng, kJpeg, kPpm };

// Whether its 8-bit values come through the view.
inline bool is_for_display(ImageFormat format) {
  return format != ImageFormat::kExr && format != ImageFormat::kHdr;
}

// By the extension. Throws Error.
ImageFormat output_format(const std::filesystem::path& file);

struct WriteOptions {
  ViewSettings color;  // Its working space is that of the pixels; the rest is for PNG, JPEG and PPM.

  // For EXR alone.
  bool half = true;  // A layer with a value that a half cannot hold is written as float all the same.
  std::optional<Crop> crop;
  std::vector<const Layer*> layers;
  std::vector<Attribute> attributes;
};

// Writes the file whole or not at all. EXR keeps the pixels as they are. HDR is linear Rec. 709 and JPEG
// and PPM go through the view, all over black. PNG goes through the view, and has alpha unless the image is
// opaque. Throws Error.
void write_image(const std::filesystem::path& file, const Image& image, const WriteOptions& options = {});

// An EXR of `options.layers` alone. A single layer of up to three channels is stored as the bare Y, or R, G
// and B, which any viewer shows. Throws Error.
void write_layers(const std::filesystem::path& file, uint32_t width, uint32_t height,
                  const WriteOptions& options);

}  // namespace lambent
