#pragma once

// What the stages read of the `gather` integrator's caches, which src/gather builds.

#include "kernel/types/passes.h"
#include "kernel/types/photons.h"

namespace lambent::kernel {

// A place at which light can be gathered. Both normals are on the side that is seen. It is a record.
template <class F>
struct alignas(kRecordAlignment<F>) Site {
  Vec3<F> position;
  F margin;  // This and `lift` are its Surface's.
  Vec3<F> normal;
  F time;
  Vec3<F> shading_normal;  // Without bumps.
  F spacing;               // Of the sites around it; 0 where a survey found none.
  Vec3<F> lift;
  Uint<F> bounces;  // How often its light may scatter on the way.
  Uint<F> inner_media, outer_media;
  Uint<F> flags;
  Uint<F> seed;
};

// Site::flags.
inline constexpr uint32_t kNeedsPoint = 1;
inline constexpr uint32_t kSeenIndirectly = 2;

// Light that may scatter this often more is as good as unlimited, so such points stand in for each other.
inline constexpr uint32_t kEnoughBounces = 16;
inline constexpr uint32_t kFencePosts = 8;
// A point serves the surface within this slope of its own, and looks for walls along that slope.
inline constexpr float kCacheSlope = 0.1f;
// Nor does it serve where the normals have a smaller cosine.
inline constexpr float kCacheAgreement = 0.85f;

// The indirect light at a site, and how it changes nearby. x and y lie along `tangent` and normal x tangent.
template <class F>
struct alignas(kRecordAlignment<F>) CachePoint {
  Vec3<F> normal;
  Uint<F> bounces;  // At most kEnoughBounces.
  Vec3<F> tangent;
  F spacing;
  // One over the distance to the nearest wall, anticlockwise from x. Its light stays within their polygon.
  std::array<F, kFencePosts> fence;
  Rgb<F> light;  // Irradiance over pi.
  F error;       // The standard error of its luminance.
  Rgb<F> by_x, by_y;
  Rgb<F> by_tilt_x, by_tilt_y;  // By the x and y of another normal.
};

// A balanced k-d tree, each of whose leaves lists the points that reach into it.
struct CacheView {
  uint32_t point_count, levels;
  // A look-up ends at this sum of closeness. Unless it is kHuge, each list starts with the points that are
  // nearest to its leaf's own. That leaves steps between leaves, and so is for what is seen in a blur.
  float enough;
  const uint32_t* splits;  // From node 1 on: the bits of a float, whose lowest two are the axis.
  const uint32_t* leaf_starts;
  const uint32_t* members;
  const Vec4f* balls;  // By point: its position, and one over its radius.
  const CachePoint<float>* points;
  // By point, class of history and channel: the share of its light that came that way.
  const float* shares;
};

// How one of the scene's automata takes cached light.
struct HistoryReader {
  Automaton automaton;  // Its terminal classes are classes of history, and its rows are `history_rows`.
  uint32_t first_class;
};

enum class GatherTask : uint32_t { kShade, kSurveyVisible, kSurveyLater };

struct Gathering {
  GatherTask task;
  CacheView visible;  // For what the camera sees, in mirrors and through glass too.
  CacheView later;    // For what rays find after a rough surface.
  bool interpolates;
  bool has_photons;
  // If not 0, points also hold the share of direct light that multiple importance sampling gives to so many
  // rays from a diffuse lobe, against one that aims at a light. That is most of a sky, and nothing of a sun.
  float direct_rays;
  uint32_t bounces;
  float sharp_spread;  // The most that a path's cone may spread, for what it finds to count as visible.
  PhotonMapView global, caustic;

  uint32_t class_count;
  const HistoryReader* readers;  // One for each of SceneView::automata.
  const uint32_t* history_rows;

  // Of a survey.
  Site<float>* sites;    // By slot.
  float level_size;      // Pixels from site to site,
  float coarsest_size;   // and the most of any level.
  float contrast;        // From 0 to 1.
  float white;           // Contrast is measured against this luminance, or a brighter point's.
  float least_coverage;  // Sites with less need a point.
};

}  // namespace lambent::kernel
