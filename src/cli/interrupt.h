#pragma once

#include <atomic>

namespace lambent::cli {

// From now on the first SIGINT or SIGTERM only sets the flag, and a second one ends the process.
const std::atomic<bool>& catch_interrupts();

// The first one's number, or 0.
int interrupting_signal();

}  // namespace lambent::cli
