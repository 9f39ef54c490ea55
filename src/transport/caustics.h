#pragma once

#include "transport/emission.h"
#include "transport/launcher.h"

namespace lambent::transport {

// The photons that a few samples of every pixel merge with.
struct PhotonRound {
  EmissionPlan plan;
  kernel::PhotonReach reach{};
  PhotonMap map;

  // A view of the tables at the addresses that place(table) gives them.
  template <class Place>
  kernel::CausticsView view(Place&& place) const {
    return {plan.view(place), reach, map.view(place)};
  }
  kernel::CausticsView view() const { return {plan.view(), reach, map.view()}; }
};

struct CausticsOptions {
  bool insists;  // Otherwise a pilot decides whether photons are worth their cost.
  size_t bytes;
  float radius;  // A factor.
  float rate;    // Photon paths for each sample; 0 leaves it to the pilot.
};

using MakeLauncher = std::function<std::unique_ptr<Launcher>()>;

// Has the path tracer of `launcher` merge with photons. They follow from the scene and the samples' indices
// alone, so a RenderState needs to hold nothing of them. If `launcher` traces none, one from `make_helper`
// does. `scene` must outlive the result.
std::unique_ptr<Launcher> with_caustics(std::unique_ptr<Launcher> launcher, const kernel::FlatScene& scene,
                                        const CausticsOptions& options, MakeLauncher make_helper);

}  // namespace lambent::transport
