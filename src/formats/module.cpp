#include "formats/module.h"

#include <dlfcn.h>

#include <filesystem>

#include "base/library_folder.h"

namespace lambent {

void* find_in_module(const char* name, const char* symbol, const Location& where) {
  const std::filesystem::path module = library_folder() / fmt::format("liblambent_{}.so", name);
  void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (address == nullptr)
    throw Error(where, "cannot load the reader of this format ({}); run './run build'", dlerror());
  return address;
}

}  // namespace lambent
