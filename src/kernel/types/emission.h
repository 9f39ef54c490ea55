#pragma once

#include "kernel/types/passes.h"
#include "kernel/types/photons.h"
#include "math/ray.h"

namespace lambent::kernel {

inline constexpr uint32_t kMostTargets = 24;

// The visibility bits of all rays that lobes scatter.
inline constexpr uint32_t kSeenByLobes = kSeenByPaths & ~kSeenByCamera;

// What an object is to photons. The lowest bits are the visibility bits of the rays that find it.
inline constexpr int kPassesShift = 4;        // Those of the rays that go through it,
inline constexpr int kPassesDirectShift = 8;  // and the same on their way to a light.
inline constexpr uint32_t kCastsCaustics = 1 << 12;
inline constexpr uint32_t kReceivesPhotons = 1 << 13;
inline constexpr uint32_t kRelaysPhotons = 1 << 14;  // Those of a caustic, which then light other things.

// What a light is to photons.
template <class F>
struct alignas(kRecordAlignment<F>) PhotonSource {
  F chance;
  F share;                           // Of its lamp's power.
  Uint<F> inner_media, outer_media;  // The MediumStack where its photons start.
  F lamp_start, lamp_chance;         // Its lamp's part of Emission::light_shares.
  Vec2<F> unused;
};

// Where photons start and what they are aimed at. A photon takes a light and one of some spheres, and goes
// through that; from inside it, it goes wherever the light shines. Where spheres overlap, only the densest
// keeps its photons, which so stay evenly spaced. Any ray's density has a closed form.
struct Emission {
  uint32_t light_count, target_count;
  std::array<Vec4f, kMostTargets> targets;        // Centres and radii.
  std::array<float, kMostTargets> target_shares;  // Each up to its own end, as are `light_shares`.
  Bounds world;
  // By light, the distant ones first.
  const float* light_shares;
  const PhotonSource<float>* sources;
  const uint32_t* objects;
};

// How far the photons of `path` spread their light, which goes by the size of a pixel where they land.
struct PhotonReach {
  Vec3f eye{};
  float least_radius = 0, radius_per_distance = 0;
  float worth = 0;  // Of the round's photon paths, against one path from the camera.
  uint32_t moments = 1;
  float lamp_reach = 0;  // This near to a lamp, any surface or medium sends its photons on.
  float widening = 1;    // The most by which a sparse photon's radius is then multiplied, on a surface.
  float gain = 1;        // A factor on `worth` for that, where the event next to the light is not sharp.
};

enum class PhotonMode : uint32_t {
  kImportance,  // They start at the camera, to show where light matters.
  kGlobal,
  kSharp,    // They follow sharp lobes alone.
  kCasting,  // They start with a narrow lobe or beside their lamp, and are weighed against paths from the
             // camera.
};

struct PhotonJob {
  PhotonMode mode;
  uint32_t seed;
  Emission emission;
  PhotonReach reach;
  // If not 0, so many paths make one lattice. That is far more even than a sequence, but only as a whole.
  uint32_t lattice_size = 0;
};

// The other sweeps follow rules of their own, which photons know nothing of.
inline bool takes_photons(const Sweep& sweep) { return !sweep.is_bare && sweep.aims_only != kSeenByPaths; }

struct CausticsView {
  Emission emission;
  PhotonReach reach;
  PhotonMapView map;
};

}  // namespace lambent::kernel
