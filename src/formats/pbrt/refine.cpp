#include "formats/pbrt/refine.h"

#include <tbb/parallel_sort.h>

#include <algorithm>

#include "scene/displace.h"
#include "scene/polygons.h"

namespace lambent::pbrt {
namespace {

using Triangle = std::array<uint32_t, 3>;

struct Edge {
  uint32_t from, to;
  uint32_t faces = 0;
  Vec3f opposite{0, 0, 0};  // The sum of the third corners of its faces.

  // One that three faces share is a crease, as a boundary is.
  bool is_sharp() const { return faces != 2; }
};

struct Topology {
  std::vector<Edge> edges;
  std::vector<uint32_t> edge_after;  // Of each corner of each triangle.
};

Topology topology_of(const Mesh& mesh) {
  std::vector<std::pair<uint64_t, uint32_t>> sides(3 * mesh.triangles.size());
  for (uint32_t i = 0; i < sides.size(); ++i) {
    sides[i] = {edge_key(mesh.triangles[i / 3][i % 3], mesh.triangles[i / 3][(i + 1) % 3]), i};
  }
  tbb::parallel_sort(sides.begin(), sides.end());
  Topology topology{{}, std::vector<uint32_t>(sides.size())};
  for (size_t i = 0; i < sides.size(); ++i) {
    const auto [key, corner] = sides[i];
    if (i == 0 || key != sides[i - 1].first)
      topology.edges.push_back({static_cast<uint32_t>(key >> 32), static_cast<uint32_t>(key)});
    Edge& edge = topology.edges.back();
    ++edge.faces;
    edge.opposite += mesh.positions[mesh.triangles[corner / 3][(corner + 2) % 3]];
    topology.edge_after[corner] = static_cast<uint32_t>(topology.edges.size() - 1);
  }
  return topology;
}

// Moves each vertex towards its neighbours: for the next level, or to the limit.
void relax(std::vector<Vec3f>& positions, size_t count, const std::vector<Edge>& edges, bool to_limit) {
  struct Ring {
    Vec3f sum{0, 0, 0};
    float size = 0;
  };
  std::vector<Ring> whole(count), sharp(count);
  for (const Edge& edge : edges) {
    for (const auto& [here, there] : {std::pair(edge.from, edge.to), std::pair(edge.to, edge.from)}) {
      Ring& ring = (edge.is_sharp() ? sharp : whole)[here];
      ring.sum += positions[there];
      ++ring.size;
    }
  }
  for (size_t i = 0; i < count; ++i) {
    if (sharp[i].size == 2) {
      positions[i] = mix(positions[i], sharp[i].sum / 2.f, to_limit ? 2 / 5.f : 1 / 4.f);
    } else if (sharp[i].size == 0 && whole[i].size > 0) {
      const float pull = whole[i].size == 3 ? 9 / 16.f : 3 / 8.f;
      positions[i] =
          mix(positions[i], whole[i].sum / whole[i].size, to_limit ? pull / (pull + 3 / 8.f) : pull);
    }
  }
}

void subdivide(Mesh& mesh) {
  const Topology topology = topology_of(mesh);
  std::vector<Vec3f>& positions = mesh.positions;
  const auto count = static_cast<uint32_t>(positions.size());
  positions.reserve(count + topology.edges.size());
  for (const Edge& edge : topology.edges) {
    const Vec3f ends = positions[edge.from] + positions[edge.to];
    positions.push_back(edge.is_sharp() ? ends / 2.f : (ends * 3.f + edge.opposite) / 8.f);
  }
  relax(positions, count, topology.edges, false);

  std::vector<Triangle> triangles;
  triangles.reserve(4 * mesh.triangles.size());
  for (size_t i = 0; i < mesh.triangles.size(); ++i) {
    const auto middle = [&](size_t side) { return count + topology.edge_after[3 * i + side % 3]; };
    for (size_t k = 0; k < 3; ++k) triangles.push_back({mesh.triangles[i][k], middle(k), middle(k + 2)});
    triangles.push_back({middle(0), middle(1), middle(2)});
  }
  mesh.triangles = std::move(triangles);
}

}  // namespace

Mesh loop_subdivided(Mesh mesh, int levels) {
  mesh.uvs.clear();
  for (int level = 0; level < levels; ++level) subdivide(mesh);
  relax(mesh.positions, mesh.positions.size(), topology_of(mesh).edges, true);
  compute_smooth_normals(mesh);
  for (Vec3f& normal : mesh.normals) normal = -normal;
  return mesh;
}

void displace(Mesh& mesh, const Transform& to_world, double longest,
              const std::function<float(const Vec2f&)>& height) {
  if (mesh.uvs.empty())
    throw Error("the mesh has no texture coordinates, which displacement needs; export it with them");
  mesh.attributes.clear();
  split_long_edges(mesh, to_world, longest, "edgelength");
  lambent::displace(mesh, [&](size_t vertex) { return height(mesh.uvs[vertex]); });
}

}  // namespace lambent::pbrt
