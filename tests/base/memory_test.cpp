#include "base/memory.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>

namespace lambent {
namespace {

TEST(Memory, ALargeTableKeepsItsRowsAsItGrows) {
  constexpr size_t kFirst = 700'001, kSecond = 3'000'003;
  std::vector<uint32_t> table;
  grow_large(table, kFirst, 1);
  grow_large(table, kSecond, 2);
  grow_large(table, kFirst, 3);
  ASSERT_EQ(table.size(), kSecond);
  EXPECT_EQ(std::ranges::count(table, 1), kFirst);
  EXPECT_EQ(std::ranges::count(table, 2), kSecond - kFirst);
}

}  // namespace
}  // namespace lambent
