#include "compile/grid.h"

#include <numeric>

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

kernel::Grid append_grid(std::vector<double> cells, uint32_t levels, kernel::FlatScene& flat) {
  const kernel::Grid grid{levels, static_cast<uint32_t>(flat.grid_splits.size()),
                          static_cast<uint32_t>(flat.grid_densities.size())};
  const double mean = std::accumulate(cells.begin(), cells.end(), 0.0) / static_cast<double>(cells.size());
  for (const double cell : cells)
    flat.grid_densities.push_back(mean > 0 ? static_cast<float>(cell / mean) : 1);
  append_splits(std::move(cells), levels, flat.grid_splits);
  return grid;
}

}  // namespace lambent::compiler
