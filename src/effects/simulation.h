#pragma once

#include "effects/swarm.h"

namespace lambent::effects {

inline constexpr double kMostSteps = 1e6;

// All the effects of a scene, in steps of a fixed length from `effects.lead_in` before time 0. Its state
// depends on the scene and the number of steps alone, so a frame is the same however it is reached.
class Simulation {
 public:
  // The scene must be valid. Keeps no reference to it. Throws Error.
  Simulation(const Scene& scene, const Routines& routines);
  ~Simulation();
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  // Whether it is that scene's, and not yet past that time.
  bool leads_to(const Scene& scene, double time) const;
  // Throws Error if that time is more than kMostSteps from the start.
  void check_reach(double time) const;
  // Takes the steps that end by then. Throws Error.
  void advance_to(double time);

  // The kilograms in each holder, and in kAir, kSpilled and kSupply. Their sum is constant.
  std::vector<std::pair<std::string, double>> masses() const;
  size_t particle_count() const;

  // These show one of Scene::effects at the time that was last asked for.
  void add_sprites(size_t effect, std::vector<Sprite>& sprites) const;
  struct Soil {
    std::shared_ptr<const Mesh> mesh;  // Null if it is no holder.
    Transform to_world;
  };
  Soil soil(size_t effect);

  Obstacles& obstacles() { return obstacles_; }

 private:
  struct Actor;

  double time_of(uint64_t step) const {
    return static_cast<double>(step) / settings_.rate - settings_.lead_in;
  }
  double steps_until(double time) const;
  Transform frame_at(const EffectSetup& setup, double time) const;
  void make_holder(Actor& actor);
  void step();
  void dig(Actor& actor);
  double draw_soil(const Actor& actor, double kilograms);
  void move_soil(Actor& actor);
  void raise_dust(Actor& actor, const Vec3f& point, double kilograms);

  const Routines& routines_;
  Settings::Effects settings_;
  std::vector<Object> objects_;
  Obstacles obstacles_;
  std::vector<Actor> actors_;  // One for each effect.
  std::vector<PlacedHolder> holders_;
  uint64_t steps_ = 0;
  double shown_time_;
  double spilled_ = 0, supplied_ = 0;
};

}  // namespace lambent::effects
