#pragma once

// What Embree's builder needs of its caller to make spatial splits.

#include <embree4/rtcore.h>

#include "math/vector.h"

namespace lambent::rays {

template <class Box>
Bounds from_embree(const Box& box) {
  return {{box.lower_x, box.lower_y, box.lower_z}, {box.upper_x, box.upper_y, box.upper_z}};
}

inline RTCBounds to_embree(const Bounds& box) {
  return {box.lower.x, box.lower.y, box.lower.z, 0, box.upper.x, box.upper.y, box.upper.z, 0};
}

// The bounds of a triangle's parts below and above a plane.
inline std::array<Bounds, 2> cut_triangle(const std::array<Vec3f, 3>& corners, int axis, float position) {
  std::array<Bounds, 2> parts;
  for (size_t i = 0; i < 3; ++i) {
    const Vec3f from = corners[i], to = corners[(i + 1) % 3];
    if (from[axis] <= position) parts[0].grow(from);
    if (from[axis] >= position) parts[1].grow(from);
    if ((from[axis] < position) == (to[axis] < position)) continue;
    const double share = (double{position} - from[axis]) / (double{to[axis]} - from[axis]);
    const Vec3f crossing = as<float>(mix(as<double>(from), as<double>(to), share));
    const Vec3f rounding = abs(crossing) * (2 * kEpsilon);
    for (Bounds& part : parts) part.grow(Bounds{crossing - rounding, crossing + rounding});
  }
  return parts;
}

// Cuts a piece of a primitive by a plane. `corners` is null unless the primitive is a triangle.
inline void split_piece(const RTCBuildPrimitive& piece, const std::array<Vec3f, 3>* corners,
                        unsigned dimension, float position, RTCBounds& below, RTCBounds& above) {
  const auto axis = static_cast<int>(dimension);
  const Bounds whole = from_embree(piece);
  std::array parts = corners != nullptr ? cut_triangle(*corners, axis, position) : std::array{whole, whole};
  parts[0].upper[axis] = min(parts[0].upper[axis], position);
  parts[1].lower[axis] = max(parts[1].lower[axis], position);
  for (Bounds& part : parts) part = {max(part.lower, whole.lower), min(part.upper, whole.upper)};
  below = to_embree(parts[0]);
  above = to_embree(parts[1]);
}

}  // namespace lambent::rays
