// The passes, and the sets of passes that add up to the beauty, that users ask for by name.
#pragma once

#include <span>

#include "lpe/expression.h"

namespace lambent::lpe {

// A name means the same in every set that has it.
struct Pass {
  std::string name;
  std::string expression;
  Dialect dialect = Dialect::kOsl;
};

// The one pass or the members of the set with this name; empty if there is none. `lightgroups` has a member
// for each of `light_groups`, and an emitter must carry at most one of those labels.
std::vector<Pass> built_in_passes(std::string_view name, std::span<const std::string> light_groups = {});

std::vector<std::string> built_in_pass_names();
std::vector<std::string> built_in_set_names();

}  // namespace lambent::lpe
