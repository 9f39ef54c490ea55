#include "formats/native/pixels.h"

#include <algorithm>

#include "image/color.h"
#include "image/read.h"

namespace lambent::native {
namespace {

bool is_image(const Array& array) {
  const std::vector<size_t>& shape = array.shape;
  if (shape.size() != 2 && (shape.size() != 3 || shape[2] < 1 || shape[2] > 4)) return false;
  const auto [shorter, longer] = std::minmax(shape[0], shape[1]);
  return shorter > 0 && longer <= kLongestImageSide && shorter * longer <= kMostImagePixels;
}

// Calls put(index, red, green, blue, alpha) for each pixel.
template <class T, class Put>
void for_each_pixel(const Array& array, const T* numbers, T opaque, const Put& put) {
  const size_t channels = array.shape.size() == 3 ? array.shape[2] : 1, step = channels < 3 ? 0 : 1;
  for (size_t i = 0; i < array.shape[0] * array.shape[1]; ++i) {
    const T* p = numbers + i * channels;
    put(i, p[0], p[step], p[2 * step], channels % 2 == 0 ? p[channels - 1] : opaque);
  }
}

TextureImage texels_of(const Value& value, const std::string& color_space, const std::string& working_space) {
  if (value.array == nullptr || !is_image(*value.array))
    value.expected("an array of height x width, with up to 4 channels");
  const Array& array = *value.array;
  const auto* bytes = std::get_if<const uint8_t*>(&array.numbers);
  const std::string working = find_working_space(working_space).id;
  const std::string space = color_space != "auto" ? find_color_space(color_space).id
                            : bytes != nullptr    ? kSrgb
                                                  : working;
  if (bytes != nullptr && (space == kRaw || (space == kSrgb && working == kLinearRec709))) {
    ByteImage image{static_cast<uint32_t>(array.shape[1]), static_cast<uint32_t>(array.shape[0]),
                    std::vector<uint32_t>(array.shape[0] * array.shape[1]), space == kSrgb};
    for_each_pixel<uint8_t>(array, *bytes, 255,
                            [&](size_t i, uint32_t r, uint32_t g, uint32_t b, uint32_t a) {
                              image.pixels[i] = r | g << 8 | b << 16 | a << 24;
                            });
    return image;
  }
  Image image = *image_of(array);
  if (!std::ranges::all_of(image.pixels,
                           [](const Vec4f& p) { return is_finite(p.xyz()) && std::isfinite(p.w); }))
    throw Error(value.location(), "'pixels' holds NaN or infinity; replace those values");
  if (space != kRaw && space != working) transform_pixels(image, color_conversion(space, working));
  return image;
}

template <class Part>
bool take_pixels(Table& table, bool applies, Part& part, const std::string& working_space) {
  const Value* pixels = table.has("pixels") ? table.take("pixels", applies) : nullptr;
  if (pixels == nullptr) return false;
  table.at_most_one_of({"file", "pixels"});
  part.pixels = std::make_shared<const TextureImage>(texels_of(*pixels, part.color_space, working_space));
  part.file.clear();
  return true;
}

}  // namespace

std::optional<Image> image_of(const Array& array) {
  if (!is_image(array)) return {};
  Image image(static_cast<uint32_t>(array.shape[1]), static_cast<uint32_t>(array.shape[0]));
  const auto copy = [&]<class T>(const T* numbers) {
    constexpr T kWhite = std::is_same_v<T, uint8_t> ? 255 : 1;
    for_each_pixel(array, numbers, kWhite, [&](size_t i, auto... channels) {
      image.pixels[i] = {(static_cast<float>(channels) / static_cast<float>(kWhite))...};
    });
  };
  std::visit(copy, array.numbers);
  return image;
}

void read_pixels(Table& table, Texture& texture, const std::string& working_space) {
  if (take_pixels(table, texture.kind == TextureKind::kImage, texture, working_space))
    texture.embedded.reset();
}

void read_pixels(Table& table, Light& light, const std::string& working_space) {
  const bool applies = light.kind == LightKind::kEnvironment || light.kind == LightKind::kBackground;
  if (!take_pixels(table, applies, light, working_space)) return;
  if (table.has("mapping") && light.mapping > ibl::Mapping::kLatLong)
    table.require("mapping").expected(R"("latlong" beside 'pixels'; convert the map first)");
  light.mapping = ibl::Mapping::kAuto;
  light.texture.reset();
}

}  // namespace lambent::native
