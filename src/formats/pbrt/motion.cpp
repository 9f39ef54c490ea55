#include "formats/pbrt/motion.h"

#include <utility>

#include "scene/blur.h"

namespace lambent::pbrt {
namespace {

Transform transpose(const Transform& m) {
  return {m.transposed(kIdentity.x), m.transposed(kIdentity.y), m.transposed(kIdentity.z), {0, 0, 0}};
}

// The rotation of the polar decomposition, by Higham's iteration. A mirror is left to the stretch.
Transform rotation_of(const Transform& m) {
  const double sign = m.determinant() < 0 ? -1 : 1;
  Transform turn{m.x * sign, m.y * sign, m.z * sign, {0, 0, 0}};
  for (int step = 0; step < 64; ++step) {
    const Transform old = std::exchange(turn, blend(turn, transpose(inverse(turn)), 0.5));
    if (length(turn.x - old.x) + length(turn.y - old.y) + length(turn.z - old.z) < 1e-14) break;
  }
  return is_finite(turn) ? turn : kIdentity;
}

// A share of a rotation, the short way round.
Transform part_of(const Transform& turn, double share) {
  const Vec3d sine = Vec3d{turn.y.z - turn.z.y, turn.z.x - turn.x.z, turn.x.y - turn.y.x} / 2;
  const double cosine = (turn.x.x + turn.y.y + turn.z.z - 1) / 2;
  Vec3d axis = sine;
  if (length(sine) < 1e-9) {
    if (cosine > 0) return kIdentity;
    // A half turn takes each vector to its mirror image about the axis.
    for (const Vec3d& sum : {turn.x + kIdentity.x, turn.y + kIdentity.y, turn.z + kIdentity.z}) {
      if (length(sum) > length(axis)) axis = sum;
    }
  }
  return rotation(axis, share * degrees(atan2(length(sine), cosine)));
}

}  // namespace

Transform Motion::at(double share) const {
  if (!moves()) return start;
  Transform pose = blend(start, end, share);
  if (!turns()) return pose;
  const Transform from = rotation_of(start), to = rotation_of(end);
  const Vec3d origin = pose.origin;
  pose = part_of(to * transpose(from), share) * from *
         blend(transpose(from) * start, transpose(to) * end, share);
  pose.origin = origin;
  return pose;
}

Transform held_still(const Motion& motion, std::string_view what, const Location& where, Context& context) {
  if (motion.moves()) {
    context.warnings.add(where, "{} cannot move; it stands where it is half way through the exposure", what);
  }
  return motion.at((context.shutter_open + context.shutter_close) / 2);
}

void set_in_motion(Transform& transform, std::shared_ptr<const Blur>& blur, const Motion& motion,
                   const Context& context) {
  const Transform own = transform;
  const auto pose = [&](double time) {
    return motion.at(std::lerp(context.shutter_open, context.shutter_close, time)) * own;
  };
  transform = pose(0.5);
  if (motion.moves()) blur = blur_along(transform, pose);
}

}  // namespace lambent::pbrt
