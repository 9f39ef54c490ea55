#pragma once

#include "kernel/types/scene.h"
#include "rays/hierarchy.h"

namespace lambent::cpu {

// For packets of `lanes` rays. `scene` must outlive the result. Throws Error.
rays::Hierarchy build_hierarchy(const kernel::FlatScene& scene, uint32_t lanes);

}  // namespace lambent::cpu
