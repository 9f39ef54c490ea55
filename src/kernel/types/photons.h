#pragma once

#include "math/vector.h"

namespace lambent::kernel {

// Photon::flags holds the visibility bits of the lobes that may take it, these, its depth and its moment.
inline constexpr uint32_t kDirectPhoton = 1 << 4;    // It comes straight from a light.
inline constexpr uint32_t kCausticPhoton = 1 << 5;   // By way of sharp events alone.
inline constexpr uint32_t kIndirectPhoton = 1 << 6;  // By any other way.
inline constexpr uint32_t kAnyPhoton = kDirectPhoton | kCausticPhoton | kIndirectPhoton;
inline constexpr uint32_t kPhotonInMedium = 1 << 7;
inline constexpr int kPhotonDepthShift = 8;
inline constexpr uint32_t kPhotonDepthMask = 0xfff;
inline constexpr int kPhotonMomentShift = 20;  // Which of the equal parts of the shutter's time it is in.

// Light that has reached a surface, or a point in a medium.
template <class F>
struct alignas(kRecordAlignment<F>) Photon {
  Vec3<F> position;
  F radius;
  Rgb<F> power;       // In a medium, over the scattering coefficient.
  Uint<F> history;    // Its latest event, or kNone.
  Vec3<F> direction;  // Back along its way.
  Uint<F> flags;
  Uint<F> normal;  // Geometric, on the side that it came from, in ten bits an axis.
  Uint<F> light;   // See emitter_of.
  // See kernel/photons/caustics.h: the odds of the camera's way, and of merges nearer to the light.
  F rivalry, later_odds;
};

inline constexpr int kLobeBits = 4;

// Something that happened to a photon. It names lobes, and so holds for any set of passes.
template <class F>
struct alignas(kRecordAlignment<F>) PhotonEvent {
  Uint<F> earlier;  // The one before it, nearer to the light, or kNone.
  Uint<F> object;
  Uint<F> lobes;  // Those of red, green and blue.
  Uint<F> unused;
};

// The rows of PhotonGrid's columns.
enum PhotonColumn : uint32_t { kPhotonX, kPhotonY, kPhotonZ, kPhotonReach, kPhotonRow, kPhotonColumnCount };
// A search may read this many words past a column's last photon.
inline constexpr uint32_t kPhotonPadding = 16;

// Photons are sorted into the buckets of a hashed grid, which has a level for each size of them; see
// kernel/photons/search.h.
struct PhotonGrid {
  uint32_t bucket_mask;
  uint32_t column_size;
  uint32_t level_shift;                  // The bits of a radius that do not decide its level.
  std::array<uint32_t, 2> first_levels;  // On surfaces, and in media.
  std::array<uint32_t, 2> level_ends;
  uint32_t moments;  // Into which the shutter's time is divided.
  Bounds bounds;     // Of all that the photons reach.
};

struct PhotonMapView : PhotonGrid {
  const Photon<float>* photons;
  const PhotonEvent<float>* events;
  const uint32_t* buckets;  // The first photon of each.
  const uint32_t* columns;  // What a search needs of each photon, one kind of word after another.
};

}  // namespace lambent::kernel
