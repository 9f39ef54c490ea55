#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "math/transform.h"
#include "scene/mesh.h"

namespace lambent {

inline constexpr uint32_t kMostSpans = 128;  // Embree's limit.
inline constexpr uint32_t kMostMeshSpans = 8;

// How an object or a camera moves while the shutter is open. Each list is empty, or has evenly spaced steps
// from its opening to its closing, between which all points go straight.
struct Blur {
  std::vector<Transform> steps;                       // Each acts before the part's own transform.
  std::vector<std::shared_ptr<const Mesh>> meshes{};  // With as many vertices as the object's own.
};

// `time` goes from 0 to 1.
Transform step_at(std::span<const Transform> steps, double time);

// The blur of a part whose transform is `own`, and which stands at pose(time). It has as few steps as follow
// that to about a thousandth, and is null if the part stands still.
std::shared_ptr<const Blur> blur_along(const Transform& own, const std::function<Transform(double)>& pose);

// As few of kMostMeshSpans + 1 meshes as follow the vertices to a hundredth of their longest way; none if
// they stand still.
std::vector<std::shared_ptr<const Mesh>> fewest_meshes(std::span<const std::shared_ptr<const Mesh>> meshes);

}  // namespace lambent
