#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace lambent {

// For each node, the nodes that it is made from.
using Graph = std::vector<std::vector<uint32_t>>;

struct GraphOrder {
  std::vector<uint32_t> nodes;       // Each comes after all that it is made from.
  std::optional<uint32_t> on_cycle;  // If set, there is no such order, and this node is one reason.
};

// Needs no recursion, so the graph may be of any depth.
GraphOrder leaves_first(const Graph& graph);

}  // namespace lambent
