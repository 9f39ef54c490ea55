#pragma once

#include "scene/mesh.h"

namespace lambent::mitsuba {

// Mitsuba's shapes as meshes, with Mitsuba's own texture coordinates.

// From -1 to 1.
Mesh cube_primitive();
// Of radius 1, facing +Z. u is the radius and v the turns about Z.
Mesh disk_primitive();
// Of radius 1, from z = 0 to 1, with open ends. u is the turns about Z and v the height.
Mesh cylinder_primitive();

// v to 1 - v.
void reverse_v(Mesh& mesh);

}  // namespace lambent::mitsuba
