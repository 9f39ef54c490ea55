#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

namespace lambent {

// Where in the user's input something stands. Either part may be unknown (empty, 0).
struct Location {
  std::string file;
  int line = 0;

  // "file:line: text", less the parts that are unknown.
  std::string prefix(const std::string& text) const {
    if (file.empty()) return text;
    return line > 0 ? fmt::format("{}:{}: {}", file, line, text) : fmt::format("{}: {}", file, text);
  }
};

// A failure that the user can mend. Its text names the file, the line, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}

  template <class... Args>
  Error(const Location& where, fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(where.prefix(fmt::format(text, std::forward<Args>(args)...))) {}
};

// What could not be honoured, for a front end to show. Each text is kept once, with the first place
// that raised it. Not thread safe.
class Warnings {
 public:
  template <class... Args>
  void add(const Location& where, fmt::format_string<Args...> text, Args&&... args) {
    const auto [message, is_new] = seen_.insert(fmt::format(text, std::forward<Args>(args)...));
    if (is_new) messages_.push_back(where.prefix(*message));
  }

  const std::vector<std::string>& messages() const { return messages_; }

 private:
  std::vector<std::string> messages_;
  std::unordered_set<std::string> seen_;
};

}  // namespace lambent
