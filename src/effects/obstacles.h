#pragma once

#include <memory>
#include <span>

#include "scene/placements.h"

namespace lambent::effects {

// A scene's objects with their animation, even if the scene is a still.
const std::vector<Object>& objects_in_time(const Scene& scene);

// The triangles of any shape. Round ones are approximated, and a plane ends after two kilometres.
const Mesh& triangles_of(const Object& object);

inline bool overlap(const Bounds& a, const Bounds& b) {
  return max_component(max(a.lower, b.lower) - min(a.upper, b.upper)) <= 0;
}

struct Contact {
  Vec3f point, normal;  // The normal is on the side that the particle comes from.
  Vec3f velocity{};     // Of the surface.
};

// The shapes that particles meet and that shade them, as they move. Queries are safe from any thread.
class Obstacles {
 public:
  Obstacles(const Scene& scene, double time);
  ~Obstacles();
  Obstacles(const Obstacles&) = delete;
  Obstacles& operator=(const Obstacles&) = delete;

  // Whether `scene` has the same shapes, moving in the same way.
  bool are_those_of(const Scene& scene) const;

  void move_to(double time);

  // The moving shapes that the last move took through a box.
  std::vector<uint32_t> movers_in(const Bounds& box) const;
  // What a point met while it went from `from` to `to` during the last move. The path is followed in each
  // mover's own space, so a surface that sweeps over a resting particle takes it along.
  std::optional<Contact> sweep(const Vec3f& from, const Vec3f& to, std::span<const uint32_t> movers) const;
  // The height of the first shape below a point, of those that never move.
  std::optional<float> floor_below(const Vec3f& point) const;

  // Call it after a move, before `is_shaded`.
  void prepare_shadows();
  bool is_shaded(const Vec3f& point, const Vec3f& direction, float reach) const;

  // An object's shapes and those below it, where they are now, with the transforms to the world.
  std::vector<std::pair<const Mesh*, Transform>> shapes_of(uint32_t object) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lambent::effects
