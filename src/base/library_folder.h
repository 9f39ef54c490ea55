#pragma once

#include <filesystem>

namespace lambent {

// Where Lambent's shared libraries, its readers' modules and the GPU's kernels are.
[[gnu::visibility("default")]] const std::filesystem::path& library_folder();

}  // namespace lambent
