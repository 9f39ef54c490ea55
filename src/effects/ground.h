#pragma once

#include "effects/holder.h"

namespace lambent::effects {

// A ground or a heap: a depth of soil in each cell, on the scene's own floor. It slides to its angle of
// repose.
class Ground final : public Holder {
 public:
  // Its frame is level, with its origin at `centre`.
  Ground(const EffectSetup& setup, const Vec3f& centre, const Obstacles& obstacles);

  double mass() const override;
  std::optional<Contact> touch(const Vec3f& point, float slack) const override;
  void add(const Vec3f& point, double kilograms) override;
  double take(double kilograms) override;
  double step(double seconds, const Vec3f& up) override;

  // Takes away the soil above a line, up to that much. Returns how much it was.
  double cut(const Vec3f& from, const Vec3f& to, double kilograms);

 private:
  Mesh make_mesh() const override;
  double height(uint32_t cell) const { return floors_[cell] + depths_[cell]; }
  void disturb(uint32_t cell);
  void slide();

  Cells cells_;
  double kilograms_per_metre_;  // Of depth, in one cell.
  std::vector<float> floors_, lumps_;
  std::vector<float> steepest_;  // How far a cell may stand above the next. It varies, as real slopes do.
  std::vector<double> depths_;
  std::vector<uint32_t> disturbed_;  // The cells that may be too steep.
  std::vector<bool> is_disturbed_;
};

}  // namespace lambent::effects
