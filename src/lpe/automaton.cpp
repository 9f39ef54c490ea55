#include "lpe/automaton.h"

#include <algorithm>
#include <array>

#include "lpe/determinize.h"
#include "lpe/numbering.h"

namespace lambent::lpe {
namespace {

// Gives the classes whose columns are equal the number of the first of them.
template <class Entry>
std::vector<uint32_t> first_equal_column(const std::vector<Entry>& table, size_t columns) {
  std::map<std::vector<Entry>, uint32_t> seen;
  std::vector<uint32_t> first;
  for (uint32_t c = 0; c < columns; ++c) {
    std::vector<Entry> column;
    for (size_t i = c; i < table.size(); i += columns) column.push_back(table[i]);
    first.push_back(seen.try_emplace(std::move(column), c).first->second);
  }
  return first;
}

// For each shared class, the class that it is to each expression. Scatter classes, then terminal ones.
using SharedClasses = std::array<Numbering<std::vector<uint32_t>>, 2>;

// `group` with one more expression, unless that takes more than `most_states`. The reachable product of
// minimal automata is minimal, since each keeps a bit of its own.
std::optional<Automaton> extended(const Automaton& group, const Automaton& single, uint32_t expression,
                                  const SharedClasses& classes, size_t most_states) {
  if (group.expressions.size() == kMostExpressions) return std::nullopt;
  Automaton result = group;
  result.expressions.push_back(expression);
  result.next.clear();
  result.accepts.clear();
  Numbering<std::pair<State, State>> pairs;
  pairs.number({kDead, kDead});
  result.start = static_cast<State>(pairs.number({group.start, single.start}));
  for (size_t state = 0; state < pairs.size(); ++state) {
    const auto [ours, theirs] = pairs[state];
    for (size_t c = 0; c < group.scatter_classes; ++c) {
      result.next.push_back(static_cast<State>(
          pairs.number({group.after(ours, c), single.after(theirs, classes[0][c][expression])})));
    }
    for (size_t c = 0; c < group.terminal_classes; ++c) {
      const uint32_t bit = single.accepting(theirs, classes[1][c][expression]) << group.expressions.size();
      result.accepts.push_back(group.accepting(ours, c) | bit);
    }
    if (pairs.size() > most_states) return std::nullopt;
  }
  result.states = pairs.size();
  return result;
}

}  // namespace

Automata compile(std::span<const Expression> expressions, std::span<const Event> alphabet,
                 size_t table_bytes) {
  std::vector<Automaton> singles;
  std::vector<std::vector<uint32_t>> own_classes(alphabet.size());  // [event][expression]
  for (const Expression& expression : expressions) {
    const Automata own = determinize(expression, alphabet);
    const Automaton& single = singles.emplace_back(minimized(own.automata[0]));
    const auto scatter = first_equal_column(single.next, single.scatter_classes);
    const auto terminal = first_equal_column(single.accepts, single.terminal_classes);
    for (size_t i = 0; i < alphabet.size(); ++i) {
      own_classes[i].push_back((is_terminal(alphabet[i].type) ? terminal : scatter)[own.class_of[i]]);
    }
  }

  Automata result;
  SharedClasses classes;
  for (size_t i = 0; i < alphabet.size(); ++i) {
    result.class_of.push_back(classes[is_terminal(alphabet[i].type) ? 1 : 0].number(own_classes[i]));
  }
  Automaton empty;
  empty.states = 1;
  empty.scatter_classes = classes[0].size();
  empty.terminal_classes = classes[1].size();
  empty.next.resize(empty.scatter_classes, kDead);
  empty.accepts.resize(empty.terminal_classes, 0);
  const size_t row_bytes = empty.scatter_classes * sizeof(State) + empty.terminal_classes * sizeof(uint32_t);
  const size_t most_states = std::min(kMostStates, table_bytes / std::max<size_t>(row_bytes, 1));

  for (uint32_t index = 0; index < singles.size(); ++index) {
    const auto joins = [&](Automaton& group) {
      std::optional<Automaton> larger = extended(group, singles[index], index, classes, most_states);
      if (larger) group = std::move(*larger);
      return larger.has_value();
    };
    if (std::ranges::none_of(result.automata, joins)) {
      result.automata.push_back(extended(empty, singles[index], index, classes, kMostStates).value());
    }
  }
  return result;
}

bool matches(const Expression& expression, const Path& path) {
  const Automata compiled = compile({&expression, 1}, std::span(path).subspan(1));
  const Automaton& automaton = compiled.automata[0];
  State state = automaton.start;
  for (size_t i = 0; i + 1 < compiled.class_of.size(); ++i)
    state = automaton.after(state, compiled.class_of[i]);
  return automaton.accepting(state, compiled.class_of.back()) != 0;
}

}  // namespace lambent::lpe
