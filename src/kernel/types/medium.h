#pragma once

#include "math/transform.h"

namespace lambent::kernel {

inline constexpr uint32_t kBrickBits = 3;

// Voxels in bricks, as scene/voxels.h keeps them.
struct Field {
  Affine<float> to_voxels;  // Voxel i spans i to i + 1.
  Vec3f size;
  uint32_t channels;  // 0 if there is no field.
  uint32_t first_brick, bricks_across, bricks_up;
  float blur;  // 1 interpolates between voxels, and 0 takes the nearest.
  bool fades;  // Towards zeros around it. Otherwise its outermost voxels hold up to its faces.
};

// What varies within a medium. Its cells have a row each in `majorants`: a bound on the extinction there or,
// in empty space, minus the number of empty cells that lie all around.
struct Volume {
  Field density, albedo, glow;
  Affine<float> to_cells;
  Vec3f cells;
  uint32_t first_cell;
};

template <class F>
struct alignas(kRecordAlignment<F>) Medium {
  Rgb<F> extinction;
  Uint<F> volume;  // kNone if it is homogeneous.
  Rgb<F> scattering;
  // What a path is said to hit when it scatters here: a row of `finishes` and `rules` past the real objects.
  Uint<F> object;
  Rgb<F> glow;
  Uint<F> light;  // Its glow's; see emitter_of.
  F anisotropy;
  F ior;            // Of a nested dielectric.
  Uint<F> owner;    // Of a subsurface medium: the material whose surfaces bound it.
  Uint<F> profile;  // Of one that diffuses: its first row in `albedos`. Otherwise kNone.
};

}  // namespace lambent::kernel
