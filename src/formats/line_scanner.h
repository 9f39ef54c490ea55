#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostics.h"
#include "base/scanning.h"

namespace lambent {

// Reads text that has one statement a line, word by word, without copying it. Lines end in LF, CRLF or
// CR, and go on after a final backslash. A word that starts with '#' starts a comment.
class LineScanner {
 public:
  // `text` must outlive the scanner. Its closing NUL ends every loop, so none needs a bounds check.
  LineScanner(const std::string& text, std::string file)
      : at_(without_byte_order_mark(text).data()),
        end_(text.c_str() + text.size()),
        where_{std::move(file), 1} {}
  LineScanner(std::string&& text, std::string file) = delete;

  const Location& where() const { return where_; }
  std::string_view unread() const { return {at_, end_}; }

  // Moves to the next word, on this line or a later one. False at the end of the text.
  bool find_statement() {
    while (!has_word()) {
      if (at_ == end_) return false;
      finish_line();
    }
    return true;
  }

  // Moves to the start of the next line.
  void finish_line() {
    while (!ends_line(*at_)) ++at_;
    if (at_ == end_) return;
    if (*at_ == '\0') throw Error(where_, "this is binary data or UTF-16, not plain text; save it as UTF-8");
    at_ += at_[0] == '\r' && at_[1] == '\n' ? 2 : 1;
    ++where_.line;
  }

  bool has_word() {
    for (;;) {
      while (is_blank(*at_)) ++at_;
      if (!continues()) return !ends_line(*at_) && *at_ != '#';
      finish_line();
    }
  }

  // Empty at the end of the line.
  std::string_view word() {
    if (!has_word()) return {};
    const char* start = at_;
    while (!ends_word()) ++at_;
    return {start, at_};
  }

  std::string_view peek_word() {
    has_word();
    const char* start = at_;
    const std::string_view found = word();
    at_ = start;
    return found;
  }

  // The rest of the line as a name, less any quotes around it. It may hold blanks, and '#' as in
  // "Material #25"; only a '#' that stands alone starts a comment.
  std::string name() {
    has_word();
    const char* start = at_;
    const char* stop = at_;
    for (; !ends_line(*at_); ++at_) {
      if (*at_ == '#' && (at_ == start || is_blank(at_[-1])) && (is_blank(at_[1]) || ends_line(at_[1])))
        break;
      if (!is_blank(*at_)) stop = at_ + 1;
    }
    const bool quoted = stop - start >= 2 && *start == '"' && std::find(start + 1, stop, '"') == stop - 1;
    return quoted ? std::string(start + 1, stop - 1) : std::string(start, stop);
  }

  // The next word, if all of it is a number. That includes "nan" and "inf".
  template <class T>
  std::optional<T> try_number() {
    if (!has_word()) return std::nullopt;
    const char* start = at_;
    const std::optional<T> value = digits<T>();
    if (value && ends_word()) return value;
    at_ = start;
    return std::nullopt;
  }

  template <class T>
  T number() {
    if (const std::optional<T> value = try_number<T>()) return *value;
    fail_expecting("a number");
  }

  [[gnu::flatten]] float finite_number() {
    const auto value = number<float>();
    if (!std::isfinite(value)) throw Error(where_, "a number is {}; it must be finite", value);
    return value;
  }

  // For words with parts, such as "1/2/3": these read at the cursor, and skip no blanks.
  template <class T>
  std::optional<T> digits() {
    T value{};
    const auto [stop, failure] = fast_float::from_chars(after_plus(unread()), end_, value);
    // Out of range, a float becomes zero or infinite, as in any arithmetic.
    const bool rounded = std::is_floating_point_v<T> && failure == std::errc::result_out_of_range;
    if (failure != std::errc() && !rounded) return std::nullopt;
    at_ = stop;
    return value;
  }
  bool take(char wanted) {
    if (*at_ != wanted) return false;
    ++at_;
    return true;
  }
  bool ends_word() const { return is_blank(*at_) || ends_line(*at_) || continues(); }

  [[noreturn]] void fail_expecting(std::string_view wanted) {
    const std::string_view found = word();
    if (found.empty()) throw Error(where_, "the line ends where {} should be", wanted);
    refuse_word(where_, wanted, found);
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool ends_line(char c) { return c == '\n' || c == '\r' || c == '\0'; }

  bool continues() const {
    if (*at_ != '\\') return false;
    const char* after = at_ + 1;
    while (is_blank(*after)) ++after;
    return *after == '\n' || *after == '\r';
  }

  const char* at_;
  const char* end_;
  Location where_;
};

}  // namespace lambent
