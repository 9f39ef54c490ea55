#pragma once

#include <map>

#include "table_file.h"
#include "transport/launcher.h"

namespace lambent::tools {

// The NAME=VALUE arguments.
using Options = std::map<std::string, std::string>;
using MakeLauncher = std::unique_ptr<transport::Launcher> (*)(const Pack& pack, const Options& options);

// A runner's `main`.
int run(int count, char** arguments, MakeLauncher make_launcher);

}  // namespace lambent::tools
