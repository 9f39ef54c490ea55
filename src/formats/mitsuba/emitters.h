#pragma once

#include "formats/mitsuba/textures.h"

namespace lambent::mitsuba {

// Adds the emitters that belong to no shape.
void read_emitters(Context& context, Textures& textures);

}  // namespace lambent::mitsuba
