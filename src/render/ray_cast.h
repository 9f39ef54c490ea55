#pragma once

#include <span>

#include "scene/scene.h"

namespace lambent {

struct CastHit {
  float distance;          // Infinite for a miss, which leaves the rest 0.
  Vec3f position, normal;  // The normal is geometric, and on the side that the ray comes from.
  Vec2f uv;
  int32_t object;  // An index into RayCaster::objects; -1 for a miss.
};

// Finds the surfaces of a scene's objects as they are at `animation.frame`. Glass, cut-outs and volumes count
// as solid, and lights are not there.
class RayCaster {
 public:
  // Throws Error. Keeps no reference.
  explicit RayCaster(const Scene& scene);
  ~RayCaster();
  RayCaster(const RayCaster&) = delete;
  RayCaster& operator=(const RayCaster&) = delete;

  // As id passes call them.
  std::vector<std::string> objects() const;

  // A hit for each origin and direction, which need not be of unit length. One that is not finite misses.
  std::vector<CastHit> cast(std::span<const Vec3f> origins, std::span<const Vec3f> directions) const;

 private:
  struct Parts;
  std::unique_ptr<const Parts> parts_;
};

}  // namespace lambent
