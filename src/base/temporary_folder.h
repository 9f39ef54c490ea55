#pragma once

#include <filesystem>

namespace lambent {

// Only this user can enter it, and it goes with all that it holds. Throws Error.
struct TemporaryFolder {
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::filesystem::path path;
};

}  // namespace lambent
