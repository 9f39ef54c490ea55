#include "compile/textures.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <span>
#include <utility>

#include "base/files.h"
#include "compile/geometry.h"
#include "compile/texel_formats.h"
#include "compile/texel_tables.h"
#include "image/read.h"
#include "image/udim.h"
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
  source.file = source.file.lexically_normal();
  const void* given = source.pixels     ? static_cast<const void*>(source.pixels.get())
                      : source.embedded ? static_cast<const void*>(source.embedded.get())
                                        : source.decoded.get();
  const auto [entry, is_new] = known_sources_.try_emplace(
      {source.file, source.color_space, given, source.emits}, static_cast<uint32_t>(sources_.size()));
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
  const Source source{from.file,    raw ? "raw" : from.color_space, pixels_of(from), false, from.location,
                      from.embedded};
  const bool is_tiled = !source.pixels && !source.embedded && names_tiles(source.file);
  return entry->second = is_tiled ? add_tiles(source, to, use) : add(source, to);
}

uint32_t TextureTable::add_tiles(const Source& source, kernel::Texture texture, TextureUse use) {
  const auto files = find_tiles(source.file);
  if (files.empty()) throw Error(source.location, "cannot find a tile of '{}'", source.file.string());
  if (use == TextureUse::kRelief)
    throw Error(source.location, "tiles cannot follow normal_rule = \"texel\"; use \"metric\", or one image");
  texture.wrap_x = texture.wrap_y = kernel::Wrap::kClamp;
  // What is flat depends on the precision, which is not yet known; this is within half a level of both.
  const Vec4f blank = use == TextureUse::kNormals ? Vec4f{0.501f, 0.501f, 1, 0} : Vec4f{0, 0, 0, 0};
  const uint32_t missing = add(
      {{}, "raw", std::make_shared<const TextureImage>(Image(1, 1, blank)), false, source.location}, texture);
  const uint32_t rows = (files.rbegin()->first - kFirstTile) / kTilesInRow + 1;
  PackedImage table{
      kTilesInRow, rows, Precision::kFloat, 1, std::vector(size_t{rows} * kTilesInRow + 1, missing),
      false,       {}};
  Source tile = source;
  for (const auto& [number, file] : files) {
    tile.file = file;
    table.words[number - kFirstTile] = add(tile, texture);
  }
  texture.kind = kernel::TextureKind::kTiles;
  return add({{}, "raw", nullptr, false, {}, nullptr, std::make_shared<const DecodedImage>(std::move(table))},
             texture);
}

uint32_t TextureTable::add_photometry(std::shared_ptr<const DecodedImage> map, bool mirrored) {
  const auto& image = std::get<PackedImage>(*map);
  // The first and last texels lie on the edges.
  const float across = 1 - 1 / to_float(image.width), down = 1 - 1 / to_float(image.height);
  kernel::Texture texture{};
  texture.wrap_x = texture.wrap_y = kernel::Wrap::kClamp;
  texture.corner_texels = true;
  texture.to_x = mirrored ? Vec3f{-across, 0, across} : Vec3f{across, 0, 0};
  texture.to_y = {0, down, 0};
  return add({{}, "raw", nullptr, false, {}, nullptr, std::move(map)}, texture);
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
          source.pixels, source.embedded, source.emits,       source.decoded};
}

void TextureTable::read_each(std::span<const size_t> sources, const std::function<void(size_t)>& read) const {
  std::vector<std::exception_ptr> failures(sources_.size());
  // They start in their order, whichever thread is free.
  std::atomic<size_t> next = 0;
  tbb::parallel_for(
      size_t{0}, sources.size(),
      [&](size_t) {
        const size_t i = sources[next++];
        try {
          read(i);
        } catch (const Error& error) {
          failures[i] = std::make_exception_ptr(Error(sources_[i].location, "{}", error.what()));
        }
      },
      tbb::simple_partitioner());
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void TextureTable::decode(TexelTables& tables) {
  std::vector<size_t> missing;
  for (size_t i = 0; i < sources_.size(); ++i) {
    if (!sources_[i].pixels && !sources_[i].decoded && !tables[i].is_stored()) missing.push_back(i);
  }
  constexpr size_t kMostOpenFiles = 256;
  read_each(missing, [&](size_t i) {
    Source& source = sources_[i];
    source.decoded = std::make_shared<const DecodedImage>(read_stored_texture(
        source.file, source.color_space, scene_.settings.color.space, source.embedded.get(),
        missing.size() <= kMostOpenFiles || i < missing[kMostOpenFiles]));
  });
}

// Fresh memory costs as much as decoding, so these images have no copy outside the table.
void TextureTable::read_in_place(TexelTables& tables, std::vector<size_t> sources) {
  std::vector<uint32_t>& texels = flat_.byte_texels;
  std::ranges::stable_sort(sources, std::greater(), [&](size_t i) { return tables[i].rows.count; });
  const auto rows_of = [&](size_t i) {
    return std::span(texels.data() + tables[i].rows.first, tables[i].rows.count);
  };
  size_t end = 0;
  for (const size_t i : sources) end = std::max(end, tables[i].rows.first + tables[i].rows.count);
  grow_large(texels, end);
  read_each(sources, [&](size_t i) {
    std::get<PackedImage>(*std::exchange(sources_[i].decoded, nullptr)).read_later(rows_of(i));
  });
}

std::vector<size_t> TextureTable::store(TexelTables& tables, Warnings& warnings) {
  // A file's words are the same in any colour space. One source owns them, and the others have no rows.
  using File = std::pair<std::filesystem::path, const std::string*>;
  std::map<File, size_t> owners;
  const auto file_of = [&](size_t i) { return File(sources_[i].file, sources_[i].embedded.get()); };
  const auto owns_file = [&](size_t i) {
    const bool is_file = !sources_[i].pixels && !sources_[i].file.empty();
    if (!is_file || tables[i].format.kind == kernel::TextureKind::kFloats) return true;
    return owners.try_emplace(file_of(i), i).second;
  };
  for (size_t i = 0; i < sources_.size(); ++i) {
    if (tables[i].rows.count > 0) owns_file(i);
  }
  for (size_t i = 0; i < sources_.size(); ++i) {
    if (tables[i].rows.count == 0 && !owners.contains(file_of(i))) tables[i] = {};
  }
  decode(tables);

  const auto texels = [](const Source& source) {
    return source.pixels ? texels_of(*source.pixels)
                         : std::visit([](const auto& image) { return texels_of(image); }, *source.decoded);
  };
  const auto is_unread = [](const Source& source) {
    const auto* packed = std::get_if<PackedImage>(source.decoded.get());
    return packed != nullptr && packed->read_later;
  };
  for (size_t i = 0; i < sources_.size(); ++i) {
    if (tables[i].is_stored()) continue;
    const auto [format, words, floats] = texels(sources_[i]);
    tables[i].format = format;
    if (!owns_file(i)) continue;
    tables[i].rows.count =
        is_unread(sources_[i]) ? size_t{format.width} * format.height : words.size() + floats.size();
  }
  std::vector<size_t> unread;
  // Reserved pages cost nothing until they are written, and each image is freed once it is copied.
  for (const size_t i : tables.place()) {
    Source& source = sources_[i];
    const Rows rows = tables[i].rows;
    // For its warnings, since only an EXR can name a colour space that is unknown.
    if (source.color_space == "auto" && !source.pixels && !source.embedded &&
        lower_extension(source.file) == ".exr")
      read_image_info(source.file, warnings);
    if (is_unread(source)) {
      if (rows.count > 0) unread.push_back(i);
      continue;
    }
    if (tables[i].format.kind != kernel::TextureKind::kFloats) {
      write_run(flat_.byte_texels, rows.first, texels(source).words.first(rows.count));
    } else {
      write_run(flat_.float_texels, rows.first, texels(source).floats);
      if (const size_t count =
              repair(std::span(flat_.float_texels).subspan(rows.first, rows.count), source.emits)) {
        warnings.add(source.location,
                     "{} texels of '{}' are {}, or past 1e30; infinity is read as the greatest finite value, "
                     "and the others as 0",
                     count, source.file.string(),
                     source.emits ? "negative, NaN or infinite" : "NaN or infinite");
      }
    }
    source.pixels.reset();
    source.decoded.reset();
  }
  read_in_place(tables, std::move(unread));
  std::vector<size_t> firsts(sources_.size());
  for (size_t i = 0; i < sources_.size(); ++i)
    firsts[i] = tables[tables[i].rows.count > 0 ? i : owners.at(file_of(i))].rows.first;
  return firsts;
}

void TextureTable::load(Warnings& warnings, kernel::FlatScene* previous) {
  TexelTables tables(flat_, memo_, previous);
  for (const Source& source : sources_) tables.add(key_of(source));
  // An image that no material reads just now may be wanted again.
  for (size_t i = 0; previous != nullptr && i < scene_.textures.size(); ++i) {
    const Texture& texture = scene_.textures[i];
    for (const std::string& space : {texture.color_space, std::string("raw")})
      tables.retain(
          key_of({texture.file.lexically_normal(), space, texture.pixels, false, {}, texture.embedded}));
  }
  const std::vector<size_t> firsts = store(tables, warnings);

  for (size_t i = 0; i < flat_.textures.size(); ++i) {
    kernel::Texture& texture = flat_.textures[i];
    const bool is_tiled = texture.kind == kernel::TextureKind::kTiles;
    apply_format(tables[source_of_texture_[i]].format, texture);
    texture.first_texel = firsts[source_of_texture_[i]];
    texture.step = {half_texel(texture, texture.to_x.x, texture.to_y.x),
                    half_texel(texture, texture.to_x.y, texture.to_y.y)};
    if (!is_tiled) continue;
    // Bumps and normal maps go by its last tile, which comes just before it.
    const kernel::Texture& tile = flat_.textures[i - 1];
    texture.kind = kernel::TextureKind::kTiles;
    texture.precision = tile.precision;
    texture.step = tile.step;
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
