#pragma once

#include "formats/pbrt/context.h"

namespace lambent::pbrt {

// The current transform at the two TransformTimes.
struct Motion {
  Transform start = kIdentity, end = kIdentity;

  bool moves() const { return !(start == end); }
  // Whether it does more than slide.
  bool turns() const { return !(start.x == end.x && start.y == end.y && start.z == end.z); }

  // From 0 at the start to 1 at the end. As in pbrt, translation, rotation and stretch are blended apart.
  Transform at(double share) const;

  friend bool operator==(const Motion&, const Motion&) = default;
};

// For what cannot move: its pose half way through the exposure, with a warning if it does.
Transform held_still(const Motion& motion, std::string_view what, const Location& where, Context& context);

// Puts an object or a camera, whose transform has so far been relative to `motion`, where that is half way
// through the exposure, and gives it the blur.
void set_in_motion(Transform& transform, std::shared_ptr<const Blur>& blur, const Motion& motion,
                   const Context& context);

}  // namespace lambent::pbrt
