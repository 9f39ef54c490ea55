#include "cli/frames.h"

#include "image/movie.h"
#include "scene/names.h"
#include "scene/still.h"

namespace lambent::cli {

namespace fs = std::filesystem;

namespace {

template <class Fill>
fs::path filled(const fs::path& file, const Fill& fill) {
  std::string name = file.filename().string();
  for (size_t start = name.find("##"); start != std::string::npos; start = name.find("##")) {
    const size_t width = std::min(name.find_first_not_of('#', start), name.size()) - start;
    name.replace(start, width, fill(width));
  }
  return fs::path(file).replace_filename(name);
}

}  // namespace

std::optional<FrameRange> parse_frames(const std::string& text) {
  if (text.empty() || text == "all") return {};
  const size_t colon = text.find(':');
  const auto first = parse_number<uint32_t>(text.substr(0, colon));
  const auto last = colon == std::string::npos ? first : parse_number<uint32_t>(text.substr(colon + 1));
  if (!first || !last || *first > *last || *last > kLastFrame) {
    throw UsageError(
        fmt::format("--frames takes A:B, such as 0:47, or N, or all, with 0 <= A <= B <= {}; not '{}'",
                    kLastFrame, text));
  }
  return FrameRange{*first, *last};
}

std::string ranges_of(const std::vector<uint32_t>& frames) {
  std::string text;
  for (size_t first = 0, last = 0; first < frames.size(); first = ++last) {
    while (last + 1 < frames.size() && frames[last + 1] == frames[last] + 1) ++last;
    text += fmt::format("{}{}", first > 0 ? ", " : "", frames[first]);
    if (last > first) text += fmt::format(":{}", frames[last]);
  }
  return text;
}

FrameRange all_frames(const Scene& scene) {
  const double last = std::round(end_of_animation(scene) * scene.settings.animation.fps);
  if (last > kLastFrame)
    throw Error("the animation ends at frame {}, past the limit of {}; give --frames A:B", last, kLastFrame);
  return {0, static_cast<uint32_t>(last)};
}

bool takes_number(const fs::path& file) { return file.filename().string().find("##") != std::string::npos; }

fs::path numbered(const fs::path& file, uint32_t frame) {
  return filled(file, [&](size_t width) { return fmt::format("{:0{}}", frame, width); });
}

fs::path with_word_for_number(const fs::path& file, const std::string& word) {
  return filled(file, [&](size_t /*width*/) { return word; });
}

Paths images_at(const Paths& outputs, uint32_t frame) {
  Paths images;
  for (const fs::path& file : outputs) {
    if (!is_movie(file)) images.push_back(numbered(file, frame));
  }
  return images;
}

fs::path with_place_for_number(const fs::path& file) {
  return takes_number(file) ? file : fs::path(file).replace_extension(".####" + file.extension().string());
}

}  // namespace lambent::cli
