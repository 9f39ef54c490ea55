#include "image/packed.h"

#define IMATH_HALF_NO_LOOKUP_TABLE  // It would need a library.
#include <Imath/half.h>

#include <cstring>

#include "image/image_file.h"

namespace lambent {
namespace {

// Returns whether all the values are finite.
template <class T, size_t kChannels>
bool pack(ImageFile& file, T opaque, PackedImage& image) {
  if constexpr (std::is_integral_v<T> && sizeof(T) * kChannels == sizeof(uint32_t)) {
    image.words = file.read_straight<T, uint32_t>(opaque);
    return true;
  }
  const auto pixels = file.read_straight<T, std::array<T, kChannels>>(opaque);
  if constexpr (!std::is_integral_v<T>) {
    for (const auto& pixel : pixels) {
      if (!std::ranges::all_of(pixel, [](float value) { return std::abs(value) <= kHuge; })) return false;
    }
  }
  const size_t size = pixels.size() * sizeof pixels[0];
  grow_large(image.words, (size + 3) / 4);
  std::memcpy(image.words.data(), pixels.data(), size);
  return true;
}

template <class T>
bool pack(ImageFile& file, T opaque, PackedImage& image) {
  if (image.channels == 1) return pack<T, 1>(file, opaque, image);
  if (image.channels == 2) return pack<T, 2>(file, opaque, image);
  if constexpr (sizeof(T) < sizeof(float)) return pack<T, 4>(file, opaque, image);
  return false;
}

std::optional<Affine<float>> matrix_of(const ColorTransform& linear) {
  if (!linear) return {};
  std::array<Vec4f, 3> columns{{{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}}};
  linear(columns);
  return {{columns[0].xyz(), columns[1].xyz(), columns[2].xyz(), {0, 0, 0}}};
}

// Room is made for such an image beforehand, which a header that lies must not cause.
bool is_worth_waiting(const ImageFile& file) {
  constexpr size_t kFewestPixels = 1 << 18, kMostPixelsPerByte = 256;
  const size_t pixels = file.spec().image_pixels();
  return file.type() == OIIO::TypeUInt8 && !file.is_premultiplied() &&
         file.spec().roi() == file.spec().roi_full() && pixels >= kFewestPixels &&
         pixels / kMostPixelsPerByte <= file.size();
}

std::optional<PackedImage> read_packed(ImageFile& file, const std::filesystem::path& name,
                                       const std::string& color_space, const std::string& working_space,
                                       bool may_wait) {
  const std::string space = space_to_read(file, color_space);
  if (file.is_cube_map() || !(space == kSrgb || space == kRaw || is_linear(space))) return {};
  const ChannelMap& from = file.channels();
  // Channels may differ in type, and the first stands for them all.
  for (const int channel : from) {
    if (channel != kAbsent && file.spec().channelformat(channel) != file.type()) return {};
  }
  PackedImage image;
  image.width = file.spec().full_width;
  image.height = file.spec().full_height;
  image.srgb = space == kSrgb;
  image.to_working = matrix_of(file.conversion(image.srgb ? kLinearRec709 : space, working_space));
  // Outside the data window, alpha is 0.
  const bool has_alpha = from[3] != kAbsent || file.spec().roi() != file.spec().roi_full();
  image.channels = from[0] != from[1] ? 4 : has_alpha ? 2 : 1;

  bool done = true;
  if (may_wait && image.channels == 4 && is_worth_waiting(file)) {
    image.read_later = [name, open = file.shared_from_this(),
                        width = image.width](std::span<uint32_t> words) {
      naming_in_errors(name, [&] {
        open->read_lines<uint8_t, uint32_t>(255, [&](size_t y) { return &words[y * width]; });
      });
    };
  } else if (file.type() == OIIO::TypeUInt8) {
    done = pack<uint8_t>(file, 255, image);
  } else if (file.type() == OIIO::TypeUInt16) {
    image.precision = Precision::kShort;
    done = pack<uint16_t>(file, 65535, image);
  } else if (image.srgb) {  // The kernel's curve holds from 0 to 1 alone.
    done = false;
  } else {
    image.precision = file.type() == OIIO::TypeHalf ? Precision::kHalf : Precision::kFloat;
    done = image.precision == Precision::kHalf ? pack<half>(file, 1.f, image) : pack(file, 1.f, image);
  }
  return done ? std::optional(std::move(image)) : std::nullopt;
}

}  // namespace

DecodedImage read_stored_texture(const std::filesystem::path& file, const std::string& color_space,
                                 const std::string& working_space, const std::string* bytes, bool may_wait) {
  const std::string working = find_working_space(working_space).id;
  const auto read = [&](ImageFile& image) {
    return read_packed(image, file, color_space, working, may_wait);
  };
  if (std::optional<PackedImage> packed = reading(file, read, bytes)) return std::move(*packed);
  return read_texture(file, color_space, working_space, bytes);
}

}  // namespace lambent
