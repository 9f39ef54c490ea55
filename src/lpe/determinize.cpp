// Thompson's construction, then the subset construction. The operands of complements and intersections run
// side by side, and their verdicts are combined where a path ends.
#include "lpe/determinize.h"

#include <algorithm>

#include "base/diagnostics.h"
#include "lpe/numbering.h"

namespace lambent::lpe {
namespace {

using Kind = Node::Kind;

// Counted in visits to a position rather than in time, so that every machine refuses the same expressions.
constexpr size_t kMostWork = 20'000'000;
constexpr size_t kWorkPerEntry = 24;  // of making a position or a table entry

class Determinizer {
 public:
  explicit Determinizer(const Expression& expression) : expression_(expression) {
    add_operands(*expression.paths);
    visited_.resize(positions_.size());
  }

  Automata run(std::span<const Event> alphabet) {
    Automata result;
    Numbering<Verdicts> scatter;
    Numbering<std::pair<Verdicts, Verdicts>> terminal;  // after a bounce, and seen directly
    for (const Event& event : alphabet) {
      result.class_of.push_back(is_terminal(event.type)
                                    ? terminal.number({verdicts(event, false), verdicts(event, true)})
                                    : scatter.number(verdicts(event, false)));
    }
    Automaton& automaton = result.automata.emplace_back();
    automaton.start = 1;
    automaton.scatter_classes = scatter.size();
    automaton.terminal_classes = terminal.size();
    automaton.next.assign(scatter.size(), kDead);
    automaton.accepts.assign(terminal.size(), 0);

    // No step yields the two marks, which keep the dead state and the start apart from all others.
    Numbering<Subset> subsets;
    subsets.number({kNone});
    subsets.number({kNone, kNone});
    const Subset start = step(closure(entries_), verdicts(Event{}, false));
    for (size_t state = 1; state < subsets.size(); ++state) {
      const Subset& from = state == 1 ? start : subsets[state];
      for (size_t c = 0; c < scatter.size(); ++c) {
        const uint32_t to = scatter[c].empty() ? kDead : subsets.number(step(from, scatter[c]));
        if (to >= kMostStates) refuse();
        automaton.next.push_back(static_cast<State>(to));
      }
      for (size_t c = 0; c < terminal.size(); ++c) {
        const Verdicts& last = state == 1 ? terminal[c].second : terminal[c].first;
        size_t operand = 0;
        const bool taken = !last.empty() && holds(*expression_.paths, step(from, last), operand);
        automaton.accepts.push_back(taken ? 1 : 0);
      }
    }
    automaton.states = subsets.size();
    return result;
  }

 private:
  static constexpr int kNone = -1;
  // Passes an event by `test` to `next`; without a test, forks to `next` and `other`; without both, ends.
  struct Position {
    int test = kNone, next = kNone, other = kNone;
  };
  using Subset = std::vector<int>;
  using Verdicts = std::vector<bool>;  // of every test on one event; empty if no path may hold it

  [[noreturn]] void refuse() const {
    throw Error(
        "the light path expression \"{}\" needs too large an automaton. Lower its counts, above all "
        "those far from the camera that follow a '*' or '+', or split it into several passes",
        expression_.text);
  }

  void spend(size_t work) {
    work_ += work;
    if (work_ > kMostWork) refuse();
  }

  int add(Position position) {
    positions_.push_back(position);
    return static_cast<int>(positions_.size()) - 1;
  }

  void add_operands(const Node& node) {
    if (node.whole) {
      for (const Tree& part : node.parts) add_operands(*part);
      return;
    }
    exits_.push_back(add({}));
    entries_.push_back(build(node, exits_.back()));
  }

  // The position from which `node` leads to `next`.
  int build(const Node& node, int next) {
    spend(kWorkPerEntry);
    if (node.kind == Kind::kEvent) return add({static_cast<int>(tests_.number(&node.test)), next});
    int entry = next;
    if (node.kind == Kind::kSequence) {
      for (size_t i = node.parts.size(); i-- > 0;) entry = build(*node.parts[i], entry);
    } else if (node.kind == Kind::kChoice) {
      entry = kNone;
      for (const Tree& part : node.parts) entry = add({kNone, build(*part, next), entry});
    } else {
      const Node& part = *node.parts[0];
      int required = node.least;
      if (node.most == Node::kUnbounded) {
        const int loop = add({kNone, next});
        const int body = build(part, loop);
        positions_[loop].other = body;
        entry = required-- > 0 ? body : loop;
      }
      for (int i = node.least; i < node.most; ++i) entry = add({kNone, build(part, entry), next});
      for (int i = 0; i < required; ++i) entry = build(part, entry);
    }
    return entry;
  }

  Verdicts verdicts(const Event& event, bool seen_directly) const {
    const bool is_data = event.type == Type::kUser || event.type == Type::kAlbedo;
    // Complements take no path with data in it; only iray has them, and it cannot name such events.
    if (is_data && expression_.dialect == Dialect::kIray) return {};
    Verdicts verdicts(tests_.size() + 1);
    for (size_t i = 0; i < tests_.size(); ++i) verdicts[i] = tests_[i]->accepts(event, seen_directly);
    return verdicts;
  }

  Subset closure(std::vector<int> pending) {
    Subset subset;
    ++visit_;
    while (!pending.empty()) {
      const int index = pending.back();
      pending.pop_back();
      if (index == kNone || std::exchange(visited_[index], visit_) == visit_) continue;
      spend(2);
      const Position& position = positions_[index];
      if (position.test == kNone && position.next != kNone) {
        pending.push_back(position.next);
        pending.push_back(position.other);
      } else {
        subset.push_back(index);
      }
    }
    std::ranges::sort(subset);
    return subset;
  }

  Subset step(const Subset& from, const Verdicts& verdicts) {
    spend(kWorkPerEntry + from.size());
    std::vector<int> reached;
    for (const int index : from) {
      const Position& position = positions_[index];
      if (position.test != kNone && verdicts[position.test]) reached.push_back(position.next);
    }
    return closure(std::move(reached));
  }

  // Visits the operands in the order of add_operands.
  bool holds(const Node& node, const Subset& last, size_t& operand) {
    spend(1);
    if (!node.whole) return std::ranges::binary_search(last, exits_[operand++]);
    size_t count = 0;
    for (const Tree& part : node.parts) count += holds(*part, last, operand) ? 1 : 0;
    if (node.kind == Kind::kAnd) return count == node.parts.size();
    return (count > 0) == (node.kind == Kind::kChoice);
  }

  const Expression& expression_;
  Numbering<const Test*> tests_;
  std::vector<Position> positions_;
  std::vector<int> entries_, exits_;  // of each operand
  std::vector<uint32_t> visited_;
  uint32_t visit_ = 0;
  size_t work_ = 0;
};

}  // namespace

Automata determinize(const Expression& expression, std::span<const Event> alphabet) {
  return Determinizer(expression).run(alphabet);
}

}  // namespace lambent::lpe
