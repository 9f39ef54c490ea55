#pragma once

// A survey follows paths from the camera to the sites of a cache, and judges which need a new point.

#include "kernel/irradiance.h"
#include "kernel/stages/vertex.h"

namespace lambent::kernel {

namespace survey_detail {

// A site needs a point where few serve it, as at an edge; where those were placed for a much coarser image;
// and where points of coarser levels differ by more than the contrast, beyond their noise.
template <class F>
LM_KERNEL Mask<F> needs_point(const Gathering& gathering, const CacheView& cache, const CacheQuery<F>& query,
                              F spacing, const Mask<F>& active) {
  constexpr float kLeastCloseness = 0.15f, kErrors = 2;
  F coverage = 0.f, finest = kHuge, darkest = kHuge, brightest = 0.f;
  F least = kHuge, variances = 0.f, count = 0.f;
  const bool later = gathering.task == GatherTask::kSurveyLater;
  for_each_neighbour(cache, query, later ? gathering.least_coverage : kHuge, active,
                     [&](const Neighbour<F>& next, Mask<F> lanes) {
                       coverage += select(lanes, next.closeness, 0.f);
                       lanes = lanes && next.closeness > kLeastCloseness;
                       const float value = luminance(next.point.light), doubt = kErrors * next.point.error;
                       finest = select(lanes, min(F(next.point.spacing), finest), finest);
                       darkest = select(lanes, min(F(value + doubt), darkest), darkest);
                       brightest = select(lanes, max(F(value - doubt), brightest), brightest);
                       least = select(lanes, min(F(value), least), least);
                       variances += select(lanes, F(square(doubt)), 0.f);
                       count += select(lanes, F(1.f), 0.f);
                     });
  // A point whose few rays all missed the light looks sure of itself, and would split its surroundings down
  // to the finest level. So it is held to be as noisy as its neighbours.
  darkest = max(darkest, least + sqrt(ratio_or_zero(variances, count)));
  const Mask<F> uncovered = coverage < gathering.least_coverage;
  if (later) return uncovered;
  // The square root stands for a display's curve.
  const Mask<F> differs =
      sqrt(brightest) - sqrt(darkest) >= gathering.contrast * sqrt(max(brightest, gathering.white)) &&
      brightest > 0.f;
  return uncovered || finest > spacing * (2.5f * gathering.coarsest_size / gathering.level_size) ||
         ((differs || Mask<F>(gathering.contrast == 0)) && finest > 1.4f * spacing);
}

template <class F>
LM_INLINE F diffuse_share(const Bsdf<F>& bsdf) {
  F sum = 0.f;
  for (uint32_t i = 0; i < bsdf.form->lobe_count; ++i) {
    if (bsdf.form->lobes[i].event.mode == EventMode::kDiffuse) sum += bsdf.views[i].importance;
  }
  return sum * bsdf.chance_scale;
}

}  // namespace survey_detail

// Notes the vertex as its path's site. Returns the lanes whose survey ends here: the others are mostly
// mirror, glass or gap, and may find a better site.
template <class F>
LM_APART Mask<F> survey(const SceneView& scene, const Path<F>& path, const PathVertex<F>& vertex,
                        const CacheQuery<F>& query, F travelled, Mask<F> active) {
  using namespace survey_detail;
  const Gathering& gathering = *scene.gathering;
  const bool later = gathering.task == GatherTask::kSurveyLater;
  const F share = diffuse_share(vertex.bsdf);
  active = active && share > 0.f;
  if (!any(active)) return active;

  const Surface<F>& surface = vertex.surface;
  // Seen aslant, a pixel is a long patch. This is the side of a square of its area.
  const F slant = max(abs(dot(path.ray.direction, surface.normal)), 0.1f);
  const F width = max(path.cone_width + path.cone_spread * travelled, surface.margin);
  const F spacing = later ? width : width * gathering.level_size / sqrt(slant);
  const Mask<F> needy =
      needs_point(gathering, later ? gathering.later : gathering.visible, query, spacing, active);
  const Uint<F> flags =
      select(needy, uint32_t{kNeedsPoint}, 0u) | select(path.depth > 0u, uint32_t{kSeenIndirectly}, 0u);
  std::array<Site<float>, Lanes<F>::kWidth> rows;
  put<F>(rows.data(),
         Site<F>{surface.position, surface.margin, select(vertex.bsdf.front, surface.normal, -surface.normal),
                 path.ray.time, query.normal, spacing, surface.lift, query.bounces, path.media.inner,
                 path.media.outer, flags, path.seed});
  for_each_lane(active, [&](uint32_t i) { gathering.sites[lane(path.account.slot, i)] = rows[i]; });
  return active && share > 0.2f;
}

}  // namespace lambent::kernel
