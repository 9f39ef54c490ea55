#pragma once

#include "lpe/passes.h"
#include "scene/scene.h"

namespace lambent::compiler {

// The members of the set `lightgroups`: each emitter that is not hidden is in exactly one. Throws Error.
std::vector<lpe::Pass> light_group_passes(const Scene& scene, const Location& where);

}  // namespace lambent::compiler
