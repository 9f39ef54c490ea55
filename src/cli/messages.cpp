#include "cli/messages.h"

#include <cmath>
#include <iostream>

#include "cli/printable.h"

namespace lambent::cli {

void say_line(std::string_view line) noexcept { std::cerr << printable(line) << '\n'; }

void report(const std::exception& failure) noexcept {
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&failure) != nullptr;
  std::cerr << "error: "
            << (no_memory ? "out of memory; try a lower resolution or a smaller scene"
                          : printable(failure.what()))
            << '\n';
}

void ShownWarnings::show() noexcept {
  for (; shown_ < messages().size(); ++shown_)
    std::cerr << "warning: " << printable(messages()[shown_]) << '\n';
}

std::string duration_text(double seconds) {
  if (seconds < 59.95) return fmt::format("{:.1f} s", seconds);
  const long long whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace lambent::cli
