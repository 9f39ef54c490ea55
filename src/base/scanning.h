#pragma once

#include <string_view>

#include "base/diagnostics.h"

// What the readers of text files share.
namespace lambent {

inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

// Where from_chars must start, since it takes no plus sign.
inline const char* after_plus(std::string_view text) { return text.data() + (text.starts_with('+') ? 1 : 0); }

[[noreturn]] inline void refuse_word(const Location& where, std::string_view wanted, std::string_view found) {
  constexpr size_t kLongestExcerpt = 40;
  found = found.substr(0, kLongestExcerpt);
  throw Error(where, "expected {}, not {:?}{}", wanted, found,
              found.find(',') == std::string_view::npos
                  ? ""
                  : "; write decimals with a point, and put only spaces between numbers");
}

}  // namespace lambent
