#include "cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "cli/messages.h"

namespace lambent::cli {
namespace {

constexpr const char* kEraseRest = "\033[K";
constexpr double kBarSeconds = 0.1;
constexpr double kLogSeconds = 10;

int terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress()
    : on_terminal_(isatty(STDERR_FILENO) != 0), next_update_(on_terminal_ ? 0 : kLogSeconds) {}

Progress::~Progress() { erase(); }

void Progress::erase() const {
  if (on_terminal_) std::cerr << '\r' << kEraseRest;
}

void Progress::update(double fraction) {
  if (!first_fraction_) {
    first_fraction_ = fraction;
    stopwatch_ = {};  // Setting up a large film says nothing of the pace.
  }
  const double elapsed = stopwatch_.seconds();
  if (elapsed < next_update_ || !(fraction > *first_fraction_)) return;
  fraction = std::min(fraction, 1.0);
  const std::string text =
      fmt::format("{:3}%, {} left", static_cast<int>(100 * fraction),
                  duration_text(elapsed * (1 - fraction) / (fraction - *first_fraction_)));
  if (!on_terminal_) {
    // Ever more seldom, so that a day's render logs under a hundred lines.
    next_update_ = elapsed + std::max(kLogSeconds, elapsed / 8);
    say_line(text);
    return;
  }
  next_update_ = elapsed + kBarSeconds;
  constexpr int kTextColumns = 28;
  const int width = std::clamp(terminal_columns() - kTextColumns, 0, 50);
  const std::string done(static_cast<size_t>(fraction * width), '=');
  std::cerr << fmt::format("\r[{:{}}] {}{}", done, width, text, kEraseRest);
}

}  // namespace lambent::cli
