#pragma once

#include "math/transform.h"

namespace lambent::kernel {

enum class Projection : uint8_t { kPerspective, kOrthographic, kPanoramic, kFisheye, kOctahedral };

// OpenCV's rational model.
struct Distortion {
  float k1, k2, p1, p2, k3, k4, k5, k6;
};

struct Camera {
  Affine<float> to_world, to_local;
  Projection projection;
  bool distorts;
  bool square_aperture;
  // A point of the image, in pixels, is (point - centre) x scale on the projection's plane, +y down.
  Vec2f centre, scale;
  Distortion distortion;
  float aperture_radius, focus_distance;
  float near_clip, far_clip;
  uint32_t inner_media, outer_media;  // The MediumStack where it stands.
  uint32_t first_pose, pose_spans;    // As in Movement. `to_world` is its pose in mid-shutter.
};

}  // namespace lambent::kernel
