#include "compile/textures.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <span>

#include "compile/geometry.h"
#include "compile/texel_tables.h"
#include "image/read.h"
#include "kernel/texture.h"

namespace lambent::compiler {
namespace {

std::shared_ptr<const TextureImage> checker_image(const std::array<Color, 2>& colors) {
  Image image(2, 2);
  for (uint32_t i = 0; i < 4; ++i) {
    const Color& color = colors[i % 2 == i / 2 ? 1 : 0];
    image.pixels[i] = {color.x, color.y, color.z, 1};
  }
  return std::make_shared<const TextureImage>(std::move(image));
}

// The texels of a solid texture; see kernel::Texture.
std::shared_ptr<const TextureImage> solid_table(const Texture& texture) {
  // The middles of a cube's edges, and four of them again (Perlin 2002, "Improving noise").
  constexpr std::array<Vec3f, 16> kGradients{{{1, 1, 0},
                                              {-1, 1, 0},
                                              {1, -1, 0},
                                              {-1, -1, 0},
                                              {1, 0, 1},
                                              {-1, 0, 1},
                                              {1, 0, -1},
                                              {-1, 0, -1},
                                              {0, 1, 1},
                                              {0, -1, 1},
                                              {0, 1, -1},
                                              {0, -1, -1},
                                              {1, 1, 0},
                                              {-1, 1, 0},
                                              {0, -1, 1},
                                              {0, -1, -1}}};
  Image image(16, 1);
  for (uint32_t i = 0; i < 16; ++i) {
    const uint32_t number = texture.permutation[i] % 16;
    const Vec3f row =
        texture.kind == TextureKind::kNoise ? kGradients[number] : texture.checker_colors[i % 2];
    image.pixels[i] = {row.x, row.y, row.z, to_float(number)};
  }
  return std::make_shared<const TextureImage>(std::move(image));
}

// NaN becomes 0, and infinity (a sun that overflowed half floats) the greatest finite value.
// Returns how many texels changed.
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

kernel::Wrap wrap_of(Wrap wrap) {
  return wrap == Wrap::kRepeat  ? kernel::Wrap::kRepeat
         : wrap == Wrap::kClamp ? kernel::Wrap::kClamp
                                : kernel::Wrap::kMirror;
}

std::shared_ptr<const TextureImage> pixels_of(const Texture& texture) {
  if (texture.kind == TextureKind::kChecker) return checker_image(texture.checker_colors);
  if (texture.kind == TextureKind::kAttribute)
    return std::make_shared<const TextureImage>(Image(1, 1, {1, 1, 1, 1}));
  return texture.pixels;
}

// Half a texel, in whichever direction the image changes faster as `per_x`, `per_y` step along it.
float half_texel(const kernel::Texture& texture, float per_x, float per_y) {
  const float texels =
      std::max(std::abs(per_x) * to_float(texture.width), std::abs(per_y) * to_float(texture.height));
  return 0.5f / std::max(texels, 256.f);
}

}  // namespace

uint32_t TextureTable::add(Source source, const kernel::Texture& texture) {
  const auto [entry, is_new] =
      known_sources_.try_emplace({source.file, source.color_space, source.pixels.get(), source.emits},
                                 static_cast<uint32_t>(sources_.size()));
  if (is_new) sources_.push_back(std::move(source));
  source_of_texture_.push_back(entry->second);
  flat_.textures.push_back(texture);
  return static_cast<uint32_t>(flat_.textures.size() - 1);
}

uint32_t TextureTable::attribute_rows(const std::string& name, float otherwise) {
  if (name.empty()) return kNone;
  const auto [entry, is_new] = known_attributes_.try_emplace({name, otherwise}, 0);
  if (is_new) entry->second = add_attribute(name, otherwise, pieces_, flat_);
  return entry->second;
}

uint32_t TextureTable::add(uint32_t texture, TextureUse use) {
  const auto [entry, is_new] = known_textures_.try_emplace({texture, use}, 0);
  if (!is_new) return entry->second;
  const Texture& from = scene_.textures[texture];
  const auto& m = from.uv_matrix;

  kernel::Texture to{};
  to.wrap_x = wrap_of(from.wrap);
  to.wrap_y = wrap_of(from.wrap_v.value_or(from.wrap));
  static_assert(static_cast<int>(Channel::kAlpha) == static_cast<int>(kernel::Channel::kAlpha));
  to.channel = static_cast<kernel::Channel>(from.channel);
  to.nearest = from.kind != TextureKind::kImage || from.filter == TextureFilter::kNearest;
  to.to_x = {m[0], m[1], m[2]};
  to.to_y = {-m[3], -m[4], 1 - m[5]};
  to.corner_texels = from.corner_texels;
  to.gain = from.gain;
  to.bias = from.bias;
  to.has_cutoff = from.cutoff.has_value();
  to.cutoff = from.cutoff.value_or(0);
  to.is_adjusted = to.has_cutoff || from.gain != 1 || length_squared(from.bias) > 0;
  to.in_object_space =
      from.space == TextureSpace::kObject && (is_solid(texture) || use == TextureUse::kRelief);
  if (is_solid(texture)) {
    to.kind = from.kind == TextureKind::kSolidChecker ? kernel::TextureKind::kSolidChecker
              : from.noise_shape == NoiseShape::kVein ? kernel::TextureKind::kVeins
                                                      : kernel::TextureKind::kPatches;
    to.solid_scale = from.solid_scale;
    to.solid_offset = from.solid_offset;
    to.octaves = from.octaves;
    return entry->second = add({{}, "raw", solid_table(from), false, from.location}, to);
  }
  to.in_object_space |= use == TextureUse::kDirection;
  to.factor_rows = attribute_rows(from.attribute, to.in_object_space ? 0 : 1);
  to.uv_rows = attribute_rows(from.uv_attribute, 0);
  to.reads_attributes = to.factor_rows != kNone || to.uv_rows != kNone;
  const bool raw = use != TextureUse::kColor && from.color_space == "auto";
  return entry->second = add({from.file, raw ? "raw" : from.color_space, pixels_of(from), false,
                              from.location, from.embedded},
                             to);
}

uint32_t TextureTable::add_environment(const Light& light, std::shared_ptr<const TextureImage> pixels) {
  kernel::Texture texture{};
  texture.wrap_y = kernel::Wrap::kClamp;
  return add({light.file, light.color_space, std::move(pixels), true, light.location}, texture);
}

bool TextureTable::uses_object_space() const {
  return std::ranges::any_of(flat_.textures, &kernel::Texture::in_object_space);
}

Memo::Key TextureTable::key_of(const Source& source) const {
  return {"texels",      source.file,     source.color_space, scene_.settings.color.space,
          source.pixels, source.embedded, source.emits};
}

void TextureTable::load(Warnings& warnings, kernel::FlatScene* previous) {
  TexelTables tables(flat_, memo_, previous);
  for (const Source& source : sources_) tables.add(key_of(source));
  // An image that no material reads just now may be wanted again.
  for (size_t i = 0; previous != nullptr && i < scene_.textures.size(); ++i) {
    const Texture& texture = scene_.textures[i];
    for (const std::string& space : {texture.color_space, std::string("raw")})
      tables.retain(key_of({texture.file, space, texture.pixels, false, {}, texture.embedded}));
  }
  std::vector<std::exception_ptr> failures(sources_.size());
  tbb::parallel_for(size_t{0}, sources_.size(), [&](size_t i) {
    Source& source = sources_[i];
    try {
      if (source.pixels || tables[i].is_stored()) return;
      const std::string& space = scene_.settings.color.space;
      source.pixels = std::make_shared<const TextureImage>(
          read_texture(source.file, source.color_space, space, source.embedded.get()));
    } catch (const Error& error) {
      failures[i] = std::make_exception_ptr(Error(source.location, "{}", error.what()));
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }

  for (size_t i = 0; i < sources_.size(); ++i) {
    if (tables[i].is_stored()) continue;
    if (const auto* image = std::get_if<ByteImage>(sources_[i].pixels.get())) {
      const auto kind = image->srgb ? kernel::TextureKind::kSrgbBytes : kernel::TextureKind::kBytes;
      tables[i] = {kind, image->width, image->height, {kUnplaced, image->pixels.size()}};
    } else {
      const auto& floats = std::get<Image>(*sources_[i].pixels);
      tables[i] = {
          kernel::TextureKind::kFloats, floats.width, floats.height, {kUnplaced, floats.pixels.size()}};
    }
  }
  // Reserved pages cost nothing until they are written, and each image is freed once it is copied.
  for (const size_t i : tables.place()) {
    Source& source = sources_[i];
    const Rows rows = tables[i].rows;
    if (const auto* image = std::get_if<ByteImage>(source.pixels.get())) {
      write_run<uint32_t>(flat_.byte_texels, rows.first, image->pixels);
    } else {
      write_run<Vec4f>(flat_.float_texels, rows.first, std::get<Image>(*source.pixels).pixels);
      if (const size_t count =
              repair(std::span(flat_.float_texels).subspan(rows.first, rows.count), source.emits)) {
        warnings.add(
            source.location,
            "{} texels of '{}' are {}; infinity is read as the greatest finite value, and the others as 0",
            count, source.file.string(), source.emits ? "negative, NaN or infinite" : "NaN or infinite");
      }
    }
    source.pixels.reset();
  }

  for (size_t i = 0; i < flat_.textures.size(); ++i) {
    kernel::Texture& texture = flat_.textures[i];
    const StoredImage& image = tables[source_of_texture_[i]];
    if (!texture.is_solid()) texture.kind = image.kind;
    texture.width = image.width;
    texture.height = image.height;
    texture.first_texel = image.rows.first;
    texture.step = {half_texel(texture, texture.to_x.x, texture.to_y.x),
                    half_texel(texture, texture.to_x.y, texture.to_y.y)};
  }
}

float mean_brightness(const kernel::SceneView& view, uint32_t texture) {
  constexpr uint32_t kSide = 64;
  float sum = 0;
  for (uint32_t y = 0; y < kSide; ++y) {
    for (uint32_t x = 0; x < kSide; ++x) {
      const Vec2f point{(to_float(x) + 0.5f) / kSide, (to_float(y) + 0.5f) / kSide};
      sum += std::max(average(kernel::adjusted(view.textures[texture],
                                               kernel::read_image(view, view.textures[texture], point))),
                      0.f);
    }
  }
  return sum / (kSide * kSide);
}

}  // namespace lambent::compiler
