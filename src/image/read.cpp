#include "image/read.h"

#include <algorithm>

#include "base/files.h"
#include "image/image_file.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

ByteImage read_bytes(ImageFile& file, bool srgb) {
  return {uint32_t(file.spec().full_width), uint32_t(file.spec().full_height),
          file.read_straight<uint8_t, uint32_t>(255), srgb};
}

enum class Alpha { kPremultiplied, kStraight, kDropped };

// An empty `color_space` stands for the file's chromaticities.
Image read_floats(ImageFile& file, const std::string& color_space, const std::string& working_space,
                  Alpha alpha) {
  const bool premultiplied = alpha == Alpha::kPremultiplied;
  const ColorTransform convert = file.conversion(color_space, working_space);
  // A matrix commutes with alpha, and a curve does not.
  const bool linear = is_linear(color_space);
  const bool divide = alpha != Alpha::kDropped && file.is_premultiplied() && !(premultiplied && linear);
  const bool multiply = premultiplied && (divide || !file.is_premultiplied());

  Image image;
  image.width = file.spec().full_width;
  image.height = file.spec().full_height;
  image.pixels = file.read<float, Vec4f>(1.f);
  transform_pixels(image, [&](std::span<Vec4f> row) {
    if (divide) std::ranges::transform(row, row.begin(), unpremultiplied);
    if (convert) convert(row);
    if (alpha == Alpha::kDropped && file.channels()[3] != kAbsent) {
      for (Vec4f& p : row) p.w = 1;
    }
    if (!multiply) return;
    for (Vec4f& p : row) p = {p.x * p.w, p.y * p.w, p.z * p.w, p.w};
  });
  return image;
}

std::vector<Attribute> attributes_of(const OIIO::ImageSpec& spec) {
  std::vector<Attribute> attributes;
  for (const OIIO::ParamValue& stored : spec.extra_attribs) {
    const std::string name = stored.name().string();
    const auto starts = [&](const char* prefix) { return name.starts_with(prefix); };
    constexpr std::array kWriters{"oiio:",          "openexr:",       "compression",
                                  "chromaticities", "colorInteropID", "DateTime"};
    if (std::ranges::any_of(kWriters, starts)) continue;
    const OIIO::TypeDesc type = stored.type();
    const auto* floats = static_cast<const float*>(stored.data());
    if (type == OIIO::TypeString) attributes.push_back({name, stored.get_ustring().string()});
    if (type == OIIO::TypeInt) attributes.push_back({name, stored.get_int()});
    if (type == OIIO::TypeFloat) attributes.push_back({name, stored.get_float()});
    if (type == OIIO::TypeMatrix33) attributes.push_back({name, stored.get<Matrix3>()});
    if (type == OIIO::TypeMatrix44) attributes.push_back({name, stored.get<Matrix4>()});
    if (type.is_array() && type.elementtype() == OIIO::TypeFloat) {
      attributes.push_back({name, std::vector(floats, floats + type.arraylen)});
    }
  }
  return attributes;
}

// Lists the layers without their values, and gives the file's channels that each is made of.
std::vector<std::vector<int>> group_channels(const ImageFile& file, std::vector<Layer>& layers) {
  std::vector<std::vector<int>> sources;
  for (int c = 0; c < file.spec().nchannels; ++c) {
    if (std::ranges::count(file.channels(), c) > 0) continue;
    const std::string& channel = file.spec().channelnames[c];
    const size_t dot = channel.rfind('.');  // A bare Z is a layer of that name.
    const std::string name = channel.substr(0, dot);
    const size_t index = std::ranges::find(layers, name, &Layer::name) - layers.begin();
    if (index == layers.size()) {
      const bool half = file.spec().channelformat(c) == OIIO::TypeHalf;
      layers.push_back({name, {}, {}, half ? Layer::Kind::kData : Layer::Kind::kExact});
      sources.emplace_back();
    }
    Layer& layer = layers[index];
    layer.channels.push_back(channel.substr(dot + 1));
    if (layer.channels == std::vector<std::string>{"R", "G", "B"}) layer.kind = Layer::Kind::kLight;
    sources[index].push_back(c);
  }
  return sources;
}

void convert_light(LayeredImage& file, const ColorTransform& convert) {
  if (!convert) return;
  transform_pixels(file.image, convert);
  for (Layer& layer : file.layers) {
    if (layer.kind != Layer::Kind::kLight) continue;
    for (size_t i = 0; i < layer.values.size(); i += layer.channels.size()) {
      Vec4f pixel{layer.values[i], layer.values[i + 1], layer.values[i + 2], 1};
      convert({&pixel, 1});
      std::ranges::copy(std::array{pixel.x, pixel.y, pixel.z}, &layer.values[i]);
    }
  }
}

}  // namespace

Image read_image(const fs::path& file) {
  return reading(file, [](ImageFile& image) {
    return read_floats(image, image.color_space(), kLinearRec709, Alpha::kPremultiplied);
  });
}

TextureImage read_texture(const fs::path& file, const std::string& color_space,
                          const std::string& working_space, const std::string* bytes) {
  const std::string working = find_working_space(working_space).id;
  const auto read = [&](ImageFile& image) -> TextureImage {
    if (image.is_cube_map())
      throw Error("cube maps serve only as environments; `lambent ibl convert` unfolds them");
    const std::string space = space_to_read(image, color_space);
    if (image.type() == OIIO::TypeUInt8) {
      if (space == kRaw || space == working) return read_bytes(image, false);
      if (space == kSrgb && working == kLinearRec709) return read_bytes(image, true);
    }
    return read_floats(image, space, working, Alpha::kStraight);
  };
  return reading(file, read, bytes);
}

Image read_opaque_image(const fs::path& file, const std::string& color_space,
                        const std::string& working_space) {
  const std::string working = find_working_space(working_space).id;
  return reading(file, [&](ImageFile& image) {
    return read_floats(image, space_to_read(image, color_space), working, Alpha::kDropped);
  });
}

LayeredImage read_layers(const fs::path& file, const std::function<bool(const std::string&)>& wanted) {
  return reading(file, [&](ImageFile& input) {
    if (input.format() != "openexr") throw Error("only an EXR holds passes; render with -o FILE.exr");
    const OIIO::ImageSpec& spec = input.spec();
    LayeredImage result;
    result.half = input.type() == OIIO::TypeHalf;
    result.attributes = attributes_of(spec);
    if (spec.roi() != spec.roi_full()) {
      // Overscan begins left of the frame; the writer takes the origin back to a signed number.
      result.crop = {{uint32_t(spec.x - spec.full_x), uint32_t(spec.y - spec.full_y)},
                     {uint32_t(spec.full_width), uint32_t(spec.full_height)}};
    }
    std::vector<std::vector<int>> sources = group_channels(input, result.layers);
    for (size_t i = 0; i < sources.size(); ++i) {
      if (!wanted(result.layers[i].name)) sources[i].clear();
      result.layers[i].values.reserve(spec.image_pixels() * sources[i].size());
    }
    result.image.width = spec.width;
    result.image.height = spec.height;
    result.image.pixels.reserve(spec.image_pixels());
    input.read_rows([&](const float* pixel) {
      for (int x = 0; x < spec.width; ++x, pixel += spec.nchannels) {
        const auto channel = [&](size_t c, float otherwise) {
          return input.channels()[c] == kAbsent ? otherwise : pixel[input.channels()[c]];
        };
        result.image.pixels.push_back({channel(0, 0), channel(1, 0), channel(2, 0), channel(3, 1)});
        for (size_t i = 0; i < sources.size(); ++i) {
          for (const int c : sources[i]) result.layers[i].values.push_back(pixel[c]);
        }
      }
    });
    result.working_space = input.color_space();
    if (const auto chromaticities = input.chromaticities(); chromaticities && result.working_space.empty()) {
      result.working_space = kLinearRec709;
      convert_light(result, color_conversion(*chromaticities, kLinearRec709));
    }
    return result;
  });
}

ImageInfo read_image_info(const fs::path& file, Warnings& warnings) {
  return reading(file, [&](ImageFile& image) {
    const OIIO::ImageSpec& spec = image.spec();
    const int left = spec.x - spec.full_x;
    const int top = spec.y - spec.full_y;
    ImageInfo info{.format = image.format(),
                   .width = uint32_t(spec.full_width),
                   .height = uint32_t(spec.full_height),
                   .data_window = {left, top, left + spec.width, top + spec.height},
                   .channels = spec.channelnames,
                   .pixel_type = image.type().c_str(),
                   .color_space = image.color_space().empty() ? kByChromaticities : image.color_space(),
                   .attributes = {}};
    for (const OIIO::ParamValue& attribute : spec.extra_attribs) {
      info.attributes.emplace_back(attribute.name().string(), OIIO::ImageSpec::metadata_val(attribute, true));
    }

    const Location where{file.string()};
    std::vector<std::string> unused;
    for (int c = 0; c < spec.nchannels; ++c) {
      if (std::ranges::count(image.channels(), c) == 0) unused.push_back(spec.channelnames[c]);
    }
    if (image.format() == "openexr") unused.clear();  // They are its layers.
    if (!unused.empty()) warnings.add(where, "channels not read: {}", OIIO::Strutil::join(unused, ", "));
    if (spec.find_attribute("ICCProfile") != nullptr) {
      warnings.add(where, "its ICC profile is not applied; set color_space if it is not sRGB");
    }
    if (image.type().is_floating_point() && !image.interop_id().empty() && !image.known_interop_id()) {
      warnings.add(
          where, "its colorInteropID '{}' is unknown, so it is read {}; set color_space if that is wrong",
          image.interop_id(), image.chromaticities() ? "by its chromaticities" : "as linear Rec. 709");
    }
    if (spec.get_int_attribute("Orientation", 1) > 1)
      warnings.add(where, "its orientation tag is not applied");
    if (image.has_more_parts()) warnings.add(where, "only the first of its parts or frames is read");
    return info;
  });
}

std::string ImageInfo::attribute(std::string_view name) const {
  const auto found = std::ranges::find_if(attributes, [&](const auto& pair) { return pair.first == name; });
  return found == attributes.end() ? "" : std::string(OIIO::Strutil::strip(found->second, "\""));
}

bool is_image_file(const fs::path& file) {
  const std::string extension = lower_extension(file);
  return !extension.empty() && std::ranges::any_of(OIIO::get_extension_map(), [&](const auto& format) {
    return std::ranges::count(format.second, extension.substr(1)) > 0;
  });
}

void limit_image_threads(uint32_t threads) {
  OIIO::attribute("threads", static_cast<int>(threads));
  // OpenEXR counts the threads beside the caller, and takes -1 for none.
  OIIO::attribute("exr_threads", threads == 1 ? -1 : static_cast<int>(threads));
}

}  // namespace lambent
