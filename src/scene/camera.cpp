#include "scene/camera.h"

#include <algorithm>

namespace lambent {
namespace {

double pixels_across(Fit fit, double width, double height) {
  switch (fit) {
    case Fit::kWidth:
      return width;
    case Fit::kHeight:
      return height;
    case Fit::kDiagonal:
      return std::hypot(width, height);
    case Fit::kSmaller:
      return std::min(width, height);
    case Fit::kLarger:
      break;
  }
  return std::max(width, height);
}

// What `fit` spans: of the plane at distance 1, of the scene, or in radians, by the projection.
double span_of_view(const Camera& camera) {
  if (camera.projection == Projection::kOrthographic) return camera.size;
  if (camera.focal_length) return camera.film_back / *camera.focal_length;
  const double angle = radians(camera.fov);
  return camera.projection == Projection::kPerspective ? 2 * std::tan(angle / 2) : angle;
}

}  // namespace

PixelProjection pixel_projection(const Camera& camera, const std::array<uint32_t, 2>& resolution) {
  const double width = resolution[0];
  const double height = resolution[1];
  const double extent = pixels_across(camera.fit, width, height);
  const double focal = extent / span_of_view(camera);
  PixelProjection projection{focal, focal, width / 2, height / 2};
  if (camera.intrinsics && camera.projection != Projection::kOrthographic) {
    const Intrinsics& measured = *camera.intrinsics;
    const double sx = measured.resolution[0] > 0 ? width / measured.resolution[0] : 1;
    const double sy = measured.resolution[1] > 0 ? height / measured.resolution[1] : 1;
    projection = {measured.fx * sx, measured.fy * sy, (measured.cx + 0.5) * sx, (measured.cy + 0.5) * sy};
  }
  // As the view moves right and up, the axis moves left and down in the image.
  projection.cx -= camera.shift.x * extent;
  projection.cy += camera.shift.y * extent;
  return projection;
}

}  // namespace lambent
