#include "gather/plan.h"

#include <algorithm>

namespace lambent::gathering {

Plan plan_of(const Settings& settings, const kernel::Constants& scene) {
  const GatherSettings& gi = settings.gather;
  const bool preview = gi.preset == GatherPreset::kPreview;
  Plan plan{};
  // A level that is set moves the preset's other one out of its way.
  plan.max = gi.max.value_or(std::max(gi.min.value_or(0), 0));
  plan.min = gi.min.value_or(std::min(preview ? -4 : -3, plan.max));
  if (plan.min > plan.max)
    throw Error("gi.min is {}, which is above gi.max of {}; swap them", plan.min, plan.max);
  plan.contrast = static_cast<float>(gi.contrast.value_or(preview ? 25 : 20) / 255);
  plan.view_rate = gi.view_rate.value_or(preview ? 10 : 512);
  plan.grades_rates = !preview && !gi.view_rate;
  plan.is_hasty = preview && plan.min < 0 && plan.max == 0;
  plan.sec_rate = gi.sec_rate.value_or(std::max(plan.view_rate / 2, 1u));
  plan.bounces = gi.bounces;
  plan.sequence = gi.sequence;
  plan.scrambling = gi.scrambling;
  plan.seed = gi.seed;
  plan.interpolates = gi.interpolate;
  plan.photons = settings.photons;
  // The maps hold one moment, and a surface that has moved away from its photons would go dark.
  if (scene.has_motion) plan.photons.count = 0;
  plan.bytes = static_cast<size_t>(gi.cache_memory * (1 << 20));
  // Controls and links treat direct light apart, the caustic map would overlap with it, and its weights are
  // those of a cosine.
  const bool may_cache_direct = !scene.sweep.has_controls && !scene.has_links && !plan.has_photons() &&
                                settings.render.importance_sampling;
  // A share as of 8 rays has less noise for smoothing to take, but leaves half as much error again in the
  // points.
  plan.direct_rays = preview && may_cache_direct ? 1 : 0;
  return plan;
}

}  // namespace lambent::gathering
