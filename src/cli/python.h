#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lambent::cli {

// Runs `main` of a module of Lambent's Python package. `purpose` is for the Error if there is none.
std::vector<std::string> python_command(std::string_view module, std::string_view purpose);

// For the files that pass between the program and Python.
struct TemporaryFolder {
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::filesystem::path path;
};

}  // namespace lambent::cli
