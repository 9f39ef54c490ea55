#include "formats/pbrt/bake.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "image/color.h"
#include "image/read.h"

namespace lambent::pbrt {
namespace {

constexpr uint32_t kCheckerTexels = 512;  // Across a tile.
// For sources that do not lie on each other, whose texels fall between those of the result.
constexpr float kFewestTexels = 512;
constexpr float kMostTexels = 4096;

TextureImage read_image_of(const Texture& texture) {
  try {
    return read_texture(texture.file, texture.color_space, kLinearRec709);
  } catch (const Error& error) {
    throw Error(texture.location, "{}", error.what());
  }
}

bool is_opaque(const TextureImage& image) {
  if (const auto* bytes = std::get_if<ByteImage>(&image)) {
    return std::ranges::all_of(bytes->pixels, [](uint32_t pixel) { return pixel >> 24 == 255; });
  }
  return std::ranges::all_of(std::get<Image>(image).pixels, [](const Vec4f& pixel) { return pixel.w == 1; });
}

bool has_alpha(const Texture& texture) {
  // A missing file is reported later, with all the others.
  if (std::error_code failure; !std::filesystem::is_regular_file(texture.file, failure)) return false;
  Warnings of_no_concern;
  return read_image_info(texture.file, of_no_concern).channels.size() > 3 &&
         !is_opaque(read_image_of(texture));
}

float decoded(uint32_t byte, bool srgb) {
  static const std::array<float, 256> linear = [] {
    std::array<float, 256> table{};
    for (uint32_t i = 0; i < table.size(); ++i) table[i] = srgb_to_linear(to_float(i) / 255);
    return table;
  }();
  return srgb ? linear[byte & 255] : to_float(byte & 255) / 255;
}

uint32_t encoded(const Color& color) {
  const auto byte = [](float x) {
    return static_cast<uint32_t>(std::lround(linear_to_srgb(clamp(x, 0.f, 1.f)) * 255));
  };
  return byte(color.x) | byte(color.y) << 8 | byte(color.z) << 16 | 255u << 24;
}

template <class Picture, class Texel>
std::shared_ptr<const TextureImage> filled(Picture image, const Texel& texel) {
  image.pixels.resize(size_t{image.width} * image.height);
  tbb::parallel_for(0u, image.height, [&](uint32_t y) {
    for (uint32_t x = 0; x < image.width; ++x) image.pixels[size_t{y} * image.width + x] = texel(x, y);
  });
  return std::make_shared<const TextureImage>(std::move(image));
}

}  // namespace

Texture texture_of(const Source& source) {
  Texture texture = source.texture;
  if (source.is_scalar && !source.by_luminance && has_alpha(texture)) texture.channel = Channel::kAlpha;
  return texture;
}

PatternSampler::PatternSampler(Pattern pattern) : pattern_(std::move(pattern)) {
  for (const Source* source : pattern_.sources()) {
    Layer layer{source, texture_of(*source), source->texture.pixels, kCheckerTexels, kCheckerTexels};
    if (layer.texture.kind == TextureKind::kImage) {
      if (!layer.image) layer.image = std::make_shared<const TextureImage>(read_image_of(layer.texture));
      std::tie(layer.width, layer.height) =
          std::visit([](const auto& image) { return std::pair(image.width, image.height); }, *layer.image);
    }
    layers_.push_back(std::move(layer));
  }
}

Color PatternSampler::Layer::texel(int x, int y) const {
  const auto wrapped = [&](int i, int size) {
    return texture.wrap == Wrap::kRepeat ? (i % size + size) % size : std::clamp(i, 0, size - 1);
  };
  const int column = wrapped(x, static_cast<int>(width)), row = wrapped(y, static_cast<int>(height));
  if (source->black_outside && (column != x || row != y)) return {0, 0, 0};
  const size_t index = static_cast<size_t>(row) * width + column;
  Vec4f value{};
  if (const auto* bytes = std::get_if<ByteImage>(image.get())) {
    const uint32_t pixel = bytes->pixels[index];
    value = {decoded(pixel, bytes->srgb), decoded(pixel >> 8, bytes->srgb), decoded(pixel >> 16, bytes->srgb),
             decoded(pixel >> 24, false)};
  } else {
    value = std::get<Image>(*image).pixels[index];
  }
  if (texture.channel == Channel::kAlpha) return all_three(value.w);
  if (!source->is_scalar) return value.xyz();
  return all_three(source->by_luminance ? luminance(value.xyz()) : average(value.xyz()));
}

Color PatternSampler::Layer::at(const Vec2f& point) const {
  // The clamp keeps the texel's number in range, and turns NaN into a number.
  const auto near = [&](float x) {
    return clamp(texture.wrap == Wrap::kRepeat ? x - floor(x) : x, -1.f, 2.f);
  };
  const float u = near(point.x), v = near(point.y);
  if (!image) return all_three((u < 0.5f) == (v < 0.5f) ? 0.f : 1.f);
  const float x = u * to_float(width) - 0.5f, y = (1 - v) * to_float(height) - 0.5f;
  const auto whole = [](float number) { return static_cast<int>(floor(number)); };
  if (texture.filter == TextureFilter::kNearest) return texel(whole(x + 0.5f), whole(y + 0.5f));
  const auto row = [&](int line) {
    return mix(texel(whole(x), line), texel(whole(x) + 1, line), x - floor(x));
  };
  return mix(row(whole(y)), row(whole(y) + 1), y - floor(y));
}

Color PatternSampler::evaluate(const Vec2f& point, bool mapped) const {
  return pattern_.evaluate([&point, this, mapped](const Source& source) {
    const Layer& layer = *std::ranges::find(layers_, &source, &Layer::source);
    const auto& m = layer.texture.uv_matrix;
    return layer.at(
        mapped ? Vec2f{m[0] * point.x + m[1] * point.y + m[2], m[3] * point.x + m[4] * point.y + m[5]}
               : point);
  });
}

Color PatternSampler::at(const Vec2f& uv) const { return evaluate(uv, true); }

Texture PatternSampler::baked(bool precise) const {
  const Texture& first = layers_.front().texture;
  const bool aligned = std::ranges::all_of(layers_, [&](const Layer& layer) {
    return layer.texture.uv_matrix == first.uv_matrix && layer.texture.wrap == first.wrap;
  });
  Vec2f size{1, 1};
  uint32_t border = 0;
  for (const Layer& layer : layers_) {
    const auto texels = [&](uint32_t count, float scale) {
      return aligned ? to_float(count)
                     : floor(clamp(to_float(count) * abs(scale), kFewestTexels, kMostTexels));
    };
    size = {max(size.x, texels(layer.width, layer.texture.uv_matrix[0])),
            max(size.y, texels(layer.height, layer.texture.uv_matrix[4]))};
    if (aligned && layer.source->black_outside) border = 1;
    precise |= layer.image && std::holds_alternative<Image>(*layer.image);
  }
  for (const float level : {0.f, 1.f}) precise |= max_component(pattern_.with_sources_at(level)) > 1;

  Texture texture;
  texture.location = first.location;
  const uint32_t width = to_uint(size.x) + 2 * border, height = to_uint(size.y) + 2 * border;
  if (aligned) {
    texture.wrap = first.wrap;
    texture.filter = first.filter;
    for (size_t i = 0; i < 6; ++i) {
      const float shifted =
          first.uv_matrix[i] * (i < 3 ? size.x : size.y) + to_float(i % 3 == 2 ? border : 0);
      texture.uv_matrix[i] = shifted / to_float(i < 3 ? width : height);
    }
  }
  const auto color = [&](uint32_t x, uint32_t y) {
    const float margin = to_float(border) - 0.5f;
    return evaluate({(to_float(x) - margin) / size.x, 1 - (to_float(y) - margin) / size.y}, !aligned);
  };
  if (precise) {
    texture.pixels = filled(Image(width, height), [&](uint32_t x, uint32_t y) {
      const Color value = color(x, y);
      return Vec4f{value.x, value.y, value.z, 1};
    });
  } else {
    texture.pixels = filled(ByteImage{width, height, {}, true},
                            [&](uint32_t x, uint32_t y) { return encoded(color(x, y)); });
  }
  return texture;
}

}  // namespace lambent::pbrt
