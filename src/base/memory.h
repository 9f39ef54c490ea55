#pragma once

#include <cstddef>
#include <vector>

namespace lambent {

// Asks for a large table to lie in huge pages; a refusal changes nothing but speed. Rays read all over such
// tables, and with small pages spend an eighth of their time on translating addresses.
void prefer_huge_pages(const void* start, size_t bytes);

// The same for memory that is not yet written, which then costs no copy and far fewer faults.
void expect_huge_pages(const void* start, size_t bytes);

// Maps memory that is about to be written, on all threads and in whichever pages are the quicker to come by.
// That takes the system longer than filling them takes us.
void provide_pages(const void* start, size_t bytes);

// Reserves rows that may be written.
template <class Table>
void reserve_large(Table& table, size_t count) {
  table.reserve(count);
  expect_huge_pages(table.data(), count * sizeof table[0]);
}

// Grows a table to at least `count` rows.
template <class Table>
void grow_large(Table& table, size_t count, const typename Table::value_type& fill = {}) {
  if (count <= table.size()) return;
  table.reserve(count);
  provide_pages(table.data() + table.size(), (count - table.size()) * sizeof fill);
  table.resize(count, fill);
}

template <class Row>
void prefer_huge_pages(const std::vector<Row>& table) {
  prefer_huge_pages(table.data(), table.size() * sizeof(Row));
}

}  // namespace lambent
