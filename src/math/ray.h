#pragma once

#include "math/vector.h"

namespace lambent {

template <class F>
struct alignas(kRecordAlignment<F>) Ray {
  Vec3<F> origin;
  F reach;            // How far it goes.
  Vec3<F> direction;  // A unit vector.
  F time;             // From 0 to 1 over the shutter.
};

template <class F>
struct alignas(kRecordAlignment<F>) Hit {
  F distance;
  F u, v;          // The weights of a triangle's second and third vertices.
  Uint<F> object;  // kNone for a miss.
  Uint<F> triangle;
  Vec3<F> unused;
};

// An object has some of these bits, and a ray meets the objects that have one of its own.
inline constexpr uint32_t kSeenByPaths = 1;
inline constexpr uint32_t kBlocksShadows = 2;
inline constexpr uint32_t kDimsShadows = 4;

}  // namespace lambent
