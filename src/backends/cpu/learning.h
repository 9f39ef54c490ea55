#pragma once

#include <span>

#include "backends/cpu/stage_table.h"
#include "transport/state.h"

namespace lambent::cpu {

// Credits each bounce of a finished tile with the light that its sample gained afterwards. Several threads
// may do so at once.
void credit_bounces(const kernel::SceneView& scene, std::span<const Bounce> bounces, const Vec4f* sums,
                    transport::Guide& guide);

// Makes the tables that the next iteration reads.
void fit_guides(transport::Guide& guide);

// See kernel/allocation.h.
void measure_errors(const kernel::Constants& scene, transport::RenderState& state);
void share_samples(const kernel::Window& window, std::span<kernel::Allotment> allotments);

}  // namespace lambent::cpu
