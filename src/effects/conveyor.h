#pragma once

#include <deque>

#include "effects/holder.h"

namespace lambent::effects {

// A band of soil on a belt. The soil is in parcels that move with the belt, so its shape is carried
// unsmeared.
class Conveyor final : public Holder {
 public:
  // `path` is in the holder's frame. Throws Error if it is too long.
  Conveyor(const Effect& effect, std::vector<Vec3f> path);

  double mass() const override;
  std::optional<Contact> touch(const Vec3f& point, float slack) const override;
  void add(const Vec3f& point, double kilograms) override;
  double take(double /*kilograms*/) override { return 0; }
  double step(double seconds, const Vec3f& up) override;
  Birth outlet(Dice& dice) const override;

  // Kilograms a second, when it is fully loaded.
  double full_flow() const { return full_parcel_ * speed_ / parcel_length_; }
  // Spreads soil evenly over what the last step, of that length, brought onto the belt.
  void feed(double kilograms, double seconds);

 private:
  struct Section {
    Vec3f centre, along, across, up;
  };

  Mesh make_mesh() const override;
  Section section_at(float distance) const;
  float distance_along(const Vec3f& point) const;
  size_t parcel_at(float distance) const;
  float load_of(ptrdiff_t parcel) const;
  void level_off();

  std::vector<Vec3f> path_;
  std::vector<float> distances_;  // Along the path, to each of its points.
  Bounds reach_;
  float width_, height_, speed_, parcel_length_;
  double full_parcel_;
  // Parcel i reaches from i - 1 to i parcel lengths along the path, and `advance_` further.
  std::deque<double> parcels_;
  double advance_ = 0;
  uint64_t passed_ = 0;  // How many have left.
  float last_load_ = 0;  // Of the last to leave.
};

}  // namespace lambent::effects
