#pragma once

// The large tables pass from one compilation to the next without a copy. What stays keeps its rows, and what
// is new takes rows that the earlier scene does not use, so that this can still be rendered if the update
// fails.

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/memory.h"

namespace lambent::compiler {

struct Rows {
  size_t first, count;
};

// Where runs of rows of these `sizes` may start, clear of `taken` and below `capacity`; nothing if they do
// not fit.
std::optional<std::vector<size_t>> find_room(std::vector<Rows> taken, std::span<const size_t> sizes,
                                             size_t capacity);

// A table with room for `count` rows and for later ones, which cost no memory until they are written.
template <class Row>
std::vector<Row> roomy_table(size_t count) {
  constexpr size_t kLeastSpare = (size_t{16} << 20) / sizeof(Row), kMostSpare = 32 * kLeastSpare;
  std::vector<Row> table;
  table.reserve(count + std::min(count + kLeastSpare, kMostSpare));
  expect_huge_pages(table.data(), count * sizeof(Row));
  return table;
}

// Whether a table that is to hold `count` rows has grown so far past that as to be worth laying out afresh.
template <class Row>
bool is_wasteful(const std::vector<Row>& table, size_t count) {
  return table.size() > 4 * count + (size_t{32} << 20) / sizeof(Row);
}

inline constexpr size_t kUnplaced = ~size_t{0};

// Gives `table` the runs that lie in `earlier`, which may be null, by taking that over or by copying them.
// The runs that are kUnplaced get rows clear of `taken`, which write_run may then fill in any order.
template <class Row>
void place_runs(std::span<Rows* const> runs, std::vector<Row>& table, std::vector<Row>* earlier,
                const std::vector<Rows>& taken) {
  std::vector<size_t> sizes;
  size_t total = 0;
  for (const Rows* run : runs) {
    if (run->first == kUnplaced) sizes.push_back(run->count);
    total += run->count;
  }
  const bool may_stay = earlier != nullptr && !is_wasteful(*earlier, total);
  auto room = may_stay ? find_room(taken, sizes, earlier->capacity()) : std::nullopt;
  if (room) {
    table.swap(*earlier);
  } else {
    table = roomy_table<Row>(total);
    for (Rows* run : runs) {
      if (run->first == kUnplaced) continue;
      const std::span<const Row> rows =
          std::span(*earlier).subspan(std::exchange(run->first, table.size()), run->count);
      table.insert(table.end(), rows.begin(), rows.end());
    }
    room = find_room({{0, table.size()}}, sizes, table.capacity());
  }
  size_t next = 0;
  for (Rows* run : runs) {
    if (room && run->first == kUnplaced) run->first = (*room)[next++];
  }
}

template <class Row>
void write_run(std::vector<Row>& table, size_t first, std::span<const Row> rows) {
  if (first == table.size()) {
    provide_pages(table.data() + first, rows.size_bytes());
    table.insert(table.end(), rows.begin(), rows.end());
    return;
  }
  grow_large(table, first + rows.size());
  std::ranges::copy(rows, table.data() + first);
}

}  // namespace lambent::compiler
