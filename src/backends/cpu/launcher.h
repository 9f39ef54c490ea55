#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernel/film.h"
#include "transport/launcher.h"

namespace lambent::cpu {

// The instruction sets that both this build and this CPU have, fastest first.
std::vector<std::string> available_isas();

// Builds the ray-tracing hierarchy. `scene` must outlive the launcher, which works on the TBB arena
// that it is called from. Throws Error if `isa` is not available. It shares what has not changed with
// `earlier`, that of the scene from which this one was recompiled.
std::unique_ptr<transport::Launcher> make_launcher(const kernel::FlatScene& scene, const std::string& isa,
                                                   const transport::Launcher* earlier = nullptr);

struct Tile;

// Comes before trace_tile, and picks the hierarchy for work that is worth so many samples a pixel.
void expect_tiles(transport::Launcher& launcher, uint32_t samples);

// Traces one tile on the calling thread, with the stages and the hierarchy of a launcher from above.
void trace_tile(transport::Launcher& launcher, const kernel::SceneView& scene, const Tile& tile,
                const kernel::SampleSums& film);

}  // namespace lambent::cpu
