#pragma once

// The inner loops. Like the stages, they are compiled once per instruction set, each into a library of its
// own.

#include <string>

#include "math/vector.h"

namespace lambent::effects {

// Particles by columns. The rows past `count` hold finite numbers that mean nothing.
struct alignas(64) Block {
  static constexpr uint32_t kRows = 512;
  using Column = std::array<float, kRows>;

  Column x, y, z, vx, vy, vz;
  Column age;   // From 0 to 1.
  Column pace;  // One over the life.
  std::array<uint32_t, kRows> seed;
  std::array<double, kRows> mass;  // Of soil.
  uint32_t count;

  Vec3f position(uint32_t row) const { return {x[row], y[row], z[row]}; }
  Vec3f velocity(uint32_t row) const { return {vx[row], vy[row], vz[row]}; }
  void set(uint32_t row, const Vec3f& position, const Vec3f& velocity) {
    x[row] = position.x, y[row] = position.y, z[row] = position.z;
    vx[row] = velocity.x, vy[row] = velocity.y, vz[row] = velocity.z;
  }
};

// What acts on an emitter's particles over one step.
struct Forces {
  float seconds;
  float fall, lift;  // Changes of the upward velocity.
  float catch_up;    // The share of the way to the air's velocity.
  Vec3f wind;
  float turbulence, per_eddy, eddy_phase;
};

// A sprite on the film.
struct Splat {
  Vec2f centre;            // In pixels.
  Vec2f to_u, to_v;        // From pixels to its unit disc.
  float front, per_depth;  // The depth at which it starts, and one over its thickness.
  float opacity;
  Color color, glow;
  Vec2f shading;  // How its colour rises along u and v.
  float billow;
  std::array<float, 3> phases;
  float distortion, blur;  // In pixels.
  float sharpness;         // Of a solid one's outline; 0 for a soft one.
  int32_t x0, y0, x1, y1;  // The pixels that it may touch; x1 and y1 are left out.
};

// A square of the film. Its pixels are in columns four wide, so that a vector covers a small patch.
struct alignas(64) Tile {
  static constexpr uint32_t kSide = 32, kColumn = 4;
  using Plane = std::array<float, size_t{kSide} * kSide>;
  static constexpr uint32_t index(uint32_t x, uint32_t y) {
    return (x / kColumn * kSide + y) * kColumn + x % kColumn;
  }

  Plane depth;  // The scene's. Solid sprites bring it nearer.
  // `draw` adds light to the first three and depth x alpha to the last, and dims the fourth. `bend` adds x, y
  // and blur to the first three, and lowers the fourth to the nearest heat's depth.
  std::array<Plane, 5> sums;
  int32_t x, y;
};

struct Routines {
  // Returns whether any particle has reached the end of its life.
  bool (*advance)(Block& block, const Forces& forces);
  // The splats in `order` go from front to back.
  void (*draw)(Tile& tile, const Splat* splats, const uint32_t* order, size_t count);
  void (*bend)(Tile& tile, const Splat* splats, const uint32_t* order, size_t count);
};

// `isa` is one of cpu::available_isas(). Throws Error if this build lacks it.
const Routines& routines_for(const std::string& isa);

}  // namespace lambent::effects

extern "C" {
// NOLINTBEGIN(readability-identifier-naming): exported names, which follow their libraries'.
#pragma GCC visibility push(default)
extern const lambent::effects::Routines lambent_routines_scalar;
extern const lambent::effects::Routines lambent_routines_baseline;
extern const lambent::effects::Routines lambent_routines_avx2;
extern const lambent::effects::Routines lambent_routines_avx512;
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
}
