#include "compile/row_pool.h"

#include <map>

namespace lambent::compiler {

std::optional<std::vector<size_t>> find_room(std::vector<Rows> taken, std::span<const size_t> sizes,
                                             size_t capacity) {
  std::vector<size_t> firsts;
  if (sizes.empty()) return firsts;
  std::ranges::sort(taken, {}, &Rows::first);
  std::multimap<size_t, size_t> gaps;  // The first row of each, by its size.
  size_t end = 0;
  for (const Rows& rows : taken) {
    if (rows.first > end) gaps.emplace(rows.first - end, end);
    end = std::max(end, rows.first + rows.count);
  }
  firsts.reserve(sizes.size());
  for (const size_t size : sizes) {
    const auto gap = gaps.lower_bound(size);
    if (gap == gaps.end()) {
      firsts.push_back(end);
      end += size;
      continue;
    }
    const auto [room, first] = *gap;
    gaps.erase(gap);
    firsts.push_back(first);
    if (room > size) gaps.emplace(room - size, first + size);
  }
  return end <= capacity ? std::optional(firsts) : std::nullopt;
}

}  // namespace lambent::compiler
