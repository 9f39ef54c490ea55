#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "math/transform.h"

namespace lambent {

struct Animation;  // See scene/animation.h.
struct Blur;       // See scene/blur.h.

// A panoramic camera makes a latitude-longitude map; a fisheye is equidistant.
enum class Projection { kPerspective, kOrthographic, kPanoramic, kFisheye, kOctahedral };
// The extent of the image that a field of view, a film back or an orthographic size spans.
enum class Fit { kWidth, kHeight, kDiagonal, kSmaller, kLarger };

// A calibration as OpenCV gives it: in pixels, (0, 0) at the centre of the top left one, +y down.
struct Intrinsics {
  double fx = 0, fy = 0, cx = 0, cy = 0;
  std::array<uint32_t, 2> resolution{};  // What it was measured at; it is scaled to the film's.
};

// Looks down -Z of its transform, with +Y up and +X to the right.
struct Camera {
  std::string name;
  Location location;
  Transform transform = kIdentity;
  std::optional<uint32_t> parent;  // An object that carries it. The transform is then relative to that.
  std::shared_ptr<const Animation> animation;
  std::shared_ptr<const Blur> blur;
  Projection projection = Projection::kPerspective;

  // The view comes from `intrinsics` if set, else `focal_length` and `film_back`, else `fov`.
  double fov = 40;  // Degrees.
  Fit fit = Fit::kLarger;
  std::optional<double> focal_length;  // Millimetres.
  double film_back = 36;               // Millimetres across `fit`.
  Vec2<double> shift{0, 0};            // Moves the view right and up, in units of the `fit` extent.
  std::optional<Intrinsics> intrinsics;
  std::array<double, 8> distortion{};  // OpenCV's k1, k2, p1, p2, k3, k4, k5, k6.
  double size = 2;                     // Orthographic: scene units across `fit`.

  double aperture_radius = 0;    // Scene units. 0 is a pinhole.
  bool square_aperture = false;  // A square along X and Y, whose side is twice the radius.
  double focus_distance = 1;     // Along the axis.
  double near_clip = 0;
  double far_clip = kHuge;
  // A material whose medium fills the space around it. Closed objects around it count by themselves.
  std::optional<uint32_t> medium;

  // Its own film, samples, tone mapping...: keys and values as `--set` takes them. `stage` lays those
  // of the chosen camera over the scene's.
  std::map<std::string, std::string> settings;
  std::vector<std::string> outputs;  // The images that it writes if the user names none.
};

// A camera's projection on a film, in pixels from the top left corner of the image (so the first
// pixel's centre is at 0.5, 0.5). A point of camera space lands at
//   perspective:  (cx + fx x / -z, cy - fy y / -z), before distortion
//   orthographic: (cx + fx x, cy - fy y)
//   fisheye:      at fx times its angle from the axis, in radians, from (cx, cy).
struct PixelProjection {
  double fx, fy, cx, cy;
};
PixelProjection pixel_projection(const Camera& camera, const std::array<uint32_t, 2>& resolution);

}  // namespace lambent
