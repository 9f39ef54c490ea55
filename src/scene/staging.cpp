#include "scene/staging.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "ibl/latlong.h"
#include "scene/placements.h"
#include "scene/still.h"

namespace lambent {
namespace {

constexpr double kFill = 0.88;  // Of the film, along the axis that the model fills first.
constexpr double kViewAzimuth = 30;
constexpr double kViewElevation = 20;
// Past this many placed vertices, each mesh counts as its box, so that a forest is framed at once.
constexpr size_t kMostExactVertices = 20'000'000;

// How far a scene's shapes reach along any direction: the support function of their convex hull.
class Hull {
 public:
  explicit Hull(const Scene& scene) : scene_(scene), placed_(placements(scene)) {
    size_t vertices = 0;
    for (const Placement& placement : placed_) {
      if (const Mesh* mesh = mesh_of(placement)) vertices += mesh->positions.size();
    }
    if (vertices <= kMostExactVertices) return;
    for (const Placement& placement : placed_) {
      const Mesh* mesh = mesh_of(placement);
      if (mesh == nullptr || mesh->positions.empty() || boxes_.contains(mesh)) continue;
      for (const Vec3f& position : mesh->positions) boxes_[mesh].grow(position);
    }
  }

  // The greatest dot(direction, point); minus infinity if there is no point.
  double reach(const Vec3d& direction) const {
    double furthest = kNowhere;
    for (const Placement& placement : placed_) {
      furthest = std::max(furthest, dot(direction, placement.transform.origin) +
                                        local_reach(placement, placement.transform.transposed(direction)));
    }
    return furthest;
  }

 private:
  static constexpr double kNowhere = -std::numeric_limits<double>::infinity();

  const Mesh* mesh_of(const Placement& placement) const {
    const Object& object = scene_.objects[placement.object];
    if (object.shape == Shape::kRectangle) return &rectangle_mesh();
    if (object.shape == Shape::kCube) return &cube_mesh();
    return object.shape == Shape::kMesh ? object.mesh.get() : nullptr;
  }

  double local_reach(const Placement& placement, const Vec3d& direction) const {
    const Mesh* mesh = mesh_of(placement);
    if (mesh == nullptr) {
      const bool is_disc = scene_.objects[placement.object].shape == Shape::kDisc;
      return is_disc ? std::hypot(direction.x, direction.y) : length(direction);
    }
    if (const auto box = boxes_.find(mesh); box != boxes_.end()) {
      return dot(direction, as<double>(box->second.centre())) +
             dot(abs(direction), as<double>(box->second.size())) / 2;
    }
    double furthest = kNowhere;
    for (const Vec3f& position : mesh->positions) {
      furthest = std::max(furthest, dot(direction, as<double>(position)));
    }
    return furthest;
  }

  const Scene& scene_;
  std::vector<Placement> placed_;
  std::unordered_map<const Mesh*, Bounds> boxes_;
};

Scene pose_at(const Scene& scene, double seconds) {
  Scene sharp = scene;
  sharp.settings.animation.shutter = 0;
  Warnings none;
  return still_at(std::move(sharp), std::min<double>(seconds * scene.settings.animation.fps, kLastFrame),
                  none);
}

// Over the whole animation, so that no frame's view depends on which others are rendered.
std::vector<double> reaches(const Scene& scene, const std::vector<Vec3d>& directions) {
  constexpr int kSteps = 24;
  std::vector<double> furthest(directions.size(), -std::numeric_limits<double>::infinity());
  const auto extend = [&](const Scene& still) {
    const Hull hull(still);
    for (size_t i = 0; i < directions.size(); ++i)
      furthest[i] = std::max(furthest[i], hull.reach(directions[i]));
  };
  if (is_still(scene)) {
    extend(scene);
  } else {
    const double end = end_of_animation(scene);
    for (int step = 0; step <= (end > 0 ? kSteps : 0); ++step) extend(pose_at(scene, end * step / kSteps));
  }
  return furthest;
}

// Points at the first camera as the animation starts.
Vec3d towards_camera(const Scene& scene) {
  const Camera& camera = scene.cameras.front();
  return camera.parent || camera.animation ? pose_at(scene, 0).cameras.front().transform.z
                                           : camera.transform.z;
}

// The nearest camera that sees the whole scene from the direction `back`.
Camera framing_camera(const Scene& scene, const Vec3d& back) {
  Camera camera;
  camera.name = "default";
  camera.fov = kStagedFieldOfView;
  camera.fit = Fit::kLarger;
  Transform& frame = camera.transform;
  frame = look_at(back, {0, 0, 0}, {0, 1, 0});

  // Each side of the view's pyramid is slid until it touches the hull. Two opposite sides then meet in a
  // line, and the eye stands behind both such lines.
  const auto [width, height] = scene.settings.film.resolution;
  const double slope_per_pixel = kFill * std::tan(radians(kStagedFieldOfView / 2)) / std::max(width, height);
  const std::array sides{std::pair{frame.x, slope_per_pixel * width},
                         std::pair{frame.y, slope_per_pixel * height}};
  std::vector<Vec3d> directions{back, -back};
  for (const auto& [axis, slope] : sides)
    directions.insert(directions.end(), {axis + back * slope, -axis + back * slope});
  const std::vector<double> reach = reaches(scene, directions);
  const double front = reach[0];
  if (!std::isfinite(front)) return camera;
  const double depth = front + reach[1];

  double distance = front + depth / 4;
  frame.origin = {0, 0, 0};
  for (size_t i = 0; i < sides.size(); ++i) {
    const auto& [axis, slope] = sides[i];
    const double high = reach[2 * i + 2], low = reach[2 * i + 3];
    frame.origin += axis * ((high - low) / 2);
    distance = std::max(distance, (high + low) / (2 * slope));
  }
  frame.origin += back * distance;
  if (distance > front) camera.focus_distance = distance - front + depth / 2;
  return camera;
}

// A round light that fades smoothly to nothing at `radius`. Degrees; the camera is at azimuth 180.
struct Softbox {
  double elevation, azimuth, radius, radiance;
};

// Levels are set so that the brightest side of an 80% grey object comes to about 0.85.
constexpr std::array<Softbox, 3> kSoftboxes{{
    {40, -130, 30, 6.2},  // Key: high, to the camera's left.
    {8, 112, 45, 0.55},   // Fill: low, to its right.
    {38, 42, 22, 5.5},    // Rim: behind, opposite the key, and above the frame.
}};
constexpr double kFloorRadiance = 0.05;
constexpr double kCeilingRadiance = 0.24;

double smoothstep(double x) {
  const double t = std::clamp(x, 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

Image studio_map() {
  Image map(256, 128);
  for (uint32_t y = 0; y < map.height; ++y) {
    for (uint32_t x = 0; x < map.width; ++x) {
      const Vec3d direction = direction_at(row_elevation(map, y), column_azimuth(map, x));
      double radiance = mix(kFloorRadiance, kCeilingRadiance, smoothstep((direction.y + 0.8) / 1.4));
      for (const Softbox& box : kSoftboxes) {
        const double cosine = dot(direction, direction_at(radians(box.elevation), radians(box.azimuth)));
        const double edge = std::cos(radians(box.radius));
        radiance += box.radiance * smoothstep((cosine - edge) / (1 - edge));
      }
      const auto grey = static_cast<float>(radiance);
      map.at(x, y) = {grey, grey, grey, 1};
    }
  }
  return map;
}

// `back` points at the camera.
Light studio_light(const Vec3d& back) {
  Light light;
  light.name = kStudioName;
  light.kind = LightKind::kEnvironment;
  light.pixels = std::make_shared<const TextureImage>(studio_map());
  light.transform = rotation({0, 1, 0}, degrees(std::atan2(back.x, back.z)));
  return light;
}

bool glows(const Scene& scene) {
  return std::ranges::any_of(
      scene.materials, [](const Material& material) { return max_component(material.emission.value) > 0; });
}

Vec3d three_quarter_view() { return direction_at(radians(kViewElevation), radians(180 - kViewAzimuth)); }

}  // namespace

void keep_studio(Scene& scene) {
  if (scene.lights.empty() && !glows(scene)) return;
  scene.lights.push_back(studio_light(scene.cameras.empty() ? three_quarter_view() : towards_camera(scene)));
}

void stage(Scene& scene) {
  if (scene.cameras.empty()) {
    // What is lit by its own surfaces alone is dark outside, as a Cornell box is: look straight in.
    const bool straight = glows(scene) && scene.lights.empty();
    scene.cameras.push_back(framing_camera(scene, straight ? Vec3d{0, 0, 1} : three_quarter_view()));
  }
  scene.settings = settings_for(scene, active_camera(scene));
  if (scene.lights.empty() && !glows(scene)) scene.lights.push_back(studio_light(towards_camera(scene)));
}

}  // namespace lambent
