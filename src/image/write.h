#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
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

// The second line of a PPM or an HDR. The other formats have an attribute, Software.
inline constexpr std::string_view kMakerComment = "# Made by Lambent\n";

// By the extension. Throws Error.
ImageFormat output_format(const std::filesystem::path& file);

struct WriteOptions {
  ViewSettings color;  // Its working space is that of the pixels; the rest is for PNG, JPEG and PPM.

  // For EXR alone.
  bool half = true;  // A layer with a value that a half cannot hold is written as float all the same.
  bool alpha = true;
  std::optional<Crop> crop;
  std::vector<const Layer*> layers;
  std::vector<Attribute> attributes;
};

// Writes the file whole or not at all. EXR keeps the pixels as they are. HDR is linear Rec. 709 and JPEG
// and PPM go through the view, all over black. PNG goes through the view, and has alpha unless the image is
// opaque. Throws Error.
void write_image(const std::filesystem::path& file, const Image& image, const WriteOptions& options = {});

// Red, green and blue of each pixel as a JPEG would have them, top row first.
std::vector<uint8_t> display_bytes(const Image& image, const ViewSettings& view);

// An image that need not be in memory whole.
struct Rows {
  uint32_t width, height;
  // Called from several threads. It may build the row in `scratch`.
  std::function<std::span<const Vec4f>(uint32_t y, std::vector<Vec4f>& scratch)> row;
};

// As `write_image`, but with no tone map.
void write_rows(const std::filesystem::path& file, const Rows& image, const WriteOptions& options);

// An EXR of `options.layers` alone. A single layer of up to three channels is stored as the bare Y, or R, G
// and B, which any viewer shows. Throws Error.
void write_layers(const std::filesystem::path& file, uint32_t width, uint32_t height,
                  const WriteOptions& options);

}  // namespace lambent
