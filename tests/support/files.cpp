#include "support/files.h"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace lambent::testing {

namespace fs = std::filesystem;

fs::path source_folder() { return LAMBENT_SOURCE_DIR; }

fs::path corpus_folder() { return source_folder().parent_path() / "shared" / "corpus"; }

ScratchFolder::ScratchFolder() {
  std::string name = (fs::temp_directory_path() / "lambent-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(const fs::path& name, std::string_view bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

}  // namespace lambent::testing
