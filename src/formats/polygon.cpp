#include "formats/polygon.h"

#include <algorithm>

#include "scene/polygons.h"

namespace lambent {
namespace {

using Point = Vec2<double>;

// Twice the signed area: positive if the way from `a` through `b` to `c` turns left.
double turn(const Point& a, const Point& b, const Point& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

bool coincide(const Point& a, const Point& b) { return a.x == b.x && a.y == b.y; }

// Twice the vector area of triangle `i` of the fan about the first corner.
Vec3d fan_area(std::span<const Vec3f> corners, size_t i) {
  const Vec3d apex = as<double>(corners[0]);
  return cross(as<double>(corners[i + 1]) - apex, as<double>(corners[i + 2]) - apex);
}

// An anticlockwise polygon in the plane, from which ears are cut: corners whose triangle lies inside it.
class Outline {
 public:
  Outline(std::span<const Vec3f> corners, const Vec3d& normal) {
    // Dropping a coordinate is exact, so corners that are in line or repeated stay so.
    const Vec3d size = abs(normal);
    const int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    const double mirror = normal[axis] < 0 ? -1 : 1;
    const auto count = static_cast<uint32_t>(corners.size());
    for (uint32_t i = 0; i < count; ++i) {
      const Point point{corners[i][(axis + 1) % 3] * mirror, corners[i][(axis + 2) % 3]};
      nodes_.push_back({point, (i + count - 1) % count, (i + 1) % count, false});
    }
    for (uint32_t i = 0; i < count; ++i) nodes_[i].is_ear = is_ear(i);
  }

  void cut_into(std::vector<std::array<uint32_t, 3>>& triangles) {
    uint32_t at = 0;
    for (size_t left = nodes_.size(); left >= 3; --left) {
      // An outline that crosses itself may have no ear; then any corner goes.
      for (size_t tried = 0; tried < left && !nodes_[at].is_ear; ++tried) at = nodes_[at].next;
      const uint32_t previous = nodes_[at].previous;
      const uint32_t next = nodes_[at].next;
      triangles.push_back({previous, at, next});
      nodes_[previous].next = next;
      nodes_[next].previous = previous;
      nodes_[previous].is_ear = is_ear(previous);
      nodes_[next].is_ear = is_ear(next);
      at = nodes_[next].next;
    }
  }

 private:
  struct Node {
    Point point;
    uint32_t previous, next;
    bool is_ear;
  };

  bool is_ear(uint32_t index) const {
    const Node& node = nodes_[index];
    const Point& a = nodes_[node.previous].point;
    const Point& b = node.point;
    const Point& c = nodes_[node.next].point;
    if (coincide(a, b) || coincide(b, c) || coincide(a, c)) return true;
    if (turn(a, b, c) <= 0) return false;
    for (uint32_t other = nodes_[node.next].next; other != node.previous; other = nodes_[other].next) {
      const Point& p = nodes_[other].point;
      if (turn(c, a, p) < 0 || turn(a, b, p) < 0 || turn(b, c, p) < 0) continue;
      // Exporters join a hole to the outline by an edge that is walked twice, which repeats corners.
      if (!coincide(p, a) && !coincide(p, b) && !coincide(p, c)) return false;
    }
    return true;
  }

  std::vector<Node> nodes_;
};

}  // namespace

void triangulate(std::span<const Vec3f> corners, const Location& where,
                 std::vector<std::array<uint32_t, 3>>& triangles) {
  triangles.clear();
  Vec3d normal{0, 0, 0};
  for (uint32_t i = 0; i + 2 < corners.size(); ++i) {
    normal += fan_area(corners, i);
    triangles.push_back({0, i + 1, i + 2});
  }
  const auto faces_forward = [&](const auto& triangle) {
    return dot(fan_area(corners, triangle[1] - 1), normal) >= 0;
  };
  if (std::ranges::all_of(triangles, faces_forward)) return;

  if (corners.size() > kMostConcaveCorners) {
    throw Error(where, "a concave face has {} corners, and the limit is {}; triangulate the model on export",
                corners.size(), kMostConcaveCorners);
  }
  triangles.clear();
  Outline(corners, normal).cut_into(triangles);
}

void add_polygons(std::span<const uint32_t> sizes, std::span<const uint32_t> corners, const Location& where,
                  Mesh& mesh) {
  std::vector<Vec3f> outline;
  std::vector<std::array<uint32_t, 3>> pieces;
  for (const uint32_t size : sizes) {
    outline.clear();
    for (const uint32_t index : corners.first(size)) outline.push_back(mesh.positions[index]);
    triangulate(outline, where, pieces);
    for (const auto& [a, b, c] : pieces) mesh.triangles.push_back({corners[a], corners[b], corners[c]});
    if (!pieces.empty()) note_polygon(mesh, pieces.size() + 2);
    corners = corners.subspan(size);
  }
}

}  // namespace lambent
