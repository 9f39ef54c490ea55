#include "cli/python.h"

#include <cstdlib>
#include <filesystem>

#include "base/diagnostics.h"

namespace lambent::cli {

namespace fs = std::filesystem;

// The build's own Python and package, unless the user names a Python that has the package.
std::vector<std::string> python_command(std::string_view module, std::string_view purpose) {
  const std::string start = fmt::format(
      "import sys; sys.path[:0] = filter(None, [sys.argv.pop(1)]); from {} import main; sys.exit(main())",
      module);
  if (const char* named = std::getenv("LAMBENT_PYTHON")) return {named, "-P", "-c", start, ""};
  const fs::path packages = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "python";
  if (!fs::exists(packages / "lambent")) {
    throw Error(
        "{} needs Lambent's Python package; run './run build', or set LAMBENT_PYTHON to a Python that has it",
        purpose);
  }
  return {LAMBENT_PYTHON_PROGRAM, "-P", "-c", start, packages};
}

}  // namespace lambent::cli
