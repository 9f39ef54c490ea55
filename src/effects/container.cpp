#include "effects/container.h"

#include <utility>

namespace lambent::effects {
namespace {

constexpr double kPouringTime = 0.2;  // Seconds in which all but 1 / e of an excess leaves.
constexpr double kLastCrumbs = 1e-3;  // A share of the capacity that leaves at once.
constexpr float kUpright = 0.05f;     // The sine of a tilt that gives no side to pour from.

}  // namespace

Container::Container(const Effect& effect, Hollow hollow, std::vector<Mesh> shapes)
    : hollow_(std::move(hollow)),
      shapes_(std::move(shapes)),
      pours_(effect.setup->pours),
      kilograms_per_metre_(effect.setup->density * square<double>(hollow_.cells.side)) {
  for (uint32_t cell = 0; cell < hollow_.cells.count(); ++cell) {
    if (!hollow_.holds(cell)) continue;
    holding_.push_back(cell);
    capacity_ += (hollow_.tops[cell] - hollow_.floor(cell)) * kilograms_per_metre_;
  }
  if (holding_.empty()) {
    throw Error(effect.location, "no soil would stay in this container; {}",
                shapes_.empty() ? "its parent must be a visible shape that is open towards its direction"
                                : "its full shape must lie above its empty one");
  }
  mass_ = capacity_ * effect.setup->fill;
  find_level();
}

float Container::surface(uint32_t cell) const {
  const float top = hollow_.tops[cell];
  if (!shapes_.empty()) return mix(hollow_.floor(cell), top, fill());
  return top + min(lean_ * dot(hollow_.cells.point(cell, 0), downhill_) - drop_, 0.f);
}

void Container::find_level() {
  float deepest = 0;
  for (const uint32_t cell : holding_) deepest = max(deepest, hollow_.tops[cell] - hollow_.floor(cell));
  const Cells& cells = hollow_.cells;
  const float leaning = lean_ * (length(cells.point(0, 0)) + length(cells.point(cells.count() - 1, 0)));
  float high = -leaning, low = deepest + leaning;
  for (int halving = 0; halving < 12; ++halving) {
    drop_ = 0.5f * (high + low);
    float depths = 0;
    for (const uint32_t cell : holding_) depths += max(surface(cell) - hollow_.floor(cell), 0.f);
    (depths * kilograms_per_metre_ > mass_ ? high : low) = drop_;
  }
  drop_ = low;
  is_level_found_ = true;
  mark_changed();
}

std::optional<Contact> Container::touch(const Vec3f& point, float slack) const {
  constexpr float kFurthestStep = 0.3f;  // How far past the floor a grain may have got in one step.
  const uint32_t cell = hollow_.cells.cell_at(point);
  if (!hollow_.holds(cell)) return {};
  const float height = max(surface(cell), hollow_.floor(cell));
  if (point.y > height + slack || point.y < hollow_.floor(cell) - (slack > 0 ? kFurthestStep : 0)) return {};
  return Contact{{point.x, height, point.z}, {0, 1, 0}};
}

void Container::add(const Vec3f& /*point*/, double kilograms) {
  mass_ += kilograms;
  is_level_found_ = false;
}

double Container::take(double kilograms) {
  const double taken = std::min(kilograms, mass_);
  if (taken > 0) add({}, -taken);
  return taken;
}

// The cells furthest downhill; or, if it is upright and merely too full, those all round.
void Container::find_lip(const Vec3f& up) {
  const Vec3f level{-up.x, 0, -up.z};
  if (length(level) > kUpright) {
    downhill_ = normalize(level);
  } else if (up.y > 0) {
    downhill_ = {0, 0, 0};
  }
  const auto reach = [&](uint32_t cell) { return dot(hollow_.cells.point(cell, 0), downhill_); };
  const float furthest = reach(std::ranges::max(holding_, {}, reach));
  lip_.clear();
  for (const uint32_t cell : holding_) {
    const auto is_outside = [&](const auto& to) {
      return !hollow_.holds(hollow_.cells.beside(cell, to[0], to[1]));
    };
    if (reach(cell) >= furthest - 3 * hollow_.cells.side && std::ranges::any_of(kNeighbours, is_outside))
      lip_.push_back(cell);
  }
}

double Container::step(double seconds, const Vec3f& up) {
  held_for_ -= seconds;
  const double tilt = degrees(std::acos(std::clamp<double>(up.y, -1, 1)));
  const double kept = std::clamp((pours_.y - tilt) / std::max(pours_.y - pours_.x, 1e-9), 0.0, 1.0);
  const double excess = held_for_ > 0 ? 0 : mass_ - capacity_ * kept;
  double poured = 0;
  if (excess > 0) {
    find_lip(up);
    poured = take(excess < kLastCrumbs * capacity_ ? excess : excess * -std::expm1(-seconds / kPouringTime));
    lean_ = min(lean_ + static_cast<float>(seconds * (1 - kept) * 2), 0.6f);
  }
  if (mass_ <= 0) lean_ = 0;
  if (!is_level_found_) find_level();
  return poured;
}

Birth Container::outlet(Dice& dice) const {
  const Cells& cells = hollow_.cells;
  const uint32_t cell = lip_[to_uint(dice() * to_float(lip_.size()))];
  const Vec3f middle = mix(cells.point(0, 0), cells.point(cells.count() - 1, 0), 0.5f);
  const Vec3f outwards = normalize_or(downhill_, normalize_or(cells.point(cell, 0) - middle, {1, 0, 0}));
  // Just clear of the rim.
  const Vec3f point =
      cells.point(cell, hollow_.tops[cell] + cells.side * dice()) + outwards * (3 * cells.side);
  return {point, normalize(outwards + Vec3f{0, 0.5f, 0})};
}

Mesh Container::morphed_mesh() const {
  Mesh mesh = shapes_[0];
  for (size_t i = 0; i < mesh.positions.size(); ++i)
    mesh.positions[i] = mix(mesh.positions[i], shapes_[1].positions[i], fill());
  for (size_t i = 0; i < mesh.uvs.size(); ++i) mesh.uvs[i] = mix(mesh.uvs[i], shapes_[1].uvs[i], fill());
  for (size_t i = mesh.uvs.size(); i < mesh.positions.size(); ++i)
    mesh.uvs.push_back({mesh.positions[i].x, -mesh.positions[i].z});
  compute_smooth_normals(mesh);
  return mesh;
}

Mesh Container::make_mesh() const {
  if (!shapes_.empty()) return morphed_mesh();
  if (mass_ <= 0) return {};
  const Cells& cells = hollow_.cells;
  std::vector<Vec3f> points(cells.count());
  std::vector<Vec2f> uvs(cells.count());
  std::vector<bool> has_soil(cells.count());
  for (uint32_t cell = 0; cell < cells.count(); ++cell) {
    has_soil[cell] = hollow_.holds(cell) && surface(cell) > hollow_.floor(cell);
    const Vec3f p = points[cell] = cells.point(cell, surface(cell));
    // The texture spreads from the middle as the heap grows, and slides with it towards the lip.
    const Vec3f source = p * (1.25f - 0.25f * fill()) - downhill_ * lean_;
    uvs[cell] = {source.x, -source.z};
    if (has_soil[cell]) points[cell].y += clods(source.x, source.z) * min(p.y - hollow_.floor(cell), 0.055f);
  }
  // Each vertex around the soil goes on the wall or the floor, at the height of the soil beside it.
  for (uint32_t cell = 0; cell < cells.count(); ++cell) {
    if (has_soil[cell]) continue;
    Vec3f sum{0, 0, 0};
    float count = 0;
    for (const auto& [dx, dz] : kNeighbours) {
      const uint32_t other = cells.beside(cell, dx, dz);
      if (other != kNone && has_soil[other]) sum += points[other], ++count;
    }
    if (count == 0) continue;
    const Vec3f beside = sum / count, &low = hollow_.lowest[cell], &high = hollow_.highest[cell];
    const float up_the_wall =
        clamp(ratio_or_zero(beside.y - 0.5f * cells.side - low.y, high.y - low.y), 0.f, 1.f);
    points[cell] = high.y == -kHuge ? beside : mix(mix(low, high, up_the_wall), beside, 0.05f);
  }
  return grid_mesh(cells.columns, points, uvs, has_soil);
}

}  // namespace lambent::effects
