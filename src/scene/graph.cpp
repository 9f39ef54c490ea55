#include "scene/graph.h"

#include <utility>

namespace lambent {

GraphOrder leaves_first(const Graph& graph) {
  enum class State : uint8_t { kNew, kOpen, kDone };
  std::vector<State> states(graph.size(), State::kNew);
  std::vector<std::pair<uint32_t, uint32_t>> path;  // A node, and how many of its edges were followed.
  GraphOrder order;
  for (uint32_t root = 0; root < graph.size(); ++root) {
    if (states[root] == State::kNew) path.emplace_back(root, 0);
    while (!path.empty()) {
      auto& [node, followed] = path.back();
      states[node] = State::kOpen;
      if (followed == graph[node].size()) {
        states[node] = State::kDone;
        order.nodes.push_back(node);
        path.pop_back();
        continue;
      }
      const uint32_t next = graph[node][followed++];
      if (states[next] == State::kOpen) return {{}, next};
      if (states[next] == State::kNew) path.emplace_back(next, 0);
    }
  }
  return order;
}

}  // namespace lambent
