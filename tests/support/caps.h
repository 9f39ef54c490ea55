#pragma once

#include <sys/resource.h>

// What bad input may cost before it is refused.
namespace lambent::testing {

inline constexpr int kMostProcessorSeconds = 10;

// Past the cap, memory is refused. The process 0 is this one.
inline void cap_memory([[maybe_unused]] pid_t process) {
#ifndef __SANITIZE_ADDRESS__  // It maps terabytes for itself.
  constexpr rlimit kBytes{rlim_t{2} << 30, rlim_t{2} << 30};
  prlimit(process, RLIMIT_DATA, &kBytes, nullptr);
#endif
}

}  // namespace lambent::testing
