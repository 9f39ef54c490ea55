#pragma once

#include "image/image.h"
#include "scene/light.h"

namespace lambent {

// What a Sky amounts to, in linear Rec. 709, before the light's own colour and transform.
struct Daylight {
  Image map;             // Latitude-longitude radiance of sky and ground, without the sun's disc.
  Vec3d towards_sun;     // A unit vector.
  Color sun_irradiance;  // On a surface that faces the sun; black once it has set.
};

inline constexpr double kSunAngularDiameter = 0.533;  // Degrees.

Daylight daylight(const Sky& sky);

}  // namespace lambent
