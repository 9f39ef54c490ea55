#pragma once

#include "kernel/types/scene.h"

namespace lambent::compiler {

// Appends the tables of kernel/lights/grid.h for 2^levels by 2^(levels - 1) weights, row by row.
kernel::Grid append_grid(std::vector<double> cells, uint32_t levels, kernel::FlatScene& flat);

// The same in two steps, so that the tables can be kept.
struct GridTables {
  uint32_t levels;
  std::vector<Vec4f> splits;
  std::vector<float> densities;
};
GridTables make_grid(std::vector<double> cells, uint32_t levels);
kernel::Grid append_grid(const GridTables& tables, kernel::FlatScene& flat);

}  // namespace lambent::compiler
