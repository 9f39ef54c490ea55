#pragma once

#include <span>
#include <vector>

#include "rays/short_list.h"

namespace lambent::rays {

inline constexpr size_t kTrianglesOfBox = 12;

struct SourceTriangle {
  std::array<Vec3f, 3> corners;
  uint32_t object, index, visibility;
};

// The tables of a ShortList's flat shapes.
struct Listing {
  Vec3f centre{};
  std::vector<ListedTriangle> triangles;
  std::vector<ListedBox> boxes;
  std::vector<BoxFace<float>> faces;
  std::vector<uint32_t> face_triangles;

  // In tests of a triangle.
  size_t cost() const { return triangles.size() + 2 * boxes.size(); }
};

// Runs of twelve triangles that close a box become one. `culled_sides` is by object, or empty.
Listing list_shapes(std::span<const SourceTriangle> triangles, std::span<const float> culled_sides,
                    const Vec3f& centre);

}  // namespace lambent::rays
