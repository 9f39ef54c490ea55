// Searching for the shortest paths on which expressions give a wanted verdict.
#pragma once

#include <span>

#include "lpe/expression.h"

namespace lambent::lpe {

// Events of every type and mode, with the lobes, holdouts and labels that the expression asks about.
std::vector<Event> example_events(const Expression& expression);

// Up to `count` paths of the tree over the alphabet, shortest first. None shows a point light to the camera.
std::vector<Path> shortest_paths(const Expression& expression, const Tree& paths,
                                 std::span<const Event> alphabet, size_t count);

}  // namespace lambent::lpe
