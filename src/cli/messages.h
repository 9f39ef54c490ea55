#pragma once

#include <exception>
#include <string_view>

#include "base/diagnostics.h"

// Messages go to standard error. One that cannot be written is dropped, so that it costs no render.
namespace lambent::cli {

void say_line(std::string_view line) noexcept;

template <class... Args>
void say(fmt::format_string<Args...> text, Args&&... args) {
  say_line(fmt::format(text, std::forward<Args>(args)...));
}

void report(const std::exception& failure) noexcept;

// Warnings that are shown once each: when asked, and at the latest before an error that ends the scope.
class ShownWarnings : public Warnings {
 public:
  ShownWarnings() = default;
  ~ShownWarnings() { show(); }
  ShownWarnings(const ShownWarnings&) = delete;
  ShownWarnings& operator=(const ShownWarnings&) = delete;

  void show() noexcept;

 private:
  size_t shown_ = 0;
};

// "4.2 s", "3 min 05 s", "2 h 10 min".
std::string duration_text(double seconds);

}  // namespace lambent::cli
