#include "effects/holder.h"

namespace lambent::effects {

Cells Cells::covering(const Vec2f& lower, const Vec2f& upper, float side) {
  const auto count = [&](float extent) { return to_uint(std::round(extent / side)) + 1; };
  const uint32_t columns = count(upper.x - lower.x), rows = count(upper.y - lower.y);
  return {columns, rows, side,
          (lower + upper - Vec2f{to_float(columns - 1), to_float(rows - 1)} * side) * 0.5f};
}

uint32_t Cells::cell_at(const Vec3f& point) const {
  const float x = (point.x - first.x) / side + 0.5f, z = (point.z - first.y) / side + 0.5f;
  const bool inside = x >= 0 && z >= 0 && x < to_float(columns) && z < to_float(rows);
  return inside ? to_uint(z) * columns + to_uint(x) : kNone;
}

float clods(float x, float z) {
  return 0.55f * value_noise(x * 2.3f + z * 0.9f, z * 2.3f - x * 0.9f) +
         0.45f * value_noise(x * 7.1f, z * 7.1f, 1);
}

Mesh grid_mesh(uint32_t columns, std::span<const Vec3f> points, std::span<const Vec2f> uvs,
               const std::vector<bool>& has_soil) {
  Mesh mesh;
  std::vector<uint32_t> numbers(points.size(), kNone);
  const auto add_triangle = [&](std::array<uint32_t, 3> corners) {
    const auto [a, b, c] = corners;
    if (length_squared(cross(points[b] - points[a], points[c] - points[a])) == 0) return;
    for (uint32_t& corner : corners) {
      if (numbers[corner] == kNone) {
        numbers[corner] = mesh.positions.size();
        mesh.positions.push_back(points[corner]);
        mesh.uvs.push_back(uvs[corner]);
      }
      corner = numbers[corner];
    }
    mesh.triangles.push_back(corners);
  };
  for (uint32_t a = 0; a + columns + 1 < points.size(); ++a) {
    const uint32_t b = a + 1, c = a + columns, d = c + 1;
    if (b % columns == 0 || !(has_soil[a] || has_soil[b] || has_soil[c] || has_soil[d])) continue;
    add_triangle({a, c, d});
    add_triangle({a, d, b});
  }
  compute_smooth_normals(mesh, NormalWeighting::kArea);
  return mesh;
}

}  // namespace lambent::effects
