#pragma once

#include "kernel/types/scene.h"
#include "scene/settings.h"

namespace lambent::gathering {

// The settings of `gi`, with the preset applied.
struct Plan {
  int32_t min, max;
  float contrast;  // From 0 to 1.
  uint32_t view_rate, sec_rate, bounces;
  bool grades_rates;  // Coarse points get more rays than `view_rate`, and the finest fewer.
  bool is_hasty;      // Points are sparser, and a pixel gets its own only for contrast.
  GatherSequence sequence;
  GatherScrambling scrambling;
  uint32_t seed;
  bool interpolates;
  float direct_rays;  // See kernel::Gathering.
  Settings::Photons photons;
  size_t bytes;  // For the irradiance cache.

  bool has_photons() const { return photons.count > 0 && bounces > 0; }
  bool has_visible_points() const { return bounces > (has_photons() ? 1 : 0); }
  bool has_later_points() const { return bounces > 0 && !has_photons(); }
};

// Throws Error.
Plan plan_of(const Settings& settings, const kernel::Constants& scene);

}  // namespace lambent::gathering
