#include "formats/pbrt/textures.h"

#include "formats/image_encoding.h"
#include "formats/pbrt/colors.h"
#include "math/sobol.h"

namespace lambent::pbrt {
namespace {

using Kind = TextureMapping::Kind;

// Textures that each use the last one twice would otherwise double with each statement.
constexpr size_t kMostNodes = 256;
// Even, and far enough that truncating towards zero is rounding down.
constexpr float kCheckerOffset = 2048;

Pattern pattern_from(Source source) { return Pattern(std::make_shared<const Source>(std::move(source))); }

// The texture is read at its coordinates x scale + offset.
void rescale(Texture& texture, float scale, float offset = 0) {
  for (float& entry : texture.uv_matrix) entry *= scale;
  texture.uv_matrix[2] += offset;
  texture.uv_matrix[5] += offset;
}

Transform world_to_texture(const Statement& statement, const Transform& to_world) {
  const Transform from_world = inverse(to_world);
  if (!is_finite(from_world))
    throw Error(statement.location, "the texture's transform flattens space; remove its scale of 0");
  return from_world;
}

void read_mapping(const Statement& statement, const Transform& to_world, bool v3, Source& source) {
  const auto number = [&](const char* name, double fallback) {
    return static_cast<float>(statement.number(name, fallback));
  };
  const std::string kind = statement.choice("mapping", {"uv", "planar", "spherical", "cylindrical"});
  if (kind == "uv") {
    source.texture.uv_matrix = {number("uscale", 1), 0, number("udelta", 0), 0, number("vscale", 1),
                                number("vdelta", 0)};
  } else if (kind == "planar") {
    const Vec3d s = statement.triple("v1", {1, 0, 0}), t = statement.triple("v2", {0, 1, 0});
    const Transform onto_plane{{s.x, t.x, 0}, {s.y, t.y, 0}, {s.z, t.z, 0}, {0, 0, 0}};
    source.mapping = {Kind::kPlanar, v3 ? onto_plane : onto_plane * world_to_texture(statement, to_world)};
    source.texture.uv_matrix = {1, 0, number("udelta", 0), 0, 1, number("vdelta", 0)};
  } else {
    source.mapping = {kind == "spherical" ? Kind::kSpherical : Kind::kCylindrical,
                      world_to_texture(statement, to_world)};
  }
}

// Top row first. Between the corners' centres lies the unit square.
Pattern between_corners(Source source, const std::array<Color, 4>& corners) {
  Image image(2, 2);
  for (size_t i = 0; i < 4; ++i) image.pixels[i] = {corners[i].x, corners[i].y, corners[i].z, 1};
  source.texture.pixels = std::make_shared<const TextureImage>(std::move(image));
  source.texture.wrap = Wrap::kClamp;
  rescale(source.texture, 0.5f, 0.25f);
  return pattern_from(std::move(source));
}

// Half of the cells, which are centred on whole coordinates, have a dot, a little off their centre.
Pattern dots(Source source) {
  constexpr uint32_t kCells = 8, kTexels = 64;
  constexpr float kRadius = 0.35f;
  ByteImage image{kCells * kTexels, kCells * kTexels, {}, false};
  for (uint32_t y = 0; y < image.height; ++y) {
    for (uint32_t x = 0; x < image.width; ++x) {
      const uint32_t bits = hash(y / kTexels * kCells + x / kTexels + 1);
      const auto from_centre = [&](uint32_t texel, uint32_t random) {
        return (to_float(texel % kTexels) + 0.5f) / kTexels -
               mix(kRadius, 1 - kRadius, to_float(random & 255) / 255);
      };
      const bool inside =
          (bits & 1) != 0 && std::hypot(from_centre(x, bits >> 8), from_centre(y, bits >> 16)) < kRadius;
      image.pixels.push_back(inside ? 0xffffffff : 0xff000000);
    }
  }
  source.texture.pixels = std::make_shared<const TextureImage>(std::move(image));
  rescale(source.texture, 1.f / kCells, 0.5f / kCells);
  return pattern_from(std::move(source));
}

Pattern noise(const Statement& statement, Source source) {
  Texture& texture = source.texture;
  texture.kind = TextureKind::kNoise;
  texture.octaves = std::clamp(statement.integer("octaves", statement.type == "windy" ? 6 : 8, 0), 1, 16);
  texture.noise_shape = statement.is({"wrinkled", "marble"}) ? NoiseShape::kVein : NoiseShape::kPatch;
  if (statement.type == "marble") texture.solid_scale = static_cast<float>(statement.number("scale", 1));
  Pattern level = pattern_from(std::move(source));
  if (statement.type == "marble")
    return Pattern::blend(Color{0.3f, 0.3f, 0.45f}, Color{0.87f, 0.87f, 0.9f}, level);
  if (statement.type == "wrinkled") return level;
  const float amplitude = statement.type == "windy" ? 0.25f : 1;
  return Pattern::blend(-amplitude, amplitude, level);
}

}  // namespace

void Textures::define(const std::string& name, bool is_scalar, const Statement& statement,
                      const Transform& to_world) {
  Source source;
  source.texture.name = name;
  source.texture.location = statement.location;
  source.is_scalar = is_scalar;
  source.by_luminance = context_.v3;
  Pattern pattern = pattern_of(statement, std::move(source), to_world);
  if (pattern.size() > kMostNodes) {
    throw Error(statement.location, "texture '{}' has more than the limit of {} parts; simplify it", name,
                kMostNodes);
  }
  (is_scalar ? scalars_ : colors_).add(name, statement.order, std::move(pattern));
  statement.warn_of_unused(context_.warnings);
}

void Textures::close_scope(uint64_t begin, uint64_t end) {
  colors_.close_scope(begin, end);
  scalars_.close_scope(begin, end);
}

Pattern Textures::color(const Statement& owner, std::string_view name, const Pattern& fallback) {
  return parameter(owner, name, fallback, false);
}

Pattern Textures::scalar(const Statement& owner, std::string_view name, const Pattern& fallback) {
  return parameter(owner, name, fallback, true);
}

Pattern Textures::parameter(const Statement& owner, std::string_view name, const Pattern& fallback,
                            bool is_scalar) {
  const Parameter* given = is_scalar ? owner.find(name, {Type::kTexture, Type::kFloat})
                                     : owner.find(name, {Type::kTexture, Type::kFloat, Type::kRgb, Type::kXyz,
                                                         Type::kBlackbody, Type::kSpectrum});
  if (given == nullptr) return fallback;
  if (given->type == Type::kFloat) return static_cast<float>(owner.number(name, 0));
  if (given->type != Type::kTexture) return color_of(owner, name, {}, context_);
  owner.require_count(*given, 1);
  const std::string& texture = given->texts[0];
  const Definitions<Pattern>& own = is_scalar ? scalars_ : colors_;
  const Definitions<Pattern>& other = is_scalar ? colors_ : scalars_;
  return (own.contains(texture) || !other.contains(texture) ? own : other)
      .require("texture", texture, owner.order, owner.where(*given));
}

Pattern Textures::image(const Statement& owner, std::string_view name, bool is_data) {
  Source source;
  Texture& texture = source.texture;
  texture.file = context_.file_of(owner, name);
  texture.name = texture.file.stem().string();
  texture.location = owner.where(name);
  texture.color_space = is_data ? "raw" : srgb_unless_float(texture.file);
  return images_.try_emplace({texture.file, is_data}, pattern_from(source)).first->second;
}

Pattern Textures::image_map(const Statement& statement, Source source) {
  Texture& texture = source.texture;
  texture.file = context_.file_of(statement, "filename");
  texture.color_space = srgb_unless_float(texture.file);
  const std::string wrap = statement.choice("wrap", {"repeat", "clamp", "black", "octahedralsphere"});
  if (wrap != "repeat") texture.wrap = Wrap::kClamp;
  source.black_outside = wrap == "black";
  // The samples of a pixel do the work of a MIP map's filters.
  if (statement.choice("filter", {"bilinear", "point", "trilinear", "ewa", "EWA"}) == "point") {
    texture.filter = TextureFilter::kNearest;
  }
  statement.ignore({"maxanisotropy", "trilinear"});

  constexpr std::string_view kGamma = "gamma ";
  const std::string encoding = statement.text("encoding", statement.flag("gamma", true) ? "sRGB" : "linear");
  const float gamma =
      encoding.starts_with(kGamma) ? parse_number<float>(encoding.substr(kGamma.size())).value_or(0) : 1;
  if (!(gamma > 0) || (encoding != "sRGB" && encoding != "linear" && !encoding.starts_with(kGamma))) {
    throw Error(statement.where("encoding"),
                "'encoding' is '{}'; it must be sRGB, linear, or gamma and a number", encoding);
  }
  const bool is_encoded = texture.color_space == "srgb";
  if (is_encoded && encoding != "sRGB") texture.color_space = "raw";

  Pattern pattern = pattern_from(std::move(source));
  if (is_encoded && gamma != 1) pattern = pattern.power(gamma);
  pattern = pattern * static_cast<float>(statement.number("scale", 1));
  return statement.flag("invert", false) ? pattern.complement() : pattern;
}

Pattern Textures::pattern_of(const Statement& statement, Source source, const Transform& to_world) {
  const auto input = [&, is_scalar = source.is_scalar](const char* name, float fallback) {
    return parameter(statement, name, fallback, is_scalar);
  };
  if (statement.type == "constant") return input("value", 1);
  if (statement.type == "scale") {
    return input("tex", 1) * scalar(statement, "scale", 1.f) * input("tex1", 1) * input("tex2", 1);
  }
  if (statement.is({"mix", "directionmix"})) {
    if (statement.type != "mix") context_.substitute(statement, "its two textures are mixed evenly");
    return Pattern::blend(input("tex1", 0), input("tex2", 1), scalar(statement, "amount", 0.5f));
  }
  if (statement.is({"ptex", "uv"})) {
    context_.substitute(statement, "it is grey");
    return 0.5f;
  }

  const bool is_noise = statement.is({"fbm", "wrinkled", "windy", "marble"});
  if (is_noise || (statement.type == "checkerboard" && statement.integer("dimension", 2, 2, 3) == 3)) {
    // pbrt-v3 takes the current transform the other way round.
    const Transform from_world = world_to_texture(statement, to_world);
    source.mapping = {Kind::kSolid, context_.v3 ? to_world : from_world};
  } else {
    read_mapping(statement, to_world, context_.v3, source);
  }
  if (statement.type == "imagemap") return image_map(statement, std::move(source));

  source.is_scalar = false;
  if (statement.type == "checkerboard") {
    source.texture.kind = source.is_solid() ? TextureKind::kSolidChecker : TextureKind::kChecker;
    if (source.is_solid()) source.texture.solid_offset = kCheckerOffset;
    if (!source.is_solid()) rescale(source.texture, 0.5f);
    statement.ignore({"aamode"});
    return Pattern::blend(input("tex1", 1), input("tex2", 0), pattern_from(std::move(source)));
  }
  if (statement.type == "bilerp") {
    const auto corner = [&](const char* name, float fallback) {
      return input(name, fallback).with_sources_at(0.5f);
    };
    return between_corners(std::move(source),
                           {corner("v01", 1), corner("v11", 1), corner("v00", 0), corner("v10", 0)});
  }
  if (!is_noise && statement.type != "dots") {
    statement.fail_unknown_type({"imagemap", "constant", "scale", "mix", "checkerboard", "bilerp", "dots",
                                 "fbm", "wrinkled", "windy", "marble", "directionmix", "ptex"});
  }
  context_.warnings.add(statement.location, "{} is drawn with another noise, so its pattern differs",
                        statement.title());
  statement.ignore({"roughness", "variation"});
  if (is_noise) return noise(statement, std::move(source));
  // As in pbrt, the dots have the value called "outside".
  return Pattern::blend(input("inside", 1), input("outside", 0), dots(std::move(source)));
}

}  // namespace lambent::pbrt
