#pragma once

// Subsurface scattering is a random walk in a medium, from a diffuse entry to a diffuse exit. Only the exit
// counts as an event, so the whole walk is one diffuse transmission. No lights are sampled on the way, which
// frees Path::receiver: its normal holds the walk's albedo, and the x of its position the steps so far.

#include "kernel/lobes/phase.h"
#include "kernel/stages/diffusion.h"

namespace lambent::kernel {

// The albedo of one event with which a thick slab has that of `color`: van de Hulst's relation, in the fit
// that OpenPBR Surface gives.
template <class F>
LM_INLINE F single_scattering_albedo(F color, F g) {
  const F s = 4.09712f + 4.20863f * color - sqrt(polynomial(color, 9.59217f, 41.6808f, 17.7126f));
  return clamp((1.f - s * s) / (1.f - g * s * s), 1e-4f, 1.f);
}

// For the lanes that have taken the lobe of kind kSubsurface.
template <class F>
LM_APART void begin_walk(const Lobe<F>& lobe, const Mask<F>& lanes, Path<F>& path) {
  path.media.enter(lobe.table, lanes);
  // The lanes share a form, and one that diffuses has no extinction.
  if (any(lanes && lobe.k.x == 0.f)) return begin_diffusion(lobe.color, lanes, path);
  for (int c = 0; c < 3; ++c) {
    path.receiver.normal[c] =
        select(lanes, single_scattering_albedo(lobe.color[c], lobe.exponent), path.receiver.normal[c]);
  }
  path.receiver.position.x = select(lanes, 0.f, path.receiver.position.x);
}

// In white matter the length of a walk has no finite mean. So late steps grow longer, each standing for
// the square of that many, which leaves the distance over which light diffuses as it is.
template <class F>
LM_INLINE void fit_to_walk(const Path<F>& path, Mask<F> walks, Medium<F>& medium) {
  walks = walks && medium.profile == uint32_t{kNone};
  constexpr float kExactSteps = 64;
  const F stretch = select(walks, max(path.receiver.position.x * (1 / kExactSteps), 1.f), 1.f);
  Rgb<F> albedo = path.receiver.normal;
  if (any(stretch > 1.f)) {
    for (int c = 0; c < 3; ++c)
      albedo[c] = select(stretch > 1.f, exp(log(albedo[c]) * square(stretch)), albedo[c]);
  }
  medium.extinction = medium.extinction / stretch;
  medium.scattering = select(walks, medium.extinction * albedo, medium.scattering);
}

// For walks and probes whose ray has not scattered: returns those that stay inside. They ignore the surfaces
// of other materials, such as a floor that their object is sunk in. Where they pass a surface, `u` becomes 1
// and the distance just past it.
template <class F>
LM_INLINE Mask<F> stays_under(const SceneView& scene, const Medium<F>& medium, const Mask<F>& active,
                              Path<F>& path, Hit<F>& hit) {
  const Mask<F> probes = active && medium.profile != uint32_t{kNone};
  const Mask<F> unaimed = probes && path.ray.reach == 0.f;
  const Mask<F> met = active && !unaimed && hit.object != uint32_t{kNone};
  Mask<F> passes = met && fetch<F>(scene.finishes, select(met, hit.object, 0u)).material != medium.owner;
  if (any(probes)) {
    const Mask<F> found = probes && met && !passes;
    if (any(found))
      passes = passes || found != probe_emerges(scene, select(probes, medium.profile, 0u), hit, found, path);
    path.throughput = only(!probes || unaimed || met, path.throughput);
  }
  const F margin = 64 * kEpsilon * (max_component(abs(path.ray.origin)) + hit.distance);
  hit.distance = select(passes, hit.distance + margin, hit.distance);
  hit.u = select(passes, 1.f, hit.u);
  return passes || unaimed;
}

// One step, to the event that `march` has put in `hit`. Returns the lanes that go on.
template <class F>
LM_APART Mask<F> walk_on(const SceneView& scene, const Hit<F>& hit, const Mask<F>& active, Path<F>& path) {
  const Vec4<F> u = random(path, Dimension::kScatter);
  const Medium<F> medium = fetch<F>(scene.media, path.media.current(), true);
  const Mask<F> probes = medium.profile != uint32_t{kNone};
  if (any(probes)) advance_probe(scene, select(probes, medium.profile, 0u), hit.distance, u, probes, path);
  const Vec3<F> turned = normalize(sample_phase<F>(medium.anisotropy, path.ray.direction, {u.x, u.y}));
  path.ray.origin += only(!probes, path.ray.direction * hit.distance);
  path.ray.direction = select(hit.u == 0.f && !probes, turned, path.ray.direction);
  path.receiver.position.x += select(probes, F(0.f), F(1.f));
  path.crossings += 1u;
  return active && path.crossings < uint32_t{kMaxCrossings} &&
         survives(path, scene.skips_roulette ? kTiny : kFullWorth, u.w);
}

}  // namespace lambent::kernel
