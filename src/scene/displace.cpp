#include "scene/displace.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "scene/polygons.h"
#include "scene/subdivide.h"

namespace lambent {
namespace {

using Triangle = std::array<uint32_t, 3>;

// Each vertex shares the normal of the one that `firsts` names.
void smooth_across(Mesh& mesh, std::span<const uint32_t> firsts) {
  Mesh joined{std::move(mesh.positions), {}, {}, mesh.triangles};
  for (Triangle& triangle : joined.triangles) {
    for (uint32_t& corner : triangle) corner = firsts[corner];
  }
  compute_smooth_normals(joined);
  mesh.positions = std::move(joined.positions);
  mesh.normals = std::move(joined.normals);
  for (size_t i = 0; i < firsts.size(); ++i) mesh.normals[i] = mesh.normals[firsts[i]];
}

void give_normals(Mesh& mesh) {
  if (mesh.normals.empty()) smooth_across(mesh, first_at_each_position(mesh));
  for (Vec3f& normal : mesh.normals) normal = normalize_or(normal, {0, 0, 0});
}

}  // namespace

void split_long_edges(Mesh& mesh, const Transform& to_world, double longest, const char* key) {
  give_normals(mesh);
  const auto side = [&](const Triangle& triangle, size_t k) {
    return to_world.vector(as<double>(mesh.positions[triangle[(k + 1) % 3]] - mesh.positions[triangle[k]]));
  };
  const auto longest_side = [&](const Triangle& triangle) {
    return std::ranges::max({size_t{0}, size_t{1}, size_t{2}}, {},
                            [&](size_t k) { return length_squared(side(triangle, k)); });
  };
  double estimate = 0;
  for (const Triangle& triangle : mesh.triangles) {
    const double reach = length(side(triangle, longest_side(triangle))) / longest;
    estimate +=
        4 * length(cross(side(triangle, 0), side(triangle, 1))) / square(longest) + reach * std::sqrt(reach);
  }
  const auto refuse = [&] {
    throw Error("displacing the mesh would make more than the limit of {:.0f} million triangles; raise '{}'",
                kMostRefinedTriangles / 1e6, key);
  };
  if (!(estimate <= kMostRefinedTriangles)) refuse();

  mesh.face_sizes.clear();
  mesh.creases.clear();
  std::unordered_map<uint64_t, uint32_t> middles;
  std::vector<Triangle> pending = std::exchange(mesh.triangles, {});
  while (!pending.empty()) {
    const Triangle triangle = pending.back();
    pending.pop_back();
    const size_t k = longest_side(triangle);
    const uint32_t a = triangle[k], b = triangle[(k + 1) % 3], c = triangle[(k + 2) % 3];
    // Far from the origin, a short edge may have no float in its middle.
    const Vec3f point = (mesh.positions[a] + mesh.positions[b]) / 2.f;
    const bool is_divisible = length(mesh.positions[a] - mesh.positions[b]) > 16 * kEpsilon * length(point);
    if (length(side(triangle, k)) < longest || !is_divisible) {
      mesh.triangles.push_back(triangle);
      if (static_cast<double>(mesh.triangles.size()) > kMostRefinedTriangles) refuse();
      continue;
    }
    const auto [middle, is_new] = middles.try_emplace(edge_key(a, b), mesh.positions.size());
    if (is_new) {
      mesh.positions.push_back(point);
      mesh.normals.push_back(normalize_or(mesh.normals[a] + mesh.normals[b], {}));
      if (!mesh.uvs.empty()) mesh.uvs.push_back((mesh.uvs[a] + mesh.uvs[b]) * 0.5f);
      for (auto& [name, values] : mesh.attributes) values.push_back((values[a] + values[b]) * 0.5f);
    }
    pending.push_back({a, middle->second, c});
    pending.push_back({middle->second, b, c});
  }
}

void displace(Mesh& mesh, const std::function<float(size_t)>& height) {
  give_normals(mesh);
  const std::vector<uint32_t> points = first_at_each_position(mesh);
  const std::vector<uint32_t> smooth = first_alike(points, [&](uint32_t a, uint32_t b) {
    return length_squared(mesh.normals[a] - mesh.normals[b]) < 1e-6f;
  });
  std::vector<float> heights(points.size());
  tbb::parallel_for(size_t{0}, heights.size(), [&](size_t i) { heights[i] = height(i); });

  struct Sum {
    Vec3f normal{0, 0, 0};
    float height = 0, count = 0;
  };
  std::vector<Sum> sums(points.size());
  for (size_t i = 0; i < points.size(); ++i) {
    Sum& sum = sums[points[i]];
    if (smooth[i] == i) sum.normal += mesh.normals[i];
    sum.height += heights[i];
    ++sum.count;
  }
  for (size_t i = 0; i < points.size(); ++i) {
    const Sum& sum = sums[points[i]];
    mesh.positions[i] += normalize_or(sum.normal, {0, 0, 0}) * (sum.height / sum.count);
    if (!is_finite(mesh.positions[i]))
      throw Error("displacement moves a vertex out of range; lower its scale");
  }
  smooth_across(mesh, smooth);
}

}  // namespace lambent
