#pragma once

#include "gather/store.h"
#include "transport/launcher.h"

namespace lambent::gathering {

// Sets the layers of the passes `cache_points` and `photons`: how many the camera sees in each pixel.
void draw_dots(const kernel::FlatScene& scene, transport::Launcher& launcher, const Store& store,
               transport::RenderState& state);

}  // namespace lambent::gathering
