#include "cli/interrupt.h"

#include <csignal>
#include <cstdint>
#include <ctime>

namespace lambent::cli {
namespace {

std::atomic<bool> stop_requested;
std::atomic<int> first_signal;
std::atomic<int64_t> first_milliseconds;

void on_signal(int number) {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  int64_t first = 0;
  if (first_milliseconds.compare_exchange_strong(first, now)) {
    first_signal = number;
    stop_requested = true;
    return;
  }
  // `timeout` and some job managers signal a process and then its group. That is one request.
  constexpr int64_t kEchoMilliseconds = 200;
  if (now - first < kEchoMilliseconds) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

const std::atomic<bool>& catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Ctrl-C also ends the `tee` that takes the messages.
  std::signal(SIGPIPE, SIG_IGN);
  // A limit on the size of files is then an error, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  return stop_requested;
}

int interrupting_signal() { return first_signal; }

}  // namespace lambent::cli
