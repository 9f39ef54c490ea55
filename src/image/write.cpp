#include "image/write.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "base/files.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;
using OIIO::TypeDesc;

// A file's header, and how to make each of its rows: `spec.nchannels` floats a pixel.
struct Encoding {
  const char* plugin;
  OIIO::ImageSpec spec;
  std::function<void(uint32_t y, float* values)> fill_row;
  std::string_view second_line{};  // Put into a header of text, for which the plug-ins take no comment.
};

OIIO::ImageSpec spec_for(const Rows& image, int channels, TypeDesc type) {
  return {static_cast<int>(image.width), static_cast<int>(image.height), channels, type};
}

std::vector<Vec4f> copy_of_row(const Rows& image, uint32_t y) {
  std::vector<Vec4f> scratch;
  const std::span<const Vec4f> row = image.row(y, scratch);
  return {row.begin(), row.end()};
}

template <class Test>
bool all_pixels(const Rows& image, const Test& test) {
  std::vector<Vec4f> scratch;
  for (uint32_t y = 0; y < image.height; ++y) {
    if (!std::ranges::all_of(image.row(y, scratch), test)) return false;
  }
  return true;
}

Rows rows_of(const Image& image) {
  return {image.width, image.height, [&](uint32_t y, std::vector<Vec4f>& /*scratch*/) {
            return std::span(&image.at(0, y), image.width);
          }};
}

float* put(const Vec4f& pixel, int channels, float* values) {
  return std::copy_n(std::array{pixel.x, pixel.y, pixel.z, pixel.w}.begin(), channels, values);
}

constexpr float kLargestHalf = 65504;

bool fits_half(const Rows& image) {
  return all_pixels(image, [](const Vec4f& p) { return !(max_component(abs(p.xyz())) > kLargestHalf); });
}

bool fits_half(const Layer& layer) {
  return layer.kind != Layer::Kind::kExact &&
         std::ranges::none_of(layer.values, [](float value) { return std::abs(value) > kLargestHalf; });
}

void add_attribute(OIIO::ImageSpec& spec, const Attribute& attribute) {
  std::visit(
      [&]<class T>(const T& value) {
        if constexpr (std::is_same_v<T, Matrix3>) {
          spec.attribute(attribute.name, OIIO::TypeMatrix33, value.data());
        } else if constexpr (std::is_same_v<T, Matrix4>) {
          spec.attribute(attribute.name, OIIO::TypeMatrix44, value.data());
        } else if constexpr (std::is_same_v<T, std::vector<float>>) {
          spec.attribute(attribute.name, {TypeDesc::FLOAT, static_cast<int>(value.size())}, value.data());
        } else {
          spec.attribute(attribute.name, value);
        }
      },
      attribute.value);
}

// With no channels yet.
OIIO::ImageSpec exr_header(uint32_t width, uint32_t height, const WriteOptions& options) {
  OIIO::ImageSpec spec(static_cast<int>(width), static_cast<int>(height), 0, OIIO::TypeFloat);
  if (options.crop) {
    spec.x = static_cast<int>(options.crop->origin[0]);
    spec.y = static_cast<int>(options.crop->origin[1]);
    spec.full_width = static_cast<int>(options.crop->frame[0]);
    spec.full_height = static_cast<int>(options.crop->frame[1]);
  }
  const std::string space = find_working_space(options.color.working_space).id;
  const Chromaticities chromaticities = chromaticities_of(space);
  spec.attribute("compression", "zip");
  spec.attribute("colorInteropID", space);
  spec.attribute("chromaticities", {TypeDesc::FLOAT, 8}, chromaticities.data());
  for (const Attribute& attribute : options.attributes) add_attribute(spec, attribute);
  return spec;
}

void add_channel(OIIO::ImageSpec& spec, std::string name, bool half) {
  spec.channelnames.push_back(std::move(name));
  spec.channelformats.push_back(half ? OIIO::TypeHalf : OIIO::TypeFloat);
  ++spec.nchannels;
}

void add_layers(OIIO::ImageSpec& spec, const WriteOptions& options) {
  for (const Layer* layer : options.layers) {
    if (layer->values.size() != spec.image_pixels() * layer->channels.size()) {
      throw Error("the layer '{}' is not the size of the image", layer->name);
    }
    const bool half = options.half && fits_half(*layer);
    for (const std::string& channel : layer->channels) {
      std::string name = layer->name + "." + channel;
      // OpenImageIO would rename a second channel of one name, and OpenEXR cut a long name short.
      if (spec.channelindex(name) >= 0) throw Error("two layers are named '{}'", layer->name);
      if (name.size() > 255) throw Error("the name of the layer '{}' is too long for an EXR", layer->name);
      add_channel(spec, std::move(name), half);
    }
  }
}

float* put_layers(const WriteOptions& options, size_t pixel, float* values) {
  for (const Layer* layer : options.layers) {
    const size_t count = layer->channels.size();
    values = std::copy_n(&layer->values[pixel * count], count, values);
  }
  return values;
}

Encoding exr(const Rows& image, const WriteOptions& options) {
  OIIO::ImageSpec spec = exr_header(image.width, image.height, options);
  const bool half = options.half && fits_half(image);
  for (const char* channel : {"R", "G", "B"}) add_channel(spec, channel, half);
  if (options.alpha) add_channel(spec, "A", half);
  add_layers(spec, options);
  return {"openexr", spec, [&](uint32_t y, float* values) {
            std::vector<Vec4f> scratch;
            size_t pixel = size_t{y} * image.width;
            for (const Vec4f& p : image.row(y, scratch)) {
              values = put_layers(options, pixel++, options.alpha ? put(p, 4, values) : put(p, 3, values));
            }
          }};
}

// RGBE has no sign, NaN or infinity. OpenImageIO rounds its 8-bit mantissas down, which would lose about 0.3%
// of the light, so half a step is added.
Vec4f for_rgbe(const Vec4f& p) {
  const auto storable = [](float c) { return c > 0 ? std::min(c, 1e38f) : 0; };
  const Color color{storable(p.x), storable(p.y), storable(p.z)};
  constexpr uint32_t kExponentBits = 0x7f800000;
  const float half_step =
      std::bit_cast<float>(std::bit_cast<uint32_t>(max_component(color)) & kExponentBits) / 256;
  return {color.x + half_step, color.y + half_step, color.z + half_step, 1};
}

// The format's readers ignore its primaries.
Encoding hdr(const Rows& image, const WriteOptions& options) {
  return {"hdr", spec_for(image, 3, OIIO::TypeFloat),
          [&, to_rec709 = color_conversion(options.color.working_space, kLinearRec709)](uint32_t y,
                                                                                        float* values) {
            std::vector<Vec4f> row = copy_of_row(image, y);
            if (to_rec709) to_rec709(row);
            for (const Vec4f& p : row) values = put(for_rgbe(p), 3, values);
          },
          kMakerComment};
}

// Colour is divided by alpha before the view's curve. Afterwards it would leave a dark fringe.
Encoding for_display(const char* plugin, const Rows& image, const WriteOptions& options, bool with_alpha) {
  const View view = make_view(options.color);
  const int channels = with_alpha ? 4 : 3;
  OIIO::ImageSpec spec = spec_for(image, channels, OIIO::TypeUInt8);
  spec.attribute("oiio:UnassociatedAlpha", 1);
  spec.attribute("Software", "Lambent");
  if (!view.color_space.empty()) spec.attribute("oiio:ColorSpace", view.color_space);
  return {plugin, spec, [&image, view, with_alpha, channels](uint32_t y, float* values) {
            std::vector<Vec4f> row = copy_of_row(image, y);
            if (with_alpha) std::ranges::transform(row, row.begin(), unpremultiplied);
            view.transform(row);
            for (const Vec4f& p : row) values = put(p, channels, values);
          }};
}

Encoding png(const Rows& image, const WriteOptions& options) {
  const bool opaque = all_pixels(image, [](const Vec4f& p) { return p.w > 254.5f / 255; });
  Encoding encoding = for_display("png", image, options, !opaque);
  constexpr int kPaethFilter = 0x80;  // libpng's PNG_FILTER_PAETH. One filter spares trying all five.
  encoding.spec.attribute("png:compressionLevel", 1);
  encoding.spec.attribute("png:filter", kPaethFilter);
  return encoding;
}

Encoding jpeg(const Rows& image, const WriteOptions& options) {
  Encoding encoding = for_display("jpeg", image, options, false);
  encoding.spec.attribute("compression", "jpeg:95");
  encoding.spec.attribute("jpeg:subsampling", "4:4:4");
  return encoding;
}

// As text (P3), which is what graphics courses read and write.
Encoding ppm(const Rows& image, const WriteOptions& options) {
  Encoding encoding = for_display("pnm", image, options, false);
  encoding.spec.attribute("pnm:binary", 0);
  // Otherwise the plug-in takes rows of floats for a PFM's, and turns each band upside down.
  encoding.spec.attribute("pnm:pfmflip", 0);
  encoding.second_line = kMakerComment;
  return encoding;
}

class StreamProxy : public OIIO::Filesystem::IOFile {
 public:
  StreamProxy(FILE* stream, std::string_view second_line) : IOFile(stream, Write), pending_(second_line) {}

  // Given a proxy of the type "file", the JPEG plug-in hands the stream to libjpeg, which ends the process
  // when a write fails.
  const char* proxytype() const override { return "stream"; }

  size_t write(const void* data, size_t size) override {
    const std::string_view bytes(static_cast<const char*>(data), size);
    const size_t line_end = pending_.empty() ? std::string_view::npos : bytes.find('\n');
    if (line_end == std::string_view::npos) return IOFile::write(data, size);
    const std::string joined = std::string(bytes).insert(line_end + 1, std::exchange(pending_, {}));
    return IOFile::write(joined.data(), joined.size()) == joined.size() ? size : 0;
  }

 private:
  std::string_view pending_;
};

// Neighbouring channels of one type go together.
void convert_row(const OIIO::ImageSpec& spec, const float* values, std::byte* row) {
  const auto stride = static_cast<OIIO::stride_t>(spec.pixel_bytes(true));
  for (int first = 0, end = 0; first < spec.nchannels; first = end) {
    const TypeDesc type = spec.channelformat(first);
    while (end < spec.nchannels && spec.channelformat(end) == type) ++end;
    OIIO::convert_image(end - first, spec.width, 1, 1, values + first, OIIO::TypeFloat,
                        spec.nchannels * OIIO::stride_t{sizeof(float)}, OIIO::AutoStride, OIIO::AutoStride,
                        row + spec.pixel_bytes(0, first, true), type, stride, OIIO::AutoStride,
                        OIIO::AutoStride);
  }
}

// A band of rows at a time, so that no second copy of the image is made.
bool encode(const Encoding& encoding, OIIO::ImageOutput& output, const std::string& name) {
  const OIIO::ImageSpec& spec = encoding.spec;
  if (!output.open(name, spec)) return false;
  const size_t row_size = size_t(spec.width) * spec.nchannels;
  // Whole chunks of ZIP compression: enough for several threads, but no more than about 64 MB.
  constexpr size_t kChunkRows = 16;
  constexpr size_t kBandValues = size_t{16} << 20;
  const int band_rows = int(kChunkRows * std::clamp<size_t>(kBandValues / (kChunkRows * row_size), 1, 8));
  // Rows take the file's own types here, since the plug-ins would convert them on one thread.
  const OIIO::ImageSpec& stored = output.spec();
  const TypeDesc type = stored.channelformats.empty() ? stored.format : OIIO::TypeUnknown;
  const size_t row_bytes = stored.scanline_bytes(true);
  std::vector<std::byte> band(row_bytes * std::min(band_rows, spec.height));
  for (int top = 0; top < spec.height; top += band_rows) {
    const int rows = std::min(band_rows, spec.height - top);
    tbb::parallel_for(tbb::blocked_range(0, rows), [&](const tbb::blocked_range<int>& range) {
      std::vector<float> values(row_size);
      for (int row = range.begin(); row < range.end(); ++row) {
        encoding.fill_row(top + row, values.data());
        convert_row(stored, values.data(), &band[row * row_bytes]);
      }
    });
    if (!output.write_scanlines(spec.y + top, spec.y + top + rows, 0, type, band.data())) return false;
  }
  return output.close();
}

void store(const fs::path& file, const Encoding& encoding) {
  write_atomically(file, [&](const fs::path& temporary) {
    const auto fail = [&](const std::string& cause) {
      return Error("cannot write '{}': {}", file.string(), cause);
    };
    // The stream is ours because the plug-ins do not report a disk that fills at the last flush.
    const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(temporary.c_str(), "wb"), std::fclose);
    if (!stream) throw fail(std::generic_category().message(errno));
    StreamProxy proxy(stream.get(), encoding.second_line);
    const auto output = OIIO::ImageOutput::create(encoding.plugin, &proxy);
    if (!output) throw fail(OIIO::geterror());
    const bool encoded = encode(encoding, *output, temporary.string());
    const std::string message = output->geterror();
    if (std::fflush(stream.get()) != 0 || std::ferror(stream.get()) != 0) {
      throw fail("the disk is full, or the write failed");
    }
    if (!encoded) throw fail(message);
  });
}

}  // namespace

ImageFormat output_format(const fs::path& file) {
  const std::string extension = lower_extension(file);
  if (extension == ".exr") return ImageFormat::kExr;
  if (extension == ".hdr") return ImageFormat::kHdr;
  if (extension == ".png") return ImageFormat::kPng;
  if (extension == ".jpg" || extension == ".jpeg") return ImageFormat::kJpeg;
  if (extension == ".ppm") return ImageFormat::kPpm;
  throw Error("cannot write '{}': the name of an image must end in .exr, .png, .jpg, .ppm or .hdr",
              file.string());
}

void write_rows(const fs::path& file, const Rows& image, const WriteOptions& options) {
  constexpr std::array kEncodings{exr, hdr, png, jpeg, ppm};  // In the order of ImageFormat.
  store(file, kEncodings.at(static_cast<size_t>(output_format(file)))(image, options));
}

void write_image(const fs::path& file, const Image& image, const WriteOptions& options) {
  if (is_for_display(output_format(file)) && options.color.tone_map.curve != ToneOperator::kOff) {
    write_rows(file, rows_of(tone_map(image, options.color.tone_map)), options);
  } else {
    write_rows(file, rows_of(image), options);
  }
}

std::vector<uint8_t> display_bytes(const Image& image, const ViewSettings& view) {
  const bool is_mapped = view.tone_map.curve != ToneOperator::kOff;
  const Image mapped = is_mapped ? tone_map(image, view.tone_map) : Image();
  const Rows rows = rows_of(is_mapped ? mapped : image);
  WriteOptions options;
  options.color = view;
  const Encoding encoding = for_display("", rows, options, false);
  const int row_size = static_cast<int>(image.width) * 3;
  std::vector<uint8_t> bytes(size_t{image.height} * row_size);
  tbb::parallel_for(0u, image.height, [&](uint32_t y) {
    std::vector<float> row(row_size);
    encoding.fill_row(y, row.data());
    OIIO::convert_pixel_values(OIIO::TypeFloat, row.data(), OIIO::TypeUInt8, &bytes[size_t{y} * row_size],
                               row_size);
  });
  return bytes;
}

void write_layers(const fs::path& file, uint32_t width, uint32_t height, const WriteOptions& options) {
  OIIO::ImageSpec spec = exr_header(width, height, options);
  add_layers(spec, options);
  if (options.layers.size() == 1 && spec.nchannels <= 3) {
    for (int c = 0; c < spec.nchannels; ++c) spec.channelnames[c] = spec.nchannels == 1 ? 'Y' : "RGB"[c];
  }
  store(file, {"openexr", spec, [&](uint32_t y, float* values) {
                 for (uint32_t x = 0; x < width; ++x)
                   values = put_layers(options, size_t{y} * width + x, values);
               }});
}

}  // namespace lambent
