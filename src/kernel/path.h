#pragma once

#include "kernel/film.h"
#include "kernel/lights/tree.h"
#include "kernel/medium.h"
#include "math/sobol.h"

namespace lambent::kernel {

// Going straight through a surface does not count towards the depth, so it has its own limit.
inline constexpr uint32_t kMaxCrossings = 1024;

// All that a path carries from one stage to the next, on every back end. It is a record.
template <class F>
struct alignas(kRecordAlignment<F>) Path {
  Ray<F> ray;
  Rgb<F> throughput;
  // The last scattering event, for weighing a light that the ray finds against sampling it.
  F density;
  Receiver<F> receiver;  // Until there is such an event, its position is the pixel's top left corner.
  // Undoes, for roulette, what refraction and guiding have done to the throughput: a guided path is faint
  // because it is heading for the light.
  F worth_scale;
  // The ray stands for a cone: its width at the origin, and its growth per unit of distance.
  F cone_width, cone_spread;
  Uint<F> depth;      // Scattering events so far.
  Uint<F> crossings;  // Surfaces that it has gone straight through.
  Uint<F> seed;       // From the render's seed and the pixel.
  // Its sample's index, bit-reversed, in the high half; in the low half, which branch of a split path it is.
  Uint<F> index_and_branch;
  MediumStack<F> media;
  Account<F> account;
};

// Light that reaches a path unless something is in its way. It is a record.
template <class F>
struct alignas(kRecordAlignment<F>) ShadowRay {
  Ray<F> ray;
  Rgb<F> light;
  Uint<F> light_index;  // See emitter_of.
  MediumStack<F> media;
  Account<F> account;
  Branch<F> branch;
  // With a light cache: the bin that learns from what arrives, or kNone, and a factor on that.
  Uint<F> bin;
  F bin_scale;
  F unused;
};

// Each use of random numbers has a name, and gets four of them at each vertex.
enum class Dimension : uint32_t {
  kFilmAndLens,
  kTime,
  kLight,       // The point on a light; the choice of light.
  kScatter,     // The direction; the lobe; roulette.
  kAssignment,  // Of direct light and of the next ray to lobes, for passes.
  kFlight,      // The distance to an event in a medium; the channel that draws it; a seed for more.
};

// Depends only on the seed, the pixel, the sample's index, the branch, the vertex and the dimension.
// Where a vertex needs a dimension several times, each has a `turn`.
template <class F>
LM_INLINE Uint<F> seed_of(const Path<F>& path, Dimension dimension, uint32_t turn) {
  const Uint<F> vertex = path.depth + path.crossings;
  const Uint<F> use = (path.index_and_branch << 16) | (vertex << 4) | static_cast<uint32_t>(dimension);
  return hash((path.seed ^ hash(turn)) + use * 0x9e3779b9u);
}

template <class F>
LM_INLINE Vec4<F> random(const Path<F>& path, Dimension dimension, uint32_t turn = 0) {
  return sobol<F>(path.index_and_branch & 0xffff0000u, seed_of(path, dimension, turn));
}

template <class F>
LM_INLINE F one_random(const Path<F>& path, Dimension dimension) {
  return van_der_corput<F>(path.index_and_branch & 0xffff0000u, seed_of(path, dimension, 0));
}

// Error per ray is least for thresholds from 1/16 to 1/4, and up to twice as great at 1.
inline constexpr float kFullWorth = 0.125f;

// Russian roulette for the paths that are worth less than `full_worth`. Returns the lanes that go on.
template <class F>
LM_INLINE Mask<F> survives(Path<F>& path, float full_worth, F u) {
  const F worth = max_component(path.throughput) * path.worth_scale;
  const F chance = min(worth * (1 / full_worth), 1.f);
  path.throughput = path.throughput / chance;
  return u < chance && average(path.throughput) < kHuge;
}

// Veach's power heuristic, for densities up to kHuge.
template <class F>
LM_INLINE F mis_weight(F used, F other) {
  return select(used == kHuge, 1.f, 1.f / (1.f + square(min(other / used, 1e18f))));
}

// The weight of a light that the path's ray finds, and that aiming at lights has the density `rival` for.
template <class F>
LM_INLINE F finding_weight(const SceneView& scene, const Path<F>& path, F rival) {
  if (scene.skips_next_event) return 1.f;
  const uint32_t aims_only = scene.sweep.aims_only | scene.sweep.aims_only << kWhenBareShift;
  return select(path.account.has(aims_only) && path.density != kHuge, 0.f, mis_weight(path.density, rival));
}

}  // namespace lambent::kernel
