#pragma once

#include <filesystem>

namespace lambent {

// Unpacks each chunk of the first part of a scanline EXR, and prints nothing. Throws Error if one is damaged.
void check_exr_chunks(const std::filesystem::path& file);

}  // namespace lambent
