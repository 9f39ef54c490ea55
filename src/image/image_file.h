#pragma once

// What this layer's readers share. Nothing outside it includes this.

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>

#include "base/files.h"
#include "base/memory.h"
#include "image/color.h"
#include "image/exr_check.h"
#include "image/read.h"

namespace lambent {

// Which of a file's channels give red, green, blue and alpha; kAbsent where none does.
using ChannelMap = std::array<int, 4>;
inline constexpr int kAbsent = -1;

inline ChannelMap map_channels(const OIIO::ImageSpec& spec) {
  // The bare R, G and B; else Blender's combined layer; else the first layer that has them.
  std::vector<std::string> layers{""};
  for (const std::string_view suffix : {".Combined.R", ".R"}) {
    for (const std::string& name : spec.channelnames) {
      if (name.ends_with(suffix)) layers.push_back(name.substr(0, name.size() - 1));
    }
  }
  for (const std::string& layer : layers) {
    const ChannelMap map{spec.channelindex(layer + "R"), spec.channelindex(layer + "G"),
                         spec.channelindex(layer + "B"), spec.channelindex(layer + "A")};
    if (map[0] != kAbsent && map[1] != kAbsent) return map;
  }
  std::vector<int> colors;
  for (int channel = 0; channel < spec.nchannels; ++channel) {
    if (channel != spec.alpha_channel) colors.push_back(channel);
  }
  if (colors.empty()) return {0, 0, 0, 0};
  if (colors.size() < 3) return {colors[0], colors[0], colors[0], spec.alpha_channel};
  return {colors[0], colors[1], colors[2], spec.alpha_channel};
}

// An open file whose header is within the limits. Its errors leave the file's name to `reading`.
class ImageFile : public std::enable_shared_from_this<ImageFile> {
 public:
  // With `bytes`, the file is only their name.
  ImageFile(const std::filesystem::path& file, const std::string* bytes) {
    std::error_code failure;
    size_ = bytes != nullptr ? bytes->size() : std::filesystem::file_size(file, failure);
    if (size_ == 0) throw Error("the file is empty");
    if (failure) throw Error("{}", failure.message());
    // libjpeg has its fast decoder only for what is in its buffer, which for a file is 4 KB.
    if (bytes == nullptr && lower_extension(file).starts_with(".jp")) bytes = &(contents_ = read_file(file));
    if (bytes != nullptr) memory_.emplace(bytes->data(), bytes->size());
    OIIO::ImageSpec hints;
    hints.attribute("oiio:UnassociatedAlpha", 1);
    OIIO::Filesystem::IOProxy* proxy = memory_ ? &*memory_ : nullptr;
    // The argument serves to tell the format, and the hint to read it.
    if (proxy != nullptr)
      hints.attribute("oiio:ioproxy", OIIO::TypePointer, static_cast<const void*>(&proxy));
    input_ = open(file.string(), hints, proxy);
    if (!input_) throw Error("it is damaged, or not an image ({})", first_line(OIIO::geterror()));
    spec_ = input_->spec();
    if (spec_.deep || spec_.depth > 1) throw Error("deep and volume images are not supported; flatten it");
    // OpenImageIO gives one face as a cube map's display window.
    if (is_cube_map()) spec_.set_roi_full(spec_.roi());
    check_size(spec_.width, spec_.height);
    check_size(spec_.full_width, spec_.full_height);
    channels_ = map_channels(spec_);
  }

  size_t size() const { return size_; }  // In bytes.
  const OIIO::ImageSpec& spec() const { return spec_; }
  const ChannelMap& channels() const { return channels_; }
  std::string format() const { return input_->format_name(); }
  bool has_more_parts() { return input_->seek_subimage(1, 0); }
  bool is_cube_map() const { return spec_.get_string_attribute("textureformat") == "CubeFace Environment"; }
  OIIO::TypeDesc type() const { return spec_.channelformat(channels_[0]); }

  // The hint above makes the readers of all other formats leave colour as it is stored.
  bool is_premultiplied() const {
    if (channels_[3] == kAbsent) return false;
    return format() == "openexr" ||
           (format() == "tiff" && spec_.get_int_attribute("oiio:UnassociatedAlpha") == 0);
  }

  // Empty if the file has none.
  std::string interop_id() const {
    const std::string id = spec_.get_string_attribute("colorInteropID");
    return id == "unknown" ? "" : id;
  }

  // OpenColorIO has the spaces that the Color Interop Forum does not list under a prefix, which files may
  // lack.
  std::optional<std::string> known_interop_id() const {
    const std::string id = interop_id();
    if (id.empty()) return {};
    for (const std::string& name : {id, "ocio:" + id}) {
      try {
        find_color_space(name);
        return name;
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): there is another way.
      }
    }
    return {};
  }

  // The colour space by name; empty if chromaticities define it.
  std::string color_space() const {
    if (!type().is_floating_point()) return kSrgb;
    if (std::optional<std::string> id = known_interop_id()) return *id;
    return chromaticities() ? "" : kLinearRec709;
  }

  std::optional<Chromaticities> chromaticities() const {
    Chromaticities values{};
    if (!spec_.getattribute("chromaticities", {OIIO::TypeDesc::FLOAT, 8}, values.data())) return {};
    return values;
  }

  ColorTransform conversion(const std::string& space, const std::string& working_space) const {
    const auto own = chromaticities();
    return space.empty() && own ? color_conversion(*own, working_space)
                                : color_conversion(space, working_space);
  }

  // The display window, transparent black outside the data window. A pixel is values of type T: grey, grey
  // and alpha, or RGBA.
  template <class T, class Pixel>
  std::vector<Pixel> read(T opaque) {
    // Memory is touched as rows arrive, so a header that lies about the size costs little.
    const size_t width = spec_.full_width;
    std::vector<Pixel> pixels;
    reserve_large(pixels, width * spec_.full_height);
    read_lines<T, Pixel>(opaque, [&](size_t y) {
      pixels.resize((y + 1) * width);
      return &pixels[y * width];
    });
    pixels.resize(width * spec_.full_height);
    return pixels;
  }

  // Writes the data window's part of each row y to line_at(y), from the top.
  template <class T, class Pixel, class LineAt>
  void read_lines(T opaque, const LineAt& line_at) {
    static_assert(std::endian::native == std::endian::little, "red must land in the low bits");
    constexpr size_t kValues = sizeof(Pixel) / sizeof(T);
    const int64_t left = int64_t{spec_.x} - spec_.full_x;
    const int64_t top = int64_t{spec_.y} - spec_.full_y;
    const int first = *std::ranges::min_element(channels_, {}, [](int c) { return unsigned(c); });
    const int count = std::ranges::max(channels_) + 1 - first;

    // 256 rows hold whole chunks of every OpenEXR compression. A JPEG has none, and its band stays in the
    // cache.
    const int band_rows = spec_.tile_height > 0 ? spec_.tile_height : format() == "jpeg" ? 16 : 256;
    std::vector<T> band(size_t(std::min(band_rows, spec_.height)) * spec_.width * count + 1);
    // Most textures are so, and move a word at a time.
    const bool is_rgb8 = sizeof(T) == 1 && kValues == 4 && channels_ == ChannelMap{0, 1, 2, kAbsent};

    for (int row = 0; row < spec_.height; ++row) {
      if (row % band_rows == 0) {
        read_band(row, std::min(band_rows, spec_.height - row), first, count, OIIO::TypeDescFromC<T>::value(),
                  band.data());
      }
      const int64_t y = top + row;
      if (y < 0 || y >= spec_.full_height) continue;
      Pixel* line = line_at(y);
      const T* stored = &band[size_t(row % band_rows) * spec_.width * count];
      const int64_t end = std::min<int64_t>(left + spec_.width, spec_.full_width);
      int64_t x = std::max<int64_t>(left, 0);
      if constexpr (sizeof(Pixel) == sizeof(uint32_t)) {
        for (; is_rgb8 && x < end; ++x) {
          uint32_t word = 0;
          std::memcpy(&word, stored + (x - left) * 3, sizeof word);
          line[x] = std::bit_cast<Pixel>(word | 0xff000000u);
        }
      }
      for (; x < end; ++x) {
        std::array<T, kValues> values;
        for (size_t c = 0; c < kValues; ++c) {
          const bool is_alpha = c > 0 && c + 1 == kValues;
          const int channel = channels_[is_alpha ? 3 : c];
          values[c] = channel != kAbsent ? stored[(x - left) * count + channel - first]
                      : is_alpha         ? opaque
                                         : T(0);
        }
        line[x] = std::bit_cast<Pixel>(values);
      }
    }
  }

  // The same, with colour that is not multiplied by alpha.
  template <class T, class Pixel>
  std::vector<Pixel> read_straight(T opaque) {
    std::vector<Pixel> pixels = read<T, Pixel>(opaque);
    if (!is_premultiplied()) return pixels;
    for (Pixel& pixel : pixels) {
      auto values = std::bit_cast<std::array<T, sizeof(Pixel) / sizeof(T)>>(pixel);
      const float alpha = float(values.back()), whole = float(opaque);
      for (size_t c = 0; c + 1 < values.size() && alpha > 0 && alpha != whole; ++c) {
        const float straight = float(values[c]) * whole / alpha;
        values[c] = T(std::is_integral_v<T> ? std::min(std::round(straight), whole) : straight);
      }
      pixel = std::bit_cast<Pixel>(values);
    }
    return pixels;
  }

  // Gives `take` each row of the data window, with all its channels.
  void read_rows(const std::function<void(const float* values)>& take) {
    const int band_rows = std::min(spec_.tile_height > 0 ? spec_.tile_height : 32, spec_.height);
    const size_t row_size = size_t(spec_.width) * spec_.nchannels;
    std::vector<float> band(row_size * band_rows);
    for (int row = 0; row < spec_.height; ++row) {
      if (row % band_rows == 0) {
        read_band(row, std::min(band_rows, spec_.height - row), 0, spec_.nchannels, OIIO::TypeFloat,
                  band.data());
      }
      take(&band[row % band_rows * row_size]);
    }
  }

 private:
  static std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

  // OpenImageIO has two EXR readers, and a setting of the process chooses. The older prints to the terminal
  // when a file is damaged, so it gets only the luminance-chroma files, which the newer refuses, and only
  // once they are known to be sound.
  static std::unique_ptr<OIIO::ImageInput> open(const std::string& name, const OIIO::ImageSpec& hints,
                                                OIIO::Filesystem::IOProxy* proxy) {
    static std::shared_mutex setting;
    {
      const std::shared_lock lock(setting);
      if (auto input = OIIO::ImageInput::open(name, &hints, proxy)) return input;
      if (!OIIO::Strutil::icontains(OIIO::geterror(false), "subsampled")) return nullptr;
    }
    OIIO::geterror();
    if (proxy == nullptr) check_exr_chunks(name);
    const std::scoped_lock lock(setting);
    OIIO::attribute("openexr:core", 0);
    auto input = OIIO::ImageInput::open(name, &hints, proxy);
    OIIO::attribute("openexr:core", 1);
    return input;
  }

  static void check_size(int64_t width, int64_t height) {
    if (std::min(width, height) < 1) throw Error("it has no pixels");
    if (std::max(width, height) > kLongestImageSide || width * height > kMostImagePixels) {
      throw Error("{}x{} is past the limit of {} pixels a side and {} in all; scale it down", width, height,
                  kLongestImageSide, kMostImagePixels);
    }
  }

  void read_band(int row, int rows, int first, int count, OIIO::TypeDesc as_type, void* data) {
    const int y = spec_.y + row;
    const bool done =
        spec_.tile_height > 0
            ? input_->read_tiles(0, 0, spec_.x, spec_.x + spec_.width, y, y + rows, spec_.z, spec_.z + 1,
                                 first, first + count, as_type, data)
            : input_->read_scanlines(0, 0, y, y + rows, spec_.z, first, first + count, as_type, data);
    // A TIFF or JPEG that ends early is "done", with a message. libjpeg's other warnings are harmless.
    const std::string message = input_->geterror();
    if (!done ||
        (format() == "jpeg" ? OIIO::Strutil::icontains(message, "premature end") : !message.empty())) {
      throw Error("it is cut short or damaged{}",
                  message.empty() ? "" : fmt::format(" ({})", first_line(message)));
    }
  }

  std::string contents_;
  std::optional<OIIO::Filesystem::IOMemReader> memory_;
  std::unique_ptr<OIIO::ImageInput> input_;
  size_t size_;
  OIIO::ImageSpec spec_;
  ChannelMap channels_{};
};

template <class Step>
auto naming_in_errors(const std::filesystem::path& path, const Step& step) {
  try {
    return step();
  } catch (const std::bad_alloc&) {
    throw Error("cannot read '{}': not enough memory", path.string());
  } catch (const std::exception& failure) {
    throw Error("cannot read '{}': {}", path.string(), failure.what());
  }
}

template <class Use>
auto reading(const std::filesystem::path& path, const Use& use, const std::string* bytes = nullptr) {
  return naming_in_errors(path, [&] { return use(*std::make_shared<ImageFile>(path, bytes)); });
}

// An empty name stands for a file's chromaticities.
inline bool is_linear(const std::string& space) { return space.empty() || find_color_space(space).linear; }

inline std::string space_to_read(const ImageFile& file, const std::string& color_space) {
  return color_space == "auto" ? file.color_space() : find_color_space(color_space).id;
}

}  // namespace lambent
