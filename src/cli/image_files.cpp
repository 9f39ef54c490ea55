#include "cli/image_files.h"

#include <cstdlib>

#include "base/files.h"
#include "image/write.h"

namespace lambent::cli {

namespace fs = std::filesystem;

void check_image_name(const fs::path& file) {
  try {
    output_format(file);
  } catch (const Error& failure) {
    throw UsageError(failure.what());
  }
  check_writable(file);
}

void check_sheet_name(const fs::path& file) {
  if (const std::string extension = lower_extension(file);
      extension != ".png" && extension != ".jpg" && extension != ".jpeg") {
    throw UsageError(
        fmt::format("cannot write '{}': the name of a contact sheet ends in .png or .jpg", file.string()));
  }
  check_writable(file);
}

void check_not_read(const fs::path& output, const Paths& inputs) {
  std::error_code missing;
  for (const fs::path& input : inputs) {
    if (!equivalent(output, input, missing)) continue;
    throw Error("cannot write '{}': it is one of the images read; choose another name", output.string());
  }
}

fs::path ocio_config() {
  const char* variable = std::getenv("OCIO");
  return variable != nullptr ? variable : "";
}

}  // namespace lambent::cli
