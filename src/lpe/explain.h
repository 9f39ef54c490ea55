// Telling users what an expression selects, and when that is unlikely to be what they meant.
#pragma once

#include <span>

#include "base/diagnostics.h"
#include "lpe/expression.h"

namespace lambent::lpe {

// Lines of plain words, with the shortest paths that it takes and leaves.
std::string explain(const Expression& expression);

// What is suspect in the text alone.
void check(const Expression& expression, const Location& where, Warnings& warnings);

// That, and what is suspect in a scene with these events. For expressions that a user wrote: a built-in pass
// may rightly be empty.
void check(const Expression& expression, std::span<const Event> alphabet, const Location& where,
           Warnings& warnings);

}  // namespace lambent::lpe
