#pragma once

#include "kernel/types/scene.h"
#include "rays/hierarchy.h"

namespace lambent::cpu {

// For packets of `lanes` rays. `scene` must outlive the result. `earlier` is that of the scene whose vertices
// and triangles this one took over. Throws Error.
rays::Hierarchy build_hierarchy(const kernel::FlatScene& scene, uint32_t lanes,
                                const rays::Hierarchy* earlier = nullptr);

// The hierarchy for an iteration that starts at so many samples a pixel. It has the broad tree with spatial
// splits once that would have saved about as much time as it takes to build. The count depends on the scene
// alone, and ends an iteration, so no limit, stop or crop changes a pixel.
rays::HierarchyView view_after(uint32_t samples, const kernel::Constants& scene, rays::Hierarchy& hierarchy);

}  // namespace lambent::cpu
