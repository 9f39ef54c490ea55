#include "effects/conveyor.h"

#include <numeric>
#include <utility>

namespace lambent::effects {
namespace {

constexpr uint32_t kAcross = 13;  // Vertices.
constexpr float kParcelsPerWidth = 12;
constexpr float kMostParcels = 1e5;

// A quarter of a circle, from 0 at the end of the band to 1.
float rounded_end(float distance) { return safe_sqrt(1 - square(1 - clamp(distance, 0.f, 1.f))); }

}  // namespace

Conveyor::Conveyor(const Effect& effect, std::vector<Vec3f> path)
    : path_(std::move(path)),
      distances_{0},
      width_(static_cast<float>(effect.setup->width)),
      height_(static_cast<float>(effect.setup->height)),
      speed_(static_cast<float>(effect.setup->speed)) {
  for (size_t i = 1; i < path_.size(); ++i)
    distances_.push_back(distances_.back() + length(path_[i] - path_[i - 1]));
  const Vec3f margin = all_three(width_ + 2 * height_);
  for (const Vec3f& point : path_) reach_.grow(Bounds{point - margin, point + margin});
  const float count = std::ceil(distances_.back() / width_ * kParcelsPerWidth);
  if (!(count >= 1 && count <= kMostParcels)) {
    throw Error(effect.location, "a conveyor's path must have a length, of at most {:.0f} times its width",
                kMostParcels / kParcelsPerWidth);
  }
  parcel_length_ = distances_.back() / count;
  // The section is a parabola.
  full_parcel_ = effect.setup->density * parcel_length_ * width_ * height_ * 2 / 3;
  parcels_.assign(to_uint(count) + 1, full_parcel_ * effect.setup->fill);
  parcels_.front() = 0;
}

double Conveyor::mass() const { return std::accumulate(parcels_.begin(), parcels_.end(), 0.0); }

Conveyor::Section Conveyor::section_at(float distance) const {
  const auto point_at = [&](float s) {
    s = clamp(s, 0.f, distances_.back());
    const size_t i =
        std::ranges::upper_bound(distances_.begin(), distances_.end() - 1, s) - distances_.begin();
    return mix(path_[i - 1], path_[i],
               ratio_or_zero(s - distances_[i - 1], distances_[i] - distances_[i - 1]));
  };
  // A chord turns gradually at a corner, so the sections there do not cross.
  const Vec3f along = normalize_or(point_at(distance + width_) - point_at(distance - width_), {0, 0, 1});
  const Vec3f across = normalize_or(cross({0, 1, 0}, along), {1, 0, 0});
  return {point_at(distance), along, across, cross(along, across)};
}

float Conveyor::distance_along(const Vec3f& point) const {
  float best = 0, nearest = kHuge;
  for (size_t i = 1; i < path_.size(); ++i) {
    const Vec3f leg = path_[i] - path_[i - 1];
    const float share = clamp(ratio_or_zero(dot(point - path_[i - 1], leg), length_squared(leg)), 0.f, 1.f);
    const float apart = length_squared(path_[i - 1] + leg * share - point);
    if (apart < nearest) nearest = apart, best = mix(distances_[i - 1], distances_[i], share);
  }
  return best;
}

size_t Conveyor::parcel_at(float distance) const {
  return std::min(static_cast<size_t>(distance / parcel_length_ + 1 - advance_), parcels_.size() - 1);
}

std::optional<Contact> Conveyor::touch(const Vec3f& point, float slack) const {
  if (max_component(max(reach_.lower - point, point - reach_.upper)) > 0) return {};
  const float distance = distance_along(point);
  const auto [centre, along, across, up] = section_at(distance);
  const float side = 2 * dot(point - centre, across) / width_, above = dot(point - centre, up);
  const float height =
      height_ * min(load_of(static_cast<ptrdiff_t>(parcel_at(distance))), 1.f) * (1 - square(side));
  const bool is_beyond = abs(dot(point - centre, along)) > parcel_length_;
  if (is_beyond || abs(side) > 1 || above > height + slack || above < -0.3f) return {};
  return Contact{point + up * (height - above), up, along * speed_};
}

void Conveyor::add(const Vec3f& point, double kilograms) {
  parcels_[parcel_at(distance_along(point))] += kilograms;
  mark_changed();
}

void Conveyor::feed(double kilograms, double seconds) {
  if (kilograms <= 0) return;
  const double brought =
      std::min<double>(speed_ * seconds / parcel_length_, advance_ + std::ssize(parcels_) - 1);
  double left = kilograms;
  for (size_t i = 1; i < parcels_.size() && advance_ + static_cast<double>(i - 1) < brought; ++i) {
    const double part = kilograms * std::min(brought - advance_ - static_cast<double>(i - 1), 1.0) / brought;
    parcels_[i] += part;
    left -= part;
  }
  parcels_.front() += left;
  mark_changed();
}

// What is heaped above the full height slides back along the belt, and forwards once there is no room behind.
void Conveyor::level_off() {
  const auto pass_on = [&](double& from, double& to) {
    const double moved = std::max(from - full_parcel_, 0.0);
    from -= moved;
    to += moved;
  };
  for (size_t i = parcels_.size() - 1; i > 1; --i) pass_on(parcels_[i], parcels_[i - 1]);
  for (size_t i = 0; i + 1 < parcels_.size(); ++i) pass_on(parcels_[i], parcels_[i + 1]);
}

double Conveyor::step(double seconds, const Vec3f& /*up*/) {
  if (speed_ > 0 && mass() > 0) mark_changed();
  level_off();
  // What a full belt has no room for falls off its end.
  double fallen = std::max(parcels_.back() - full_parcel_, 0.0);
  parcels_.back() -= fallen;
  // Soil leaves as its parcel crosses the end, and not in bursts.
  double left = std::min<double>(speed_ * seconds / parcel_length_, std::ssize(parcels_));
  while (left > 0) {
    const double move = std::min(left, 1 - advance_);
    const double part = parcels_.back() * move / (1 - advance_);
    last_load_ = static_cast<float>(parcels_.back() / (1 - advance_) / full_parcel_);
    parcels_.back() -= part;
    fallen += part;
    left -= move;
    advance_ += move;
    if (advance_ < 1 - 1e-9) continue;
    fallen += parcels_.back();
    parcels_.pop_back();
    parcels_.push_front(0);
    advance_ = 0;
    ++passed_;
  }
  return fallen;
}

Birth Conveyor::outlet(Dice& dice) const {
  const auto [centre, along, across, up] = section_at(distances_.back());
  const float size = std::cbrt(min(last_load_, 1.f)), side = dice() + dice() - 1;
  const float above = height_ * square(size) * (0.2f + 0.6f * dice() * (1 - square(side)));
  return {centre + across * (0.4f * width_ * size * side) + up * (above + 0.04f * width_), along,
          along * speed_};
}

// The share of a full load that a parcel has over its part of the belt. The ends stand for those beyond them.
float Conveyor::load_of(ptrdiff_t parcel) const {
  const auto i = static_cast<size_t>(std::clamp<ptrdiff_t>(parcel, 1, std::ssize(parcels_) - 1));
  return static_cast<float>(parcels_[i] / full_parcel_ / (i + 1 == parcels_.size() ? 1 - advance_ : 1));
}

Mesh Conveyor::make_mesh() const {
  std::vector<Vec3f> points;
  std::vector<Vec2f> uvs;
  std::vector<bool> has_soil;
  const float whole = distances_.back();
  for (ptrdiff_t ring = -1; ring < std::ssize(parcels_); ++ring) {
    const float distance =
        clamp(static_cast<float>(static_cast<double>(ring) + advance_) * parcel_length_, 0.f, whole);
    const float on_belt =
        distance - static_cast<float>((static_cast<double>(passed_) + advance_) * parcel_length_);
    constexpr std::array kSmoothing{1.f, 5.f, 10.f, 10.f, 5.f, 1.f};
    float load = 0;
    for (size_t i = 0; i < kSmoothing.size(); ++i)
      load += kSmoothing[i] / 32 * load_of(ring - 2 + static_cast<ptrdiff_t>(i));
    // A thinner stream is both narrower and lower, so it ends in a point that lies on the belt.
    const float size = std::cbrt(clamp(load, 0.f, 1.f)), start = rounded_end(distance / (0.5f * width_));
    const float half_width = 0.5f * width_ * size * start;
    const float height = height_ * square(size) * start * rounded_end((whole - distance) / height_);
    const auto [centre, along, across, up] = section_at(distance);
    for (uint32_t i = 0; i < kAcross; ++i) {
      const float side = 2 * to_float(i) / (kAcross - 1) - 1, x = side * half_width;
      const float lump = 1 + 0.22f * (clods(x / width_, on_belt / width_) - 0.3f);
      points.push_back(centre + across * (x * min(lump, 1.f)) + up * (height * (1 - square(side)) * lump));
      uvs.push_back({x, -on_belt});
      has_soil.push_back(load > 0);
    }
  }
  return grid_mesh(kAcross, points, uvs, has_soil);
}

}  // namespace lambent::effects
