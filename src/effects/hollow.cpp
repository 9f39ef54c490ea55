#include "effects/hollow.h"

#include <queue>

namespace lambent::effects {
namespace {

constexpr float kCellsAlong = 44;

Cells cells_over(const PlacedMeshes& shapes, const Vec2<double>& window) {
  Bounds box;
  for (const auto& [mesh, transform] : shapes) {
    for (const Vec3f& position : mesh->positions) box.grow(as<float>(transform).point(position));
  }
  const auto half = [](double side) { return side > 0 ? static_cast<float>(side / 2) : kHuge; };
  const Vec3f limit{half(window.x), kHuge, half(window.y)};
  const Vec3f lower = max(box.lower, -limit), upper = min(box.upper, limit);
  if (!(upper.x > lower.x && upper.z > lower.z)) return {};
  return Cells::covering({lower.x, lower.z}, {upper.x, upper.z},
                         max(upper.x - lower.x, upper.z - lower.z) / kCellsAlong);
}

// Points all over the triangles find thin, upright walls, which rays from above would slip past.
Hollow survey(const PlacedMeshes& shapes, const Cells& cells) {
  Hollow hollow{cells, {}, {}, {}};
  for (uint32_t cell = 0; cell < cells.count(); ++cell) hollow.highest.push_back(cells.point(cell, -kHuge));
  hollow.lowest = hollow.highest;
  // Of two points at one height, the one nearer the middle is on the inside of a wall.
  const auto inwardness = [](const Vec3f& p) { return -1e-3f * (abs(p.x) + abs(p.z)); };
  const auto note = [&](const Vec3f& p) {
    const uint32_t cell = cells.cell_at(p);
    if (cell == kNone) return;
    Vec3f &high = hollow.highest[cell], &low = hollow.lowest[cell];
    if (high.y == -kHuge || p.y - inwardness(p) < low.y - inwardness(low)) low = p;
    if (p.y + inwardness(p) > high.y + inwardness(high)) high = p;
  };
  for (const auto& [mesh, transform] : shapes) {
    const Affine<float> place = as<float>(transform);
    for (const auto& [i, j, k] : mesh->triangles) {
      const Vec3f a = place.point(mesh->positions[i]);
      const Vec3f ab = place.point(mesh->positions[j]) - a, ac = place.point(mesh->positions[k]) - a;
      const float longest = max(max(length(ab), length(ac)), length(ab - ac));
      const uint32_t steps = to_uint(min(2 * longest / cells.side, 512.f)) + 1;
      for (uint32_t u = 0; u <= steps; ++u) {
        for (uint32_t v = 0; u + v <= steps; ++v)
          note(a + (ab * to_float(u) + ac * to_float(v)) / to_float(steps));
      }
    }
  }
  for (const Vec3f& point : hollow.highest) hollow.tops.push_back(point.y);
  return hollow;
}

// The tallest pile that does not slide: a flood from the outside that may climb by `rise` a cell.
void heap_up(Hollow& hollow, float rise) {
  const Cells& cells = hollow.cells;
  using Front = std::pair<float, uint32_t>;
  std::priority_queue<Front, std::vector<Front>, std::greater<>> front;
  for (uint32_t cell = 0; cell < cells.count(); ++cell) {
    const bool is_border = cells.beside(cell, 1, 1) == kNone || cells.beside(cell, -1, -1) == kNone;
    if (is_border || hollow.floor(cell) == -kHuge) {
      front.emplace(hollow.floor(cell), cell);
    } else {
      hollow.tops[cell] = kHuge;
    }
  }
  while (!front.empty()) {
    const auto [level, cell] = front.top();
    front.pop();
    if (level > hollow.tops[cell]) continue;
    for (const auto& offset : kNeighbours) {
      const uint32_t other = cells.beside(cell, offset[0], offset[1]);
      if (other == kNone) continue;
      // A diagonal wall does not leak between its cells.
      const float gate =
          min(hollow.floor(cells.beside(cell, offset[0], 0)), hollow.floor(cells.beside(cell, 0, offset[1])));
      const float top = max(max(level + rise * distance_of(offset), gate), hollow.floor(other));
      if (top < hollow.tops[other]) front.emplace(hollow.tops[other] = top, other);
    }
  }
}

// Ribs and ledges would each carry a sliver.
void keep_deepest_pile(Hollow& hollow) {
  const auto depth = [&](uint32_t cell) { return hollow.tops[cell] - hollow.floor(cell); };
  std::vector<uint32_t> pending{0};
  for (uint32_t cell = 0; cell < hollow.cells.count(); ++cell) {
    if (depth(cell) > depth(pending[0])) pending[0] = cell;
  }
  std::vector<bool> kept(hollow.cells.count());
  while (!pending.empty()) {
    const uint32_t cell = pending.back();
    pending.pop_back();
    if (cell == kNone || kept[cell] || depth(cell) < hollow.cells.side) continue;
    kept[cell] = true;
    for (size_t i = 0; i < 4; ++i)
      pending.push_back(hollow.cells.beside(cell, kNeighbours[i][0], kNeighbours[i][1]));
  }
  for (uint32_t cell = 0; cell < hollow.cells.count(); ++cell) {
    if (!kept[cell]) hollow.tops[cell] = hollow.floor(cell);
  }
}

void round_ridges(Hollow& hollow) {
  for (int pass = 0; pass < 8; ++pass) {
    const std::vector<float> before = hollow.tops;
    for (uint32_t cell = 0; cell < hollow.cells.count(); ++cell) {
      float sum = 0;
      for (const auto& [dx, dz] : kNeighbours) {
        const uint32_t other = hollow.cells.beside(cell, dx, dz);
        sum += before[hollow.holds(other) ? other : cell];
      }
      if (hollow.holds(cell))
        hollow.tops[cell] = clamp(sum / 8, mix(hollow.floor(cell), before[cell], 0.5f), before[cell]);
    }
  }
}

}  // namespace

Hollow Hollow::fitted(const PlacedMeshes& shapes, const Vec2<double>& window, double repose) {
  Hollow hollow = survey(shapes, cells_over(shapes, window));
  if (hollow.tops.empty()) return hollow;
  heap_up(hollow, static_cast<float>(std::tan(radians(repose))) * hollow.cells.side);
  keep_deepest_pile(hollow);
  round_ridges(hollow);
  return hollow;
}

Hollow Hollow::between(const PlacedMeshes& empty, const PlacedMeshes& full) {
  const Cells cells = cells_over(full, {0, 0});
  Hollow hollow = survey(empty, cells);
  const Hollow heaped = survey(full, cells);
  for (uint32_t cell = 0; cell < cells.count(); ++cell) {
    if (hollow.floor(cell) > -kHuge) hollow.tops[cell] = max(heaped.floor(cell), hollow.floor(cell));
  }
  return hollow;
}

}  // namespace lambent::effects
