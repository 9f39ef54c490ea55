#pragma once

#include <functional>

#include "scene/scene.h"

namespace lambent {

// One visible copy of a shape, in world space.
struct Placement {
  Transform transform;
  uint32_t object;  // Never a group or an instance.
  std::optional<uint32_t> material;
  // Its transform at evenly spaced times, if it or something above it has a blur with steps.
  std::shared_ptr<const std::vector<Transform>> poses{};
};

inline constexpr uint64_t kMostPlacements = 100'000'000;
inline constexpr uint64_t kMostPoses = 30'000'000;

// The indices of a valid scene's objects, each after its parent.
std::vector<uint32_t> parents_first(const std::vector<Object>& objects);

// How many there are, in time proportional to the number of objects. Throws Error for a parent or
// prototype that does not exist, for a cycle, and past kMostPlacements.
uint64_t count_placements(const Scene& scene);

// Flattens the groups and instances of a valid scene, in a stable order. Throws Error, before it
// spends the time or memory, if that would pass the limit on copies; and past that on poses.
std::vector<Placement> placements(const Scene& scene);

// Who a placement is, and what it inherits from the groups and instances above it.
struct Identity {
  std::string name;               // Unique in the scene, and the same when other objects come or go.
  std::string asset;              // The name of the outermost object above it, or its own.
  Traits traits;                  // Its labels include its own object's name and the names of those above.
  std::vector<uint32_t> objects;  // Its own and those above it, sorted: what light links refer to.
};

// Calls visit(index, identity) for each of placements(scene), in that order.
void for_each_identity(const Scene& scene, const std::function<void(size_t, const Identity&)>& visit);

// The box around all placements.
Bounds world_bounds(const Scene& scene);

}  // namespace lambent
