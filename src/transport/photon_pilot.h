#pragma once

#include "transport/emission.h"
#include "transport/photon_store.h"

namespace lambent::transport {

// What a trial's photons would bring to the mean pixel.
struct PhotonYield {
  double light = 0;
  double blurred_light = 0;  // The part that does not come by sharp events alone.
  double variance = 0;       // Of a sample, were there one photon path for each.
  double bytes_per_path = 0;
  // For each photon, its light and the value of the path tracer's sample that finds the same.
  std::vector<std::pair<float, float>> rivals;
};

// Learns where photons should go. Paths from the camera show where light matters; then each trial of photons
// shows which rays from the lights get there. All of it follows from the scene and its seed.
class PhotonPilot {
 public:
  // `scene` and `tracer` must outlive it.
  PhotonPilot(const kernel::FlatScene& scene, PhotonTracer& tracer, kernel::PhotonMode mode,
              uint32_t camera_paths);

  // Whether any photon can be of use.
  bool has_work() const { return has_work_; }
  // Traces photons as the plan is, and improves it. `reach` is that of the render, for the mode kCasting.
  PhotonYield run_trial(uint32_t paths, const kernel::PhotonReach& reach = {});

  const EmissionPlan& plan() const { return plan_; }
  // The median distance of what the camera sees.
  float view_distance() const { return view_distance_; }
  // The distance from the camera, but no less than half of that.
  float remoteness(const Vec3f& point) const;

 private:
  void survey_view(uint32_t paths, Bounds& world);
  // Paths from the camera for each that set out, in a unit of area or of volume.
  float importance_at(const kernel::Photon<float>& photon) const;
  // Keeps some photons for the whole scene, all casters and all that is seen, in `count` spheres.
  void add_guesses(size_t count, float weight, std::vector<Target>& targets) const;

  const kernel::FlatScene& scene_;
  PhotonTracer& tracer_;
  kernel::PhotonMode mode_;
  EmissionPlan plan_;
  PhotonStore store_;
  PhotonMap importance_;
  Target whole_{};
  std::vector<Target> casters_, seen_;
  float view_distance_ = 0;
  uint32_t trials_ = 0;
  bool has_work_ = false;
};

// Whether any object can cast a caustic, and any receive one.
bool may_have_caustics(const kernel::FlatScene& scene);

}  // namespace lambent::transport
