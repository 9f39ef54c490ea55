#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "image/image.h"
#include "math/transform.h"

namespace lambent {

enum class Precision : uint8_t { kByte, kShort, kHalf, kFloat };

// A texture in the precision of its file, top row first. Its numbers are finite, and lie end to end from the
// low bits of each word. Colour is not multiplied by alpha.
struct PackedImage {
  uint32_t width = 0;
  uint32_t height = 0;
  Precision precision = Precision::kByte;
  uint8_t channels = 4;  // Grey, grey and alpha, or RGBA.
  std::vector<uint32_t> words;

  // What takes its colours to the working space: the sRGB curve, then a change of primaries.
  bool srgb = false;
  std::optional<Affine<float>> to_working;

  // If set, `words` is empty, and this puts a word a pixel in their final place, once. Throws Error.
  std::function<void(std::span<uint32_t>)> read_later{};
};

using DecodedImage = std::variant<PackedImage, TextureImage>;

// As read_texture. Only these become four floats to a texel: colours in floats, a curve other than sRGB's,
// and a file with values that are not finite. If it `may_wait`, a large 8-bit colour file is kept
// open for `read_later`, and `bytes` must last until then.
DecodedImage read_stored_texture(const std::filesystem::path& file, const std::string& color_space,
                                 const std::string& working_space, const std::string* bytes, bool may_wait);

}  // namespace lambent
