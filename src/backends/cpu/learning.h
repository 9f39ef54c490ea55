#pragma once

#include <span>

#include "backends/cpu/stage_table.h"
#include "transport/state.h"

namespace lambent::cpu {

// Credits each bounce of a finished tile with the light that its sample gained afterwards. Several threads
// may do so at once. `sums` has a row for each of the tile's `slots`, and then those of any other hauls.
void credit_bounces(const kernel::SceneView& scene, std::span<const Bounce> bounces,
                    std::span<const Vec4f> sums, uint32_t slots, transport::Guide& guide);

// The image's relative variance per sample, over the square of its samples; 0 if it is not known. Where
// shares are ideal, a pixel's own is this times the square of its own.
float image_noise(const transport::RenderState& state);

// Makes the tables that the next iteration reads.
void fit_guides(transport::Guide& guide);

// See kernel/allocation.h.
void measure_errors(const kernel::Constants& scene, transport::RenderState& state);
void share_samples(const kernel::Constants& scene, std::span<kernel::Allotment> allotments);

}  // namespace lambent::cpu
