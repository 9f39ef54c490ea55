#pragma once

#include "transport/photon_pilot.h"

namespace lambent::transport {

// The luminance of a typical pixel: the mean of some samples, without the lamps and the fireflies among them.
double typical_brightness(std::span<const Vec4f> samples);

// Whether photons would bring a clean image sooner. A scene with no caustics to speak of pays for about one
// photon path in a hundred pixels. reach(view distance) is that of a typical round.
bool photons_pay(const kernel::FlatScene& scene, PhotonTracer& tracer,
                 const std::function<kernel::PhotonReach(float)>& reach);

}  // namespace lambent::transport
