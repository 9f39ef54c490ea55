#pragma once

#include "formats/mitsuba/context.h"

namespace lambent::mitsuba {

// Adds a camera for each sensor. The first one's film and sampler become the scene's settings.
// Returns whether that film has an alpha channel.
bool read_sensors(Context& context);

}  // namespace lambent::mitsuba
