#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lambent::cli {

// Runs `main` of a module of Lambent's Python package. `purpose` is for the Error if there is none.
std::vector<std::string> python_command(std::string_view module, std::string_view purpose);

}  // namespace lambent::cli
