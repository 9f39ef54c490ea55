#include "compile/grid.h"

#include <numeric>

#include "base/memory.h"

namespace lambent::compiler {
namespace {

// From the finest level up.
void append_splits(std::vector<double> cells, uint32_t levels, std::vector<Vec4f>& splits) {
  const auto share = [](double part, double whole) {
    return whole > 0 ? static_cast<float>(part / whole) : 0.5f;
  };
  std::vector<std::vector<Vec4f>> by_level(levels);
  for (uint32_t level = levels; level-- > 0;) {
    const size_t columns = size_t{1} << level, rows = std::max<size_t>(columns / 2, 1);
    cells.resize(4 * columns * rows);  // The root has no lower half.
    std::vector<double> parents(columns * rows);
    for (size_t i = 0; i < parents.size(); ++i) {
      const double* upper = &cells[i / columns * 4 * columns + i % columns * 2];
      const double* lower = upper + 2 * columns;
      const double left = upper[0] + lower[0], right = upper[1] + lower[1];
      parents[i] = left + right;
      by_level[level].push_back({share(left, left + right), level == 0 ? 1 : share(upper[0], left),
                                 level == 0 ? 1 : share(upper[1], right), 0});
    }
    cells = std::move(parents);
  }
  for (const auto& level : by_level) splits.insert(splits.end(), level.begin(), level.end());
}

}  // namespace

GridTables make_grid(std::vector<double> cells, uint32_t levels) {
  GridTables tables{levels, {}, {}};
  const double mean = std::accumulate(cells.begin(), cells.end(), 0.0) / static_cast<double>(cells.size());
  tables.densities.reserve(cells.size());
  for (const double cell : cells) tables.densities.push_back(mean > 0 ? static_cast<float>(cell / mean) : 1);
  append_splits(std::move(cells), levels, tables.splits);
  return tables;
}

kernel::Grid append_grid(const GridTables& tables, kernel::FlatScene& flat) {
  const kernel::Grid grid{tables.levels, static_cast<uint32_t>(flat.grid_splits.size()),
                          static_cast<uint32_t>(flat.grid_densities.size())};
  const auto append = [](auto& table, const auto& rows) {
    if (table.empty()) reserve_large(table, rows.size());
    table.insert(table.end(), rows.begin(), rows.end());
  };
  append(flat.grid_splits, tables.splits);
  append(flat.grid_densities, tables.densities);
  return grid;
}

kernel::Grid append_grid(std::vector<double> cells, uint32_t levels, kernel::FlatScene& flat) {
  return append_grid(make_grid(std::move(cells), levels), flat);
}

}  // namespace lambent::compiler
