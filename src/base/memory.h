#pragma once

#include <cstddef>
#include <vector>

namespace lambent {

// Asks for a large table to lie in huge pages; a refusal changes nothing but speed. Rays read all over such
// tables, and with small pages spend an eighth of their time on translating addresses.
void prefer_huge_pages(const void* start, size_t bytes);

// The same for memory that is not yet written, which then costs no copy and far fewer faults.
void expect_huge_pages(const void* start, size_t bytes);

// Maps memory that is about to be written in one call, in place of a fault for each page.
void provide_pages(const void* start, size_t bytes);

// Reserves rows that are about to be written.
template <class Table>
void reserve_large(Table& table, size_t count) {
  table.reserve(count);
  expect_huge_pages(table.data(), count * sizeof table[0]);
}

template <class Row>
void prefer_huge_pages(const std::vector<Row>& table) {
  prefer_huge_pages(table.data(), table.size() * sizeof(Row));
}

}  // namespace lambent
