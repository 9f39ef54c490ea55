#pragma once

#include "compile/rules.h"

namespace lambent::compiler {

// Compiles the light passes to automata, and plans the sweeps that fill them and the catcher's sums.
// It comes last, since each sweep copies the scene's constants.
void compile_sweeps(const Scene& scene, const Alphabet& alphabet, CompiledScene& flat, Warnings& warnings);

}  // namespace lambent::compiler
