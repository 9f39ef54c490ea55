#include "effects/ground.h"

#include <numeric>
#include <utility>

namespace lambent::effects {
namespace {

constexpr double kSlidesPerSecond = 144;
constexpr double kSettled = 0.004;  // The share of a cell's side by which a slope may stay too steep.

}  // namespace

Ground::Ground(const EffectSetup& setup, const Vec3f& centre, const Obstacles& obstacles)
    : kilograms_per_metre_(setup.density * square(setup.cell)) {
  const Vec2f half{static_cast<float>(setup.size.x / 2), static_cast<float>(setup.size.y / 2)};
  cells_ = Cells::covering(half * -1.f, half, static_cast<float>(setup.cell));
  is_disturbed_.resize(cells_.count());
  const auto rise = static_cast<float>(std::tan(radians(setup.repose)) * setup.cell);
  for (uint32_t cell = 0; cell < cells_.count(); ++cell) {
    const Vec3f p = cells_.point(cell, 0);
    const std::optional<float> floor = obstacles.floor_below(centre + cells_.point(cell, 0.1f * cells_.side));
    floors_.push_back(floor ? *floor - centre.y : 0);
    lumps_.push_back(clods(p.x, p.z));
    steepest_.push_back(rise * (1 + 0.2f * value_noise(p.x * 1.7f, p.z * 1.7f, 2)));
    double depth = 0;
    for (const auto& [x, z, radius, height] : setup.mounds)
      depth += height * smooth_step(static_cast<float>(1 - std::hypot(p.x - x, p.z - z) / radius));
    // The layer ends in a slope, so that it meets the floor at the border.
    const double to_border = std::max(std::min(half.x - abs(p.x), half.y - abs(p.z)), 0.f);
    depth = setup.depth + depth * (1 + 0.14 * value_noise(p.x * 0.9f, p.z * 0.9f, 3));
    depths_.push_back(std::min(depth, to_border * rise / setup.cell));
  }
  for (uint32_t cell = 0; cell < cells_.count(); ++cell) {
    if (depths_[cell] > 0) disturb(cell);
  }
  step(2, {0, 1, 0});
}

double Ground::mass() const {
  return std::accumulate(depths_.begin(), depths_.end(), 0.0) * kilograms_per_metre_;
}

std::optional<Contact> Ground::touch(const Vec3f& point, float slack) const {
  const uint32_t cell = cells_.cell_at(point);
  if (cell == kNone || point.y > height(cell) + slack + cells_.side || point.y < floors_[cell] - 0.5f)
    return {};
  const auto slope = [&](int dx, int dz) {
    const uint32_t ahead = cells_.beside(cell, dx, dz), behind = cells_.beside(cell, -dx, -dz);
    return ahead == kNone || behind == kNone
               ? 0
               : static_cast<float>(height(ahead) - height(behind)) / (2 * cells_.side);
  };
  const Vec3f normal{-slope(1, 0), 1, -slope(0, 1)};
  const float above = dot(point - cells_.point(cell, static_cast<float>(height(cell))), normal);
  if (above > slack) return {};
  return Contact{point - Vec3f{0, above, 0}, normalize(normal)};
}

void Ground::add(const Vec3f& point, double kilograms) {
  const uint32_t cell = cells_.cell_at(point);
  depths_[cell] += kilograms / kilograms_per_metre_;
  disturb(cell);
}

double Ground::take(double kilograms) {
  const double held = mass(), taken = std::min(kilograms, held);
  if (taken <= 0) return 0;
  for (double& depth : depths_) depth *= 1 - taken / held;
  mark_changed();
  return taken;
}

double Ground::cut(const Vec3f& from, const Vec3f& to, double kilograms) {
  const uint32_t points = to_uint(min(2 * length(to - from) / cells_.side, 1e4f)) + 1;
  double taken = 0;
  for (uint32_t i = 0; i <= points; ++i) {
    const Vec3f point = mix(from, to, to_float(i) / to_float(points));
    const uint32_t cell = cells_.cell_at(point);
    if (cell == kNone) continue;
    const double depth =
        std::min({height(cell) - point.y, depths_[cell], (kilograms - taken) / kilograms_per_metre_});
    if (depth <= 0) continue;
    depths_[cell] -= depth;
    taken += depth * kilograms_per_metre_;
    disturb(cell);
  }
  return taken;
}

void Ground::disturb(uint32_t cell) {
  const auto note = [&](uint32_t index) {
    if (index == kNone || is_disturbed_[index]) return;
    is_disturbed_[index] = true;
    disturbed_.push_back(index);
  };
  note(cell);
  for (const auto& [dx, dz] : kNeighbours) note(cells_.beside(cell, dx, dz));
  mark_changed();
}

// Each cell that is too steep gives soil to the neighbour that it most exceeds.
void Ground::slide() {
  for (const uint32_t cell : std::exchange(disturbed_, {})) {
    is_disturbed_[cell] = false;
    if (depths_[cell] <= 0) continue;
    double most = kSettled * cells_.side;
    uint32_t lowest = kNone;
    for (const auto& offset : kNeighbours) {
      const uint32_t other = cells_.beside(cell, offset[0], offset[1]);
      if (other == kNone) continue;
      const double excess = height(cell) - height(other) - steepest_[cell] * distance_of(offset);
      if (excess > most) most = excess, lowest = other;
    }
    if (lowest == kNone) continue;
    // More than would just level the two, since soil that has started to slide comes to rest lower.
    const double moved = std::min(0.5 * most + 0.1 * steepest_[cell], depths_[cell]);
    depths_[cell] -= moved;
    depths_[lowest] += moved;
    disturb(cell);
    disturb(lowest);
  }
}

double Ground::step(double seconds, const Vec3f& /*up*/) {
  for (int n = 0; n < std::ceil(seconds * kSlidesPerSecond - 1e-9) && !disturbed_.empty(); ++n) slide();
  return 0;
}

Mesh Ground::make_mesh() const {
  // Where the soil thins out it dips under the floor, so that its outline is not that of the cells.
  const float sunk = 0.15f * cells_.side;
  std::vector<Vec3f> points(cells_.count());
  std::vector<Vec2f> uvs(cells_.count());
  std::vector<bool> has_soil(cells_.count());
  for (uint32_t cell = 0; cell < cells_.count(); ++cell) {
    const bool is_border = cells_.beside(cell, 1, 1) == kNone || cells_.beside(cell, -1, -1) == kNone;
    const float depth = is_border ? 0 : static_cast<float>(depths_[cell]);
    points[cell] = cells_.point(cell, floors_[cell] + depth - sunk + lumps_[cell] * min(0.5f * depth, 0.05f));
    uvs[cell] = {points[cell].x, -points[cell].z};
    has_soil[cell] = depth > 0.5f * sunk;
  }
  return grid_mesh(cells_.columns, points, uvs, has_soil);
}

}  // namespace lambent::effects
