#pragma once

#include "formats/mitsuba/context.h"

namespace lambent::mitsuba {

// The tubes of a `linearcurve` or a `bsplinecurve`. Its `to_world` is in them, since it moves their points
// and leaves their radii. Throws Error.
Mesh read_curves(const Plugin& shape, const std::filesystem::path& file, bool is_hair);

}  // namespace lambent::mitsuba
