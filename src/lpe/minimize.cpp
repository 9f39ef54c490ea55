#include "lpe/determinize.h"
#include "lpe/numbering.h"

namespace lambent::lpe {
namespace {

// States in blocks, each a range of one array, with the marked states at the front of their block.
class Partition {
 public:
  explicit Partition(size_t states) : block_of_(states), blocks_{{0, 0, states}} {
    for (size_t state = 0; state < states; ++state) order_.push_back(state);
    place_ = order_;
  }

  size_t size() const { return blocks_.size(); }
  size_t block_of(size_t state) const { return block_of_[state]; }
  std::span<const size_t> members(size_t block) const {
    return std::span(order_).subspan(blocks_[block].begin, blocks_[block].end - blocks_[block].begin);
  }

  // At most once for a state between splits.
  void mark(size_t state) {
    Block& block = blocks_[block_of_[state]];
    if (block.unmarked == block.begin) touched_.push_back(block_of_[state]);
    const size_t displaced = order_[block.unmarked++];
    std::swap(order_[place_[state]], order_[place_[displaced]]);
    std::swap(place_[state], place_[displaced]);
  }

  // The smaller half of each divided block becomes a new one, which bounds the work by n log n.
  void split() {
    for (const size_t index : touched_) {
      const auto [begin, middle, end] = blocks_[index];
      blocks_[index].unmarked = begin;
      if (middle == end) continue;
      Block kept{begin, begin, middle}, added{middle, middle, end};
      if (middle - begin < end - middle) std::swap(kept, added);
      blocks_[index] = kept;
      for (size_t i = added.begin; i < added.end; ++i) block_of_[order_[i]] = blocks_.size();
      blocks_.push_back(added);
    }
    touched_.clear();
  }

 private:
  struct Block {
    size_t begin, unmarked, end;
  };
  std::vector<size_t> order_, place_, block_of_, touched_;
  std::vector<Block> blocks_;
};

Partition equivalent_states(const Automaton& automaton) {
  Partition partition(automaton.states);
  for (size_t c = 0; c < automaton.terminal_classes; ++c) {
    for (size_t state = 0; state < automaton.states; ++state) {
      if (automaton.accepting(state, c) != 0) partition.mark(state);
    }
    partition.split();
  }
  const size_t classes = automaton.scatter_classes;
  std::vector<std::vector<State>> sources(automaton.next.size());
  for (size_t state = 0; state < automaton.states; ++state) {
    for (size_t c = 0; c < classes; ++c) {
      sources[automaton.after(state, c) * classes + c].push_back(static_cast<State>(state));
    }
  }
  // Splitting by all other blocks implies splitting by the first.
  for (size_t block = 1; block < partition.size(); ++block) {
    const std::vector<size_t> targets(partition.members(block).begin(), partition.members(block).end());
    for (size_t c = 0; c < classes; ++c) {
      for (const size_t target : targets) {
        for (const State source : sources[target * classes + c]) partition.mark(source);
      }
      partition.split();
    }
  }
  return partition;
}

}  // namespace

Automaton minimized(const Automaton& automaton) {
  const Partition partition = equivalent_states(automaton);
  Numbering<size_t> blocks;
  const auto renumber = [&](size_t state) {
    return static_cast<State>(blocks.number(partition.block_of(state)));
  };
  renumber(kDead);
  Automaton result = automaton;
  result.start = renumber(automaton.start);
  result.next.clear();
  result.accepts.clear();
  for (size_t i = 0; i < blocks.size(); ++i) {
    const size_t state = partition.members(blocks[i])[0];
    for (size_t c = 0; c < result.scatter_classes; ++c)
      result.next.push_back(renumber(automaton.after(state, c)));
    for (size_t c = 0; c < result.terminal_classes; ++c)
      result.accepts.push_back(automaton.accepting(state, c));
  }
  result.states = blocks.size();
  return result;
}

}  // namespace lambent::lpe
