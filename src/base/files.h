#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/diagnostics.h"

namespace lambent {

// All the bytes of a regular file. Throws Error with the system's reason, at `cited_at`.
std::string read_file(const std::filesystem::path& file, const Location& cited_at = {});

// The file that a scene in `folder` means by `name`, which may have been typed on Windows or macOS:
// with backslashes or in another letter case. If there is none, the path as written.
std::filesystem::path find_file(const std::filesystem::path& folder, const std::string& name);

// ".obj" for "Chair.OBJ".
std::string lower_extension(const std::filesystem::path& file);

// Throws Error unless `write_atomically` could make `file`. Leaves nothing behind.
void check_writable(const std::filesystem::path& file);

// Has `write` make a temporary file beside `file` (same extension), then renames it, so that `file`
// appears whole or not at all.
void write_atomically(const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path& temporary)>& write);

// The same, for bytes that are already in memory.
void write_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace lambent
