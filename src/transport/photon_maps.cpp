#include <algorithm>

#include "math/sobol.h"
#include "transport/photon_pilot.h"

namespace lambent::transport {
namespace {

// `widest` is the greatest radius, over the distance from the camera.
PhotonMap trace_map(const kernel::FlatScene& scene, PhotonTracer& tracer, kernel::PhotonMode mode,
                    const PhotonLimits& limits, float radius, float widest) {
  constexpr float kNeighbours = 40;
  constexpr int kTrials = 3;
  const auto trial_size = static_cast<uint32_t>(std::clamp<size_t>(limits.photons / 32, 4096, 32768));
  PhotonPilot pilot(scene, tracer, mode, trial_size);
  PhotonMap map;
  if (!pilot.has_work()) return map;
  for (int trial = 0; trial < kTrials; ++trial) pilot.run_trial(trial_size);
  PhotonStore store;
  store.trace(tracer, {mode, hash(hash(scene.seed) + static_cast<uint32_t>(mode)), pilot.plan().view(), {}},
              limits);
  store.fit_radii(kNeighbours * square(radius),
                  [&](const Vec3f& point) { return pilot.remoteness(point) * widest * radius; });
  store.build(1, false, map);
  return map;
}

}  // namespace

PhotonMaps trace_photon_maps(const kernel::FlatScene& scene, PhotonTracer& tracer,
                             const PhotonBudget& budget) {
  PhotonMaps maps;
  if (budget.count == 0) return maps;
  tracer.expect_many();
  const bool has_caustics = may_have_caustics(scene);
  // Where few paths leave a photon, the limit on paths ends the work.
  const auto limits = [&](uint64_t paths_per_photon) {
    return PhotonLimits{static_cast<uint32_t>(std::min<uint64_t>(paths_per_photon * budget.count, 1u << 30)),
                        budget.count, budget.bytes / (has_caustics ? 2 : 1)};
  };
  maps.global = trace_map(scene, tracer, kernel::PhotonMode::kGlobal, limits(16), budget.radius, 0.125f);
  if (has_caustics)
    maps.caustic = trace_map(scene, tracer, kernel::PhotonMode::kSharp, limits(4), budget.radius, 0.03f);
  return maps;
}

}  // namespace lambent::transport
