#pragma once

#include <cstdint>
#include <optional>

#include "cli/verbs.h"
#include "scene/scene.h"

namespace lambent::cli {

struct FrameRange {
  uint32_t first, last;  // Both included.
};

// A:B or N; nothing for "all" or "". Throws UsageError.
std::optional<FrameRange> parse_frames(const std::string& text);

// "0:11, 14", for frames in order.
std::string ranges_of(const std::vector<uint32_t>& frames);

// From 0 to the last keyframe. Throws Error.
FrameRange all_frames(const Scene& scene);

// Whether its name has a run of two or more #.
bool takes_number(const std::filesystem::path& file);

// With the frame in place of each such run, padded with zeros to its length.
std::filesystem::path numbered(const std::filesystem::path& file, uint32_t frame);

// With `word` there.
std::filesystem::path with_word_for_number(const std::filesystem::path& file, const std::string& word);

// `numbered`, for all the outputs that are not movies.
Paths images_at(const Paths& outputs, uint32_t frame);

// room.####.png for room.png.
std::filesystem::path with_place_for_number(const std::filesystem::path& file);

}  // namespace lambent::cli
