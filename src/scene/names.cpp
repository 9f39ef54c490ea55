#include "scene/names.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"

namespace lambent {

bool matches_wildcard(std::string_view pattern, std::string_view name) {
  const auto after_character = [&](size_t at) {
    do ++at;
    while (at < name.size() && (name[at] & 0xc0) == 0x80);  // UTF-8 continuation bytes.
    return at;
  };
  // Only the last star is ever tried again, so the time is at most the product of the lengths.
  size_t p = 0, n = 0, after_star = 0, star_end = 0;
  while (n < name.size()) {
    const bool more = p < pattern.size();
    if (more && pattern[p] == '*') {
      after_star = ++p;
      star_end = n;
    } else if (more && (pattern[p] == '?' || pattern[p] == name[n])) {
      n = pattern[p++] == '?' ? after_character(n) : n + 1;
    } else if (after_star > 0) {
      p = after_star;
      n = star_end = after_character(star_end);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

std::string list_of_choices(const std::vector<std::string>& choices) {
  if (choices.size() < 2) return choices.empty() ? "" : choices.front();
  return fmt::format("{} or {}", fmt::join(choices.begin(), choices.end() - 1, ", "), choices.back());
}

std::string hint_for_name(std::string_view typed, const std::vector<std::string>& known) {
  constexpr size_t kMostListed = 30;
  if (std::string nearest = did_you_mean(typed, known); !nearest.empty()) return nearest;
  std::vector<std::string> listed;
  for (const std::string& name : known) {
    if (name.empty() || std::ranges::find(listed, name) != listed.end()) continue;
    listed.push_back(listed.size() < kMostListed ? name : "others");
    if (listed.size() > kMostListed) break;
  }
  return listed.empty() ? "" : "; use " + list_of_choices(listed);
}

}  // namespace lambent
