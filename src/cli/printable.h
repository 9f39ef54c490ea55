#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace lambent::cli {

// Names come from strangers' files, and a terminal obeys control characters. This spells them, and bytes that
// are not UTF-8, as \x1b. Line ends and tabs stay.
std::string printable(std::string_view text);

// To standard output.
template <class... Args>
void print_safely(fmt::format_string<Args...> text, Args&&... args) {
  fmt::print("{}", printable(fmt::format(text, std::forward<Args>(args)...)));
}

}  // namespace lambent::cli
