#pragma once

#include "transport/photon_tracer.h"

namespace lambent::transport {

// A part of space that photons should be aimed at.
struct Target {
  Vec3f centre;
  float radius, weight;
};

// At most `count` spheres that hold all the others, whose weights they add up.
std::vector<Target> cluster(std::vector<Target> spheres, size_t count);

// What each object is to photons; see kernel/types/emission.h.
std::vector<uint32_t> photon_traits(const kernel::FlatScene& scene);

// Whether some light looks so small from the camera that paths may seldom find it.
bool has_small_light(const kernel::FlatScene& scene);

// By object. It is empty for a plane.
std::vector<Bounds> object_bounds(const kernel::FlatScene& scene);

// The tables of kernel::Emission.
class EmissionPlan {
 public:
  // It takes lights by their power, and has no targets yet.
  EmissionPlan(const kernel::FlatScene& scene, PhotonTracer& tracer, kernel::PhotonMode mode);

  bool has_light() const { return has_light_; }
  void set_world(const Bounds& world) { emission_.world = world; }
  // Takes the first kMostTargets, by their weights.
  void set_targets(std::span<const Target> targets);
  // Moves `trust` of the photons to the lamps by what their lights were `worth`.
  void favour(std::span<const double> worth, float trust);

  // A view of the tables at the addresses that place(table) gives them.
  template <class Place>
  kernel::Emission view(Place&& place) const {
    kernel::Emission emission = emission_;
    emission.light_shares = place(light_shares_);
    emission.sources = place(sources_);
    emission.objects = place(objects_);
    return emission;
  }
  kernel::Emission view() const {
    return view([](const auto& table) { return table.data(); });
  }

 private:
  struct Lamp {
    kernel::LightRange lights;  // Among all, the distant ones first.
    double first_chance;
  };

  void share_out(std::span<const double> lamp_chances);

  kernel::Emission emission_{};
  std::vector<Lamp> lamps_;
  std::vector<float> light_shares_;
  std::vector<kernel::PhotonSource<float>> sources_;
  std::vector<uint32_t> objects_;
  bool has_light_ = false;
};

}  // namespace lambent::transport
