#include "scene/polygons.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace lambent {
namespace {

using Triangle = std::array<uint32_t, 3>;

// The sides that only one of the triangles has, end to end. False if they are not one loop.
bool append_outline(std::span<const Triangle> triangles, std::vector<uint32_t>& corners) {
  const auto leaves_fan = [](const Triangle& a, const Triangle& b) { return b[0] != a[0] || b[1] != a[2]; };
  if (std::ranges::adjacent_find(triangles, leaves_fan) == triangles.end()) {
    corners.insert(corners.end(), {triangles[0][0], triangles[0][1]});
    for (const Triangle& triangle : triangles) corners.push_back(triangle[2]);
    return true;
  }
  std::vector<std::pair<uint32_t, uint32_t>> sides, outer;
  for (const Triangle& triangle : triangles) {
    for (size_t k = 0; k < 3; ++k) sides.emplace_back(triangle[k], triangle[(k + 1) % 3]);
  }
  std::ranges::sort(sides);
  for (const auto& [from, to] : sides) {
    if (!std::ranges::binary_search(sides, std::pair(to, from))) outer.emplace_back(from, to);
  }
  if (outer.size() != triangles.size() + 2) return false;
  std::vector<uint32_t> loop{outer[0].first};
  for (size_t i = 1; i <= outer.size(); ++i) {
    const auto side = std::ranges::lower_bound(outer, std::pair(loop.back(), 0u));
    if (side == outer.end() || side->first != loop.back() || (side->second == loop[0]) != (i == outer.size()))
      return false;
    loop.push_back(side->second);
  }
  corners.insert(corners.end(), loop.begin(), loop.end() - 1);
  return true;
}

}  // namespace

Polygons polygons_of(const Mesh& mesh) {
  Polygons polygons;
  std::span<const Triangle> rest = mesh.triangles;
  for (size_t face = 0; !rest.empty(); ++face) {
    const size_t size =
        face < mesh.face_sizes.size() ? std::clamp<size_t>(mesh.face_sizes[face], 3, rest.size() + 2) : 3;
    const std::span<const Triangle> triangles = rest.first(size - 2);
    rest = rest.subspan(size - 2);
    if (append_outline(triangles, polygons.corners)) {
      polygons.sizes.push_back(static_cast<uint32_t>(size));
      continue;
    }
    for (const Triangle& triangle : triangles)
      polygons.corners.insert(polygons.corners.end(), triangle.begin(), triangle.end());
    polygons.sizes.resize(polygons.sizes.size() + triangles.size(), 3);
  }
  return polygons;
}

void note_polygon(Mesh& mesh, size_t corners) {
  if (mesh.face_sizes.empty()) {
    if (corners == 3) return;
    mesh.face_sizes.assign(mesh.triangles.size() - (corners - 2), 3);
  }
  mesh.face_sizes.push_back(static_cast<uint32_t>(corners));
}

std::vector<uint32_t> first_at_each_position(const Mesh& mesh) {
  const std::vector<Vec3f>& p = mesh.positions;
  std::vector<uint32_t> order(p.size()), firsts(p.size());
  std::iota(order.begin(), order.end(), 0);
  tbb::parallel_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    return std::tie(p[a].x, p[a].y, p[a].z, a) < std::tie(p[b].x, p[b].y, p[b].z, b);
  });
  for (size_t i = 0; i < order.size(); ++i)
    firsts[order[i]] = i > 0 && p[order[i]] == p[order[i - 1]] ? firsts[order[i - 1]] : order[i];
  return firsts;
}

std::vector<uint32_t> first_alike(std::span<const uint32_t> at_position,
                                  const std::function<bool(uint32_t, uint32_t)>& are_alike) {
  // Where more kinds meet, as at a pole, the rest stay apart: comparing all pairs could take minutes.
  constexpr int kMostKinds = 64;
  std::vector<uint32_t> firsts(at_position.size()), next_kind(at_position.size(), kNone);
  for (uint32_t i = 0; i < firsts.size(); ++i) {
    uint32_t kind = at_position[i];
    for (int tried = 0; kind != i && !are_alike(kind, i); ++tried) {
      if (next_kind[kind] == kNone) next_kind[kind] = i;
      kind = tried < kMostKinds ? next_kind[kind] : i;
    }
    firsts[i] = kind;
  }
  return firsts;
}

}  // namespace lambent
