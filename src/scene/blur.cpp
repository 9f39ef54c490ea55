#include "scene/blur.h"

#include <algorithm>

namespace lambent {
namespace {

// Every second, fourth, eighth... of 2^n + 1 steps, so long as fits(step, before, after, share) for all the
// others.
template <class Step, class Fits>
std::vector<Step> thinned(std::span<const Step> steps, const Fits& fits) {
  const auto will_do = [&](size_t stride) {
    for (size_t i = 1; i < steps.size(); ++i) {
      const size_t past = i % stride;
      const double share = static_cast<double>(past) / static_cast<double>(stride);
      if (past > 0 && !fits(steps[i], steps[i - past], steps[i - past + stride], share)) return false;
    }
    return true;
  };
  size_t stride = steps.size() - 1;
  while (!will_do(stride)) stride /= 2;
  std::vector<Step> kept;
  for (size_t i = 0; i < steps.size(); i += stride) kept.push_back(steps[i]);
  return kept;
}

}  // namespace

Transform step_at(std::span<const Transform> steps, double time) {
  const double position = time * static_cast<double>(steps.size() - 1);
  const auto before = static_cast<size_t>(position);
  if (before + 1 >= steps.size()) return steps.back();
  return blend(steps[before], steps[before + 1], position - static_cast<double>(before));
}

std::shared_ptr<const Blur> blur_along(const Transform& own, const std::function<Transform(double)>& pose) {
  constexpr double kTolerance = 1e-3;
  const Transform undo = inverse(own);
  // Times that no whole number of turns brings back to the start.
  const auto is_at_rest = [&](double time) { return pose(time) == own; };
  if (!is_finite(undo) || std::ranges::all_of(std::array{0.0, 0.236, 0.618, 1.0}, is_at_rest)) return nullptr;

  std::vector<Transform> poses(kMostSpans + 1);
  double way = 0;
  for (size_t i = 0; i < poses.size(); ++i) {
    poses[i] = pose(static_cast<double>(i) / kMostSpans);
    way = std::max(way, length(poses[i].origin - poses[0].origin));
  }
  const auto fits = [&](const Transform& exact, const Transform& before, const Transform& after,
                        double share) {
    const Transform near = blend(before, after, share);
    const auto agree = [](const Vec3d& a, const Vec3d& b) { return length(a - b) <= kTolerance * length(a); };
    return agree(exact.x, near.x) && agree(exact.y, near.y) && agree(exact.z, near.z) &&
           length(exact.origin - near.origin) <= kTolerance * way;
  };
  Blur blur{thinned<Transform>(poses, fits)};
  for (Transform& step : blur.steps) step = undo * step;
  return std::make_shared<const Blur>(std::move(blur));
}

std::vector<std::shared_ptr<const Mesh>> fewest_meshes(std::span<const std::shared_ptr<const Mesh>> meshes) {
  using Step = std::shared_ptr<const Mesh>;
  const auto farthest = [&](const Step& exact, const Step& before, const Step& after, double share) {
    float most = 0;
    for (size_t i = 0; i < exact->positions.size(); ++i) {
      const Vec3f near = mix(before->positions[i], after->positions[i], static_cast<float>(share));
      most = max(length_squared(exact->positions[i] - near), most);
    }
    return std::sqrt(most);
  };
  float way = 0;
  for (const Step& mesh : meshes) way = max(farthest(mesh, meshes[0], meshes[0], 0), way);
  if (way == 0) return {};
  return thinned(meshes, [&](const Step& exact, const Step& before, const Step& after, double share) {
    return farthest(exact, before, after, share) <= way / 100;
  });
}

}  // namespace lambent
