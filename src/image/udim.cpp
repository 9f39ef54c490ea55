#include "image/udim.h"

#include <algorithm>
#include <charconv>

#include "base/files.h"
#include "base/text.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kToken = "<udim>";
constexpr size_t kDigits = 4;

}  // namespace

bool names_tiles(const fs::path& file) {
  return lower_case(file.filename().string()).find(kToken) != std::string::npos;
}

std::map<uint32_t, fs::path> find_tiles(const fs::path& pattern) {
  // As for any file, the name may have been typed on Windows.
  std::string text = pattern.string();
  std::ranges::replace(text, '\\', '/');
  const fs::path typed = text;
  const fs::path folder = find_file(".", typed.parent_path().string()).lexically_normal();
  const std::string name = typed.filename().string();
  const size_t place = lower_case(name).find(kToken);
  std::map<uint32_t, fs::path> tiles;
  if (place == std::string::npos) return tiles;

  std::error_code failure;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    std::string found = entry.path().filename().string();
    if (found.size() + kToken.size() != name.size() + kDigits) continue;
    uint32_t number = 0;
    std::from_chars(&found[place], &found[place + kDigits], number);
    found.replace(place, kDigits, name, place, kToken.size());
    if (number < kFirstTile || lower_case(found) != lower_case(name)) continue;
    if (found == name || !tiles.contains(number)) tiles[number] = entry.path();
  }
  return tiles;
}

std::vector<fs::path> files_of_image(const fs::path& file) {
  if (!names_tiles(file)) return {file};
  std::vector<fs::path> files;
  for (auto& [number, tile] : find_tiles(file)) files.push_back(std::move(tile));
  return files;
}

}  // namespace lambent
