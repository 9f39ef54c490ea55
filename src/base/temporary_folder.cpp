#include "base/temporary_folder.h"

#include <cerrno>
#include <cstdlib>

#include "base/diagnostics.h"

namespace lambent {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::canonical(fs::temp_directory_path()) / "lambent-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw Error("cannot make the folder '{}': {}", name, std::generic_category().message(errno));
  path = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

}  // namespace lambent
