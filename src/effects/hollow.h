#pragma once

#include "effects/holder.h"

namespace lambent::effects {

// Meshes, each with its transform to a container's frame.
using PlacedMeshes = std::vector<std::pair<const Mesh*, Transform>>;

// The room for soil in a container, as it is seen from above.
struct Hollow {
  // What can be heaped on those shapes at `repose` degrees, within `window` of the origin unless that is 0.
  static Hollow fitted(const PlacedMeshes& shapes, const Vec2<double>& window, double repose);
  // What lies between two surfaces.
  static Hollow between(const PlacedMeshes& empty, const PlacedMeshes& full);

  bool holds(uint32_t cell) const { return cell != kNone && tops[cell] > floor(cell); }
  float floor(uint32_t cell) const { return highest[cell].y; }

  Cells cells;
  // The highest and the lowest point of the shapes in each cell; at a height of -kHuge where there are none.
  std::vector<Vec3f> highest, lowest;
  std::vector<float> tops;  // The soil's surface when it is full.
};

}  // namespace lambent::effects
