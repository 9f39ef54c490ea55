#include "compile/texel_formats.h"

#include <algorithm>
#include <functional>

namespace lambent::compiler {
namespace {

kernel::Texture of_bytes(uint32_t width, uint32_t height, bool srgb) {
  kernel::Texture texture{};
  texture.kind = srgb ? kernel::TextureKind::kSrgbBytes : kernel::TextureKind::kBytes;
  texture.width = width;
  texture.height = height;
  texture.channels = 4;
  texture.is_srgb = srgb;
  return texture;
}

}  // namespace

Texels texels_of(const TextureImage& image) {
  if (const auto* bytes = std::get_if<ByteImage>(&image))
    return {of_bytes(bytes->width, bytes->height, bytes->srgb), bytes->pixels, {}};
  const auto& floats = std::get<Image>(image);
  kernel::Texture format = of_bytes(floats.width, floats.height, false);
  format.kind = kernel::TextureKind::kFloats;
  format.precision = kernel::Precision::kFloat;
  return {format, {}, floats.pixels};
}

Texels texels_of(const PackedImage& image) {
  kernel::Texture format = of_bytes(image.width, image.height, image.srgb);
  static_assert(static_cast<int>(Precision::kFloat) == static_cast<int>(kernel::Precision::kFloat));
  format.precision = static_cast<kernel::Precision>(image.precision);
  format.channels = image.channels;
  if (const auto& matrix = image.to_working) {
    format.changes_primaries = true;
    format.to_working = {matrix->x, matrix->y, matrix->z};
  }
  if (image.precision != Precision::kByte || image.channels < 4 || image.to_working)
    format.kind = kernel::TextureKind::kPacked;
  return {format, image.words, {}};
}

void apply_format(const kernel::Texture& format, kernel::Texture& texture) {
  if (!texture.is_solid()) texture.kind = format.kind;
  texture.width = format.width;
  texture.height = format.height;
  texture.precision = format.precision;
  texture.channels = format.channels;
  texture.is_srgb = format.is_srgb;
  texture.changes_primaries = format.changes_primaries;
  texture.to_working = format.to_working;
}

size_t repair(std::span<Vec4f> texels, bool emits) {
  const float lowest = emits ? 0 : -kHuge;
  const auto sound = [&](float x) { return x >= lowest && x <= kHuge; };
  const auto all_sound = [&](const Vec4f& t) { return sound(t.x) && sound(t.y) && sound(t.z) && sound(t.w); };
  const auto damaged = static_cast<size_t>(std::ranges::count_if(texels, std::not_fn(all_sound)));
  if (damaged == 0) return 0;
  float greatest = 0;
  for (const Vec4f& t : texels) {
    for (const float x : {t.x, t.y, t.z}) greatest = sound(x) ? std::max(greatest, x) : greatest;
  }
  for (Vec4f& t : texels) {
    for (float* x : {&t.x, &t.y, &t.z, &t.w}) *x = sound(*x) ? *x : *x > 0 ? greatest : 0;
  }
  return damaged;
}

}  // namespace lambent::compiler
