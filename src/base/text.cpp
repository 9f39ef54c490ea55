#include "base/text.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace lambent {
namespace {

// Edits that turn `a` into `b`, where swapping two neighbours counts as one.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string did_you_mean(std::string_view typed, std::span<const std::string> candidates) {
  constexpr size_t kLongestName = 200;
  if (typed.size() > kLongestName) return "";
  const std::string wanted = lower_case(typed);
  const size_t most_edits = 1 + wanted.size() / 4;
  const std::string* best = nullptr;
  size_t best_edits = most_edits + 2;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > kLongestName) continue;
    const std::string lower = lower_case(candidate);
    size_t edits = edit_distance(wanted, lower);
    // A part of a name ("wall" for "LeftWall") ranks behind every misspelling.
    if (edits > most_edits) {
      if (wanted.size() < 3 || lower.find(wanted) == std::string::npos) continue;
      edits = most_edits + 1;
    }
    if (edits < best_edits) {
      best = &candidate;
      best_edits = edits;
    }
  }
  return best != nullptr ? "; did you mean '" + *best + "'?" : "";
}

}  // namespace lambent
