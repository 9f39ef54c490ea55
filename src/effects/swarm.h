#pragma once

#include <functional>

#include "effects/holder.h"
#include "effects/routines.h"
#include "effects/sprite.h"

namespace lambent::effects {

// A holder where it is now.
struct PlacedHolder {
  Holder* holder;
  Affine<float> to_world, to_local;
  bool is_ground;
};

// What particles move through, over one step.
struct Surroundings {
  const Routines& routines;
  const Obstacles& obstacles;
  std::span<const PlacedHolder> holders;
  Vec3f wind;
  float gravity;
  double time;  // At the end of the step.
  float seconds;
};

// Soil that has left the air.
struct Landing {
  Vec3f point;
  double mass;
  const PlacedHolder* place;  // Null if it is spilled.
  bool raises_dust;
};

// The particles of one emitter. Blocks move apart from one another, so the thread count changes nothing.
class Swarm {
 public:
  // `obstacles` must outlive it.
  Swarm(const Emitter& emitter, float scale, uint32_t seed, const Obstacles& obstacles);

  // birth(dice, share) places a particle that is born that share of the way through the last step.
  using Source = std::function<Birth(Dice&, float)>;
  // Adds `rate` x `amount` particles. Fractions of one are carried over.
  void emit(double amount, float seconds, const Source& birth);
  void emit_burst(const Source& birth);
  // Adds that much soil, in at least one grain.
  void emit_soil(double kilograms, float seconds, const Source& birth);

  // `source` is the holder that the soil comes from, and does not fall back into.
  std::vector<Landing> advance(const Surroundings& around, const Holder* source);

  size_t count() const;
  double mass() const;
  // Appends how they look that many seconds after the last step.
  void add_sprites(float later, std::vector<Sprite>& sprites) const;

 private:
  void add(size_t count, double mass_of_each, float seconds, const Source& birth);
  bool collide(Block& block, const Surroundings& around, const Holder* source,
               std::vector<Landing>& landings) const;

  Emitter emitter_;
  const Obstacles& obstacles_;
  uint32_t seed_, born_ = 0;
  double owed_ = 0;
  std::vector<std::unique_ptr<Block>> blocks_;
};

}  // namespace lambent::effects
