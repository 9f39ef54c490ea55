#include "base/library_folder.h"

#include <dlfcn.h>

namespace lambent {
namespace {

std::filesystem::path own_folder() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&own_folder), &library) == 0) return {};
  std::error_code failure;
  return std::filesystem::absolute(library.dli_fname, failure).parent_path();
}

// Found on loading, before the program can leave the folder that a relative name starts from.
const std::filesystem::path kFolder = own_folder();

}  // namespace

const std::filesystem::path& library_folder() { return kFolder; }

}  // namespace lambent
