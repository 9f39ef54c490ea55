#pragma once

// <UDIM> in a file's name stands for the numbers of its tiles. Tile 1001 + i + 10 j is the unit square at
// (u, v) = (i, j).

#include <filesystem>
#include <map>
#include <vector>

namespace lambent {

inline constexpr uint32_t kFirstTile = 1001, kTilesInRow = 10;

bool names_tiles(const std::filesystem::path& file);

// The tiles that there are, by number.
std::map<uint32_t, std::filesystem::path> find_tiles(const std::filesystem::path& pattern);

// The tiles of a name that has them, and otherwise the file itself.
std::vector<std::filesystem::path> files_of_image(const std::filesystem::path& file);

}  // namespace lambent
