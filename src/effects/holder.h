#pragma once

#include "effects/obstacles.h"
#include "effects/patterns.h"
#include "scene/effect.h"

namespace lambent::effects {

// Where a particle starts, before its emitter spreads it out.
struct Birth {
  Vec3f position, direction;
  Vec3f velocity{};  // Of what it leaves.
};

// Something with soil in it. Its shape is in a rigid frame of its own, in metres, with +Y out of the soil.
class Holder {
 public:
  virtual ~Holder() = default;

  // Kilograms, summed from wherever it keeps them.
  virtual double mass() const = 0;
  // Its surface, if a point is under it or no more than `slack` above it.
  virtual std::optional<Contact> touch(const Vec3f& point, float slack) const = 0;
  // At a point that touches it.
  virtual void add(const Vec3f& point, double kilograms) = 0;
  // Up to that much. Returns what it gave.
  virtual double take(double kilograms) = 0;
  // Lets the soil move. `up` is the world's, in the holder's frame. Returns the kilograms that fall off.
  virtual double step(double seconds, const Vec3f& up) = 0;
  // Where some of those fall from.
  virtual Birth outlet(Dice& /*dice*/) const { return {}; }

  // The same mesh for as long as the soil lies still. Its uvs are in metres, and it may have no triangles.
  const std::shared_ptr<const Mesh>& mesh() {
    if (!mesh_) mesh_ = std::make_shared<const Mesh>(make_mesh());
    return mesh_;
  }

 protected:
  virtual Mesh make_mesh() const = 0;
  void mark_changed() { mesh_.reset(); }

 private:
  std::shared_ptr<const Mesh> mesh_;
};

// Square cells on the plane y = 0, along X first. A cell's values hold at its centre.
struct Cells {
  uint32_t columns = 0, rows = 0;
  float side = 1;
  Vec2f first{};  // The X and Z of the first centre.

  // As many as cover the rectangle between two corners, centred on it.
  static Cells covering(const Vec2f& lower, const Vec2f& upper, float side);

  uint32_t count() const { return columns * rows; }
  Vec3f point(uint32_t cell, float y) const {
    return {first.x + side * to_float(cell % columns), y, first.y + side * to_float(cell / columns)};
  }
  // kNone outside.
  uint32_t cell_at(const Vec3f& point) const;
  uint32_t beside(uint32_t cell, int dx, int dz) const {
    const uint32_t x = cell % columns + dx, z = cell / columns + dz;
    return x < columns && z < rows ? z * columns + x : kNone;
  }
};

inline constexpr std::array<std::array<int, 2>, 8> kNeighbours{
    {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}}};
inline float distance_of(const std::array<int, 2>& neighbour) {
  return neighbour[0] != 0 && neighbour[1] != 0 ? std::numbers::sqrt2_v<float> : 1;
}

// Uneven heights from -1 to 1, with clods a hand to a stride across.
float clods(float x, float z);

// The smooth mesh of a grid of points, with the squares that have a corner in `has_soil`. Its front is +Y for
// points that go along X and then along Z.
Mesh grid_mesh(uint32_t columns, std::span<const Vec3f> points, std::span<const Vec2f> uvs,
               const std::vector<bool>& has_soil);

}  // namespace lambent::effects
