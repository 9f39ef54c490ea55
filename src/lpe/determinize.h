#pragma once

#include "lpe/automaton.h"

namespace lambent::lpe {

// One automaton, not yet minimal, with classes of its own. Throws Error if the expression explodes.
Automata determinize(const Expression& expression, std::span<const Event> alphabet);

// For one expression: merges the states that no path tells apart (Hopcroft's partition refinement).
Automaton minimized(const Automaton& automaton);

}  // namespace lambent::lpe
