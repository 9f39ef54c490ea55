#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"

namespace lambent {

// The number that all of `text` spells, whatever the locale.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T number{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// Whether `name` fits `pattern`, in which * stands for any text and ? for any one character.
bool matches_wildcard(std::string_view pattern, std::string_view name);

// "a, b or c".
std::string list_of_choices(const std::vector<std::string>& choices);

// The end of a message about a name that is not among `known`: the nearest one, or else the first few.
std::string hint_for_name(std::string_view typed, const std::vector<std::string>& known);

template <class Part>
std::vector<std::string> names_of(const std::vector<Part>& parts) {
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const Part& part : parts) names.push_back(part.name);
  return names;
}

// The indices of the parts called `name` or, if there are none, of the one that it numbers from 1.
template <class Part>
std::vector<uint32_t> parts_called(const std::vector<Part>& parts, std::string_view name) {
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (parts[i].name == name) found.push_back(i);
  }
  const uint32_t number = parse_number<uint32_t>(name).value_or(0);
  if (found.empty() && number >= 1 && number <= parts.size()) found.push_back(number - 1);
  return found;
}

// "light 'key'", or "light 3" for a part without a name.
inline std::string part_title(std::string_view noun, const std::string& name, size_t index) {
  return name.empty() ? fmt::format("{} {}", noun, index + 1) : fmt::format("{} '{}'", noun, name);
}

}  // namespace lambent
