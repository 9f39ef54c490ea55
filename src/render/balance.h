#pragma once

#include <span>

#include "image/image.h"
#include "image/layer.h"

namespace lambent {

// A light pass, and the same after a filter that does not keep sums.
struct FilteredPass {
  const Layer* before;
  Layer* after;
};

// Rescales the filtered passes so that each set, a list of indices into `passes`, adds up to `beauty` in
// every pixel. Before the filter, all the sets must have had one sum. No value becomes negative, and a
// channel that was black in the whole frame stays so.
void balance_sets(const Image& beauty, std::span<const FilteredPass> passes,
                  std::vector<std::vector<size_t>> sets);

}  // namespace lambent
