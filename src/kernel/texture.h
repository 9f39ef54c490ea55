#pragma once

#include "kernel/types/scene.h"

namespace lambent::kernel {

// The sRGB curve, within 0.03% (a polynomial is much cheaper across lanes than a table or a power).
template <class F>
LM_INLINE F decode_srgb(F x) {
  const F curve = polynomial(x, 0.00085915337f, 0.0350202516f, 0.491326836f, 0.808022225f, -0.627397638f,
                             0.415615233f, -0.123446061f);
  return select(x > 0.04045f, curve, x * (1 / 12.92f));
}

// The two columns, or rows, on either side of a coordinate, and the weight of the second.
template <class F>
struct TexelPair {
  Uint<F> first, second;
  F weight;
};

template <class F>
LM_INLINE TexelPair<F> texel_pair(F x, uint32_t count, Wrap wrap, bool nearest, bool corners) {
  if (wrap == Wrap::kRepeat) x = x - floor(x);
  if (wrap == Wrap::kMirror) x = abs(x - 2.f * floor(x * 0.5f + 0.5f));
  const float size = to_float(count);
  // The clamp also turns NaN into 0, which keeps every lane's index in range.
  const F position = clamp(x, 0.f, 1.f) * size + (nearest || corners ? 0.f : 0.5f);
  const Uint<F> after = to_uint(position);
  const Uint<F> last = count - 1;
  if (nearest) return {min(after, last), 0u, 0.f};
  if (corners) return {min(after, last), min(after + 1u, last), position - to_float(after)};
  const bool repeats = wrap == Wrap::kRepeat;
  return {select(after == 0u, repeats ? last : 0u, after - 1u),
          select(after > last, repeats ? 0u : last, after), position - to_float(after)};
}

// The low 16 bits as a half float, which must be finite.
template <class F>
LM_INLINE F from_half(Uint<F> bits) {
  const Uint<F> size = bits & 0x7fffu;
  const F value =
      select(size < 0x400u, to_float(size) * 0x1p-24f, float_from_bits((size << 13) + (112u << 23)));
  return select((bits & 0x8000u) != 0u, -value, value);
}

// For TextureKind::kPacked.
template <class F>
LM_CALL Rgb<F> read_packed_texel(const SceneView& scene, const Texture& texture, Uint<F> index) {
  const Precision precision = texture.precision;
  const int bits = precision == Precision::kByte ? 8 : precision == Precision::kFloat ? 32 : 16;
  const int size = bits * texture.channels;
  const uint32_t* words = scene.byte_texels + texture.first_texel;
  Uint<F> low = gather(words, size == 64 ? index << 1 : size == 32 ? index : index >> (size == 16 ? 1 : 2));
  const Uint<F> high = size == 64 ? gather(words + 1, index << 1) : low;
  if (size < 32) low = select((index & (size == 16 ? 1u : 2u)) != 0u, low >> 16, low);
  if (size < 16) low = select((index & 1u) != 0u, low >> 8, low);

  const auto number = [&](int channel) -> F {
    const Uint<F> word = (channel * bits < 32 ? low : high) >> (channel * bits % 32);
    if (precision == Precision::kByte) return to_float(word & 255u) * (1 / 255.f);
    if (precision == Precision::kShort) return to_float(word & 65535u) * (1 / 65535.f);
    return precision == Precision::kHalf ? from_half<F>(word) : float_from_bits(word);
  };
  if (texture.channel == Channel::kAlpha)
    return all_three(texture.channels == 1 ? F(1.f) : number(texture.channels - 1));
  const auto linear = [&](int channel) {
    return texture.is_srgb ? decode_srgb(number(channel)) : number(channel);
  };
  const Rgb<F> value = texture.channels < 4 ? all_three(linear(0)) : Rgb<F>{linear(0), linear(1), linear(2)};
  if (!texture.changes_primaries) return value;
  const std::array<Color, 3>& to = texture.to_working;
  return as<F>(to[0]) * value.x + as<F>(to[1]) * value.y + as<F>(to[2]) * value.z;
}

template <class F>
LM_INLINE Rgb<F> read_texel(const SceneView& scene, const Texture& texture, Uint<F> index) {
  if (texture.kind == TextureKind::kFloats) {
    const Vec4<F> texel = fetch<F>(scene.float_texels + texture.first_texel, index);
    return texture.channel == Channel::kAlpha ? all_three(texel.w) : texel.xyz();
  }
  if (texture.kind == TextureKind::kPacked) return read_packed_texel<F>(scene, texture, index);
  const Uint<F> bytes = gather(scene.byte_texels + texture.first_texel, index);
  const auto unpack = [&](int shift) -> F { return to_float((bytes >> shift) & 255u) * (1 / 255.f); };
  if (texture.channel == Channel::kAlpha) return all_three(unpack(24));
  const Rgb<F> value{unpack(0), unpack(8), unpack(16)};
  if (texture.kind == TextureKind::kBytes) return value;
  return {decode_srgb(value.x), decode_srgb(value.y), decode_srgb(value.z)};
}

// For an image that has no tiles.
template <class F>
LM_KERNEL Rgb<F> filter_texels(const SceneView& scene, const Texture& texture, const Vec2<F>& point) {
  const TexelPair<F> x =
      texel_pair(point.x, texture.width, texture.wrap_x, texture.nearest, texture.corner_texels);
  const TexelPair<F> y =
      texel_pair(point.y, texture.height, texture.wrap_y, texture.nearest, texture.corner_texels);
  const Uint<F> upper = y.first * texture.width;
  const Rgb<F> first = read_texel<F>(scene, texture, upper + x.first);
  if (texture.nearest) return first;
  const Uint<F> lower = y.second * texture.width;
  return mix(mix(first, read_texel<F>(scene, texture, upper + x.second), x.weight),
             mix(read_texel<F>(scene, texture, lower + x.first),
                 read_texel<F>(scene, texture, lower + x.second), x.weight),
             y.weight);
}

// The first tile is the unit square, and the others lie to its right and above it. Past the last row is the
// texture for where there is no tile.
template <class F>
LM_CALL Rgb<F> read_tiles(const SceneView& scene, const Texture& texture, const Vec2<F>& point) {
  // The far edges of the grid count as inside it.
  const F column = clamp(floor(point.x), 0.f, to_float(texture.width - 1));
  const F row = clamp(floor(1.f - point.y), 0.f, to_float(texture.height - 1));
  const Vec2<F> within{point.x - column, point.y + row};
  const Mask<F> inside = max(abs(within.x - 0.5f), abs(within.y - 0.5f)) <= 0.5001f;
  const Uint<F> place =
      select(inside, to_uint(row) * texture.width + to_uint(column), Uint<F>(texture.width * texture.height));
  Rgb<F> value{0.f, 0.f, 0.f};
  for_each_distinct(gather(scene.byte_texels + texture.first_texel, place), Mask<F>(true),
                    [&](uint32_t tile, const Mask<F>& lanes) {
                      value = select(lanes, filter_texels(scene, scene.textures[tile], within), value);
                    });
  return value;
}

// At image coordinates: (0, 0) is the top left corner and (1, 1) the bottom right.
template <class F>
LM_INLINE Rgb<F> read_image(const SceneView& scene, const Texture& texture, const Vec2<F>& point) {
  return texture.kind == TextureKind::kTiles ? read_tiles(scene, texture, point)
                                             : filter_texels(scene, texture, point);
}

template <class F>
LM_INLINE Vec2<F> image_point(const Texture& texture, const Vec2<F>& uv) {
  const Vec3<F> p{uv.x, uv.y, 1.f};
  return {dot(as<F>(texture.to_x), p), dot(as<F>(texture.to_y), p)};
}

// Applies a texture's channel, gain and bias to a value that was read from it.
template <class F>
LM_INLINE Rgb<F> adjusted(const Texture& texture, Rgb<F> value) {
  if (texture.channel != Channel::kRgb && texture.channel != Channel::kAlpha) {
    value = all_three(texture.channel == Channel::kRed     ? value.x
                      : texture.channel == Channel::kGreen ? value.y
                                                           : value.z);
  }
  if (!texture.is_adjusted) return value;
  value = value * texture.gain + as<F>(texture.bias);
  if (!texture.has_cutoff) return value;
  const auto cut = [&](F x) { return select(x < texture.cutoff, F(0.f), F(1.f)); };
  return {cut(value.x), cut(value.y), cut(value.z)};
}

// For a texture that is not solid.
template <class F>
LM_INLINE Rgb<F> texture_color(const SceneView& scene, uint32_t index, const Vec2<F>& uv) {
  const Texture& texture = scene.textures[index];
  return adjusted(texture, read_image<F>(scene, texture, image_point(texture, uv)));
}

}  // namespace lambent::kernel
