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
inline constexpr uint32_t kSeenByCamera = 1;
inline constexpr uint32_t kSeenByDiffuse = 2;
inline constexpr uint32_t kSeenBySpecular = 4;
inline constexpr uint32_t kSeenByTransmission = 8;
inline constexpr uint32_t kSeenByPaths = 15;
inline constexpr uint32_t kBlocksShadows = 16;
inline constexpr uint32_t kDimsShadows = 32;
// What stays when a shadow catcher is lit without the ordinary objects has its bits again, this much higher.
inline constexpr int kWhenBareShift = 8;
// The rays that pass through culled faces: all but those of shadows.
inline constexpr uint32_t kRaysThatCull = kSeenByPaths | kSeenByPaths << kWhenBareShift;

}  // namespace lambent
