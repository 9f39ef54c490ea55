// Expressions as tables that the renderer walks from the camera outwards, one look-up per bounce.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lpe/expression.h"

namespace lambent::lpe {

using State = uint16_t;
constexpr State kDead = 0;  // no expression can match any more
constexpr size_t kMostStates = 65535;
constexpr size_t kMostExpressions = 32;  // of one automaton

// Deterministic and minimal.
struct Automaton {
  std::vector<uint32_t> expressions;  // bit i of a mask stands for the expression with this index
  State start = kDead;                // after the camera event
  size_t states = 0, scatter_classes = 0, terminal_classes = 0;
  std::vector<State> next;        // [state][scatter class]
  std::vector<uint32_t> accepts;  // [state][terminal class]: who takes a path that ends so

  State after(size_t state, size_t scatter_class) const {
    return next[state * scatter_classes + scatter_class];
  }
  uint32_t accepting(size_t state, size_t terminal_class) const {
    return accepts[state * terminal_classes + terminal_class];
  }
};

struct Automata {
  // For each event of the alphabet, in all the automata: its terminal class if is_terminal(type), otherwise
  // its scatter class. Events that no expression tells apart share one. U is a scatter event.
  std::vector<uint32_t> class_of;
  std::vector<Automaton> automata;
};

// `alphabet` lists the events that can occur after the camera. Expressions share an automaton while its
// tables fit `table_bytes`; the default suits a second-level cache. Throws Error only for an expression that
// is too large by itself.
Automata compile(std::span<const Expression> expressions, std::span<const Event> alphabet,
                 size_t table_bytes = size_t{128} << 10);

// `path` must be well formed, as those of parse_path are.
bool matches(const Expression& expression, const Path& path);

}  // namespace lambent::lpe
