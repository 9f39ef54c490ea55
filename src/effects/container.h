#pragma once

#include "effects/hollow.h"

namespace lambent::effects {

// A bucket, a bed or a hopper. Its soil is one mass, and its surface follows from that.
class Container final : public Holder {
 public:
  // The surface goes from the first of `shapes` to the second, or is fitted to the hollow if there are none.
  // Throws Error if nothing fits in.
  Container(const Effect& effect, Hollow hollow, std::vector<Mesh> shapes);

  double mass() const override { return mass_; }
  std::optional<Contact> touch(const Vec3f& point, float slack) const override;
  void add(const Vec3f& point, double kilograms) override;
  double take(double kilograms) override;
  double step(double seconds, const Vec3f& up) override;
  Birth outlet(Dice& dice) const override;

  double room() const { return std::max(capacity_ - mass_, 0.0); }
  // While it digs, the ground keeps the soil in.
  void hold_for(double seconds) { held_for_ = seconds; }

 private:
  Mesh make_mesh() const override;
  Mesh morphed_mesh() const;
  float surface(uint32_t cell) const;
  float fill() const { return static_cast<float>(std::min(mass_ / capacity_, 1.0)); }
  void find_lip(const Vec3f& up);
  void find_level();

  Hollow hollow_;
  std::vector<Mesh> shapes_;
  std::vector<uint32_t> holding_, lip_;  // Cells.
  Vec2<double> pours_;
  double kilograms_per_metre_, capacity_ = 0, mass_ = 0, held_for_ = 0;
  Vec3f downhill_{0, 0, 0};  // A level unit vector, or zero while it is upright.
  float lean_ = 0;           // The slope that the soil has taken on towards the lip.
  float drop_ = 0;           // Of the full shape, which so has the volume of the mass.
  bool is_level_found_ = false;
};

}  // namespace lambent::effects
