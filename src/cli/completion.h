#pragma once

#include <string>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace lambent::cli {

// A script for bash, zsh or fish that completes the program's verbs and options.
std::string completion_script(const CLI::App& program, const std::string& shell);

}  // namespace lambent::cli
