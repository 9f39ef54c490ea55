#pragma once

#include <memory>
#include <string>
#include <vector>

#include "transport/launcher.h"

namespace lambent::cpu {

// The instruction sets that both this build and this CPU have, fastest first.
std::vector<std::string> available_isas();

// Builds the ray-tracing hierarchy. `scene` must outlive the launcher, which works on the TBB arena
// that it is called from. Throws Error if `isa` is not available. It shares what has not changed with
// `earlier`, that of the scene from which this one was recompiled.
std::unique_ptr<transport::Launcher> make_launcher(const kernel::FlatScene& scene, const std::string& isa,
                                                   const transport::Launcher* earlier = nullptr);

}  // namespace lambent::cpu
