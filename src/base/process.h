#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

namespace lambent {

// Starts a program in a process group of its own, so that Ctrl-C does not reach it. `descriptors` gives it,
// under each number, one of this process's. Returns 0, or the system's error code.
int spawn(pid_t& process, std::vector<std::string> arguments, const std::map<int, int>& descriptors);

}  // namespace lambent
