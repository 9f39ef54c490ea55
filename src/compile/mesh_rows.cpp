#include "compile/mesh_rows.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <numeric>

#include "compile/row_pool.h"

namespace lambent::compiler {
namespace {

constexpr size_t kMostRows = size_t{1} << 31;

template <class Write>
void for_each_row(size_t count, const Write& write) {
  tbb::parallel_for(tbb::blocked_range<size_t>(0, count, 1 << 14),
                    [&](const tbb::blocked_range<size_t>& range) {
                      for (size_t i = range.begin(); i < range.end(); ++i) write(i);
                    });
}

void write_vertices(const Mesh& mesh, const Transform& m, kernel::Vertex<float>* rows) {
  // The cofactors carry normals as the inverse transpose does, and exist for a singular map too.
  const double sign = m.determinant() < 0 ? -1 : 1;
  const Transform normals{cross(m.y, m.z) * sign, cross(m.z, m.x) * sign, cross(m.x, m.y) * sign, {}};
  for_each_row(mesh.positions.size(), [&](size_t i) {
    kernel::Vertex<float> vertex{as<float>(m.point(as<double>(mesh.positions[i]))), {0, 0, 0}, {0, 0}};
    if (!mesh.uvs.empty()) vertex.uv = mesh.uvs[i];
    if (!mesh.normals.empty()) {
      const Vec3d normal = normalize(normals.vector(as<double>(mesh.normals[i])));
      if (is_finite(normal)) vertex.normal = as<float>(normal);
    }
    rows[i] = vertex;
  });
}

void write_rows(const StoredMesh& stored, const kernel::Mesh& range, kernel::FlatScene& flat) {
  for (size_t step = 0; step <= range.vertex_spans; ++step) {
    write_vertices(stored.steps.empty() ? *stored.mesh : *stored.steps[step], *stored.transform,
                   &flat.vertices[range.first_vertex + step * range.vertex_count]);
  }
  for_each_row(range.triangle_count, [&](size_t i) {
    const auto& [a, b, c] = stored.mesh->triangles[i];
    flat.triangles[range.first_triangle + i] = {a, b, c, 0};
  });
}

Memo::Key key_of(const StoredMesh& stored) {
  return {"mesh rows", stored.mesh, *stored.transform, stored.steps};
}

// The rows that some meshes need of each table.
struct Needs {
  Needs(const std::vector<StoredMesh>& meshes, std::span<const uint32_t> chosen) {
    for (const uint32_t i : chosen) {
      vertices.push_back(meshes[i].mesh->positions.size() * std::max<size_t>(meshes[i].steps.size(), 1));
      triangles.push_back(meshes[i].mesh->triangles.size());
    }
  }

  std::vector<size_t> vertices, triangles;
};

struct Room {
  std::vector<size_t> vertices, triangles;  // The first rows.
};

// Idle lanes read row 0, and Embree may read one vector past a buffer's last element: a table has a spare
// row.
std::optional<Room> find_room(const Needs& needs, const kernel::FlatScene& tables,
                              std::span<const kernel::Mesh> in_use) {
  std::vector<Rows> vertices, triangles;
  for (const kernel::Mesh& mesh : in_use) {
    vertices.push_back({mesh.first_vertex, size_t{mesh.vertex_count} * (mesh.vertex_spans + 1)});
    triangles.push_back({mesh.first_triangle, mesh.triangle_count});
  }
  const auto limit = [](const auto& table) { return std::min(table.capacity(), kMostRows) - 1; };
  auto first_vertices = compiler::find_room(std::move(vertices), needs.vertices, limit(tables.vertices));
  auto first_triangles = compiler::find_room(std::move(triangles), needs.triangles, limit(tables.triangles));
  if (!first_vertices || !first_triangles) return std::nullopt;
  return Room{std::move(*first_vertices), std::move(*first_triangles)};
}

}  // namespace

void store_meshes(const std::vector<StoredMesh>& meshes, kernel::FlatScene& flat, Memo& memo,
                  kernel::FlatScene* previous) {
  std::vector<uint32_t> missing(meshes.size());
  std::iota(missing.begin(), missing.end(), 0);
  const Needs all(meshes, missing);
  const size_t vertex_count = std::reduce(all.vertices.begin(), all.vertices.end());
  const size_t triangle_count = std::reduce(all.triangles.begin(), all.triangles.end());
  if (std::max(vertex_count, triangle_count) >= kMostRows)
    throw Error("the scene has more than {} distinct vertices or triangles; use instances", kMostRows);
  flat.meshes.resize(meshes.size());

  std::optional<Room> room;
  if (previous != nullptr && !is_wasteful(previous->vertices, vertex_count)) {
    std::vector<uint32_t> unknown;
    for (const uint32_t i : missing) {
      if (const auto known = memo.find<kernel::Mesh>(key_of(meshes[i]))) {
        flat.meshes[i] = *known;
      } else {
        unknown.push_back(i);
      }
    }
    room = find_room(Needs(meshes, unknown), *previous, previous->meshes);
    if (room) {
      missing = std::move(unknown);
      flat.vertices.swap(previous->vertices);
      flat.triangles.swap(previous->triangles);
    }
  }
  if (!room) {
    flat.vertices = roomy_table<kernel::Vertex<float>>(vertex_count);
    flat.triangles = roomy_table<kernel::Triangle<float>>(triangle_count);
    room = find_room(all, flat, {});
  }

  size_t vertex_end = 1, triangle_end = 1;
  for (size_t i = 0; room && i < missing.size(); ++i) {
    const StoredMesh& stored = meshes[missing[i]];
    const kernel::Mesh range{static_cast<uint32_t>(room->vertices[i]),
                             static_cast<uint32_t>(stored.mesh->positions.size()),
                             static_cast<uint32_t>(room->triangles[i]),
                             static_cast<uint32_t>(stored.mesh->triangles.size()),
                             static_cast<uint32_t>(std::max<size_t>(stored.steps.size(), 1) - 1),
                             memo.new_serial()};
    flat.meshes[missing[i]] = *memo.keep(key_of(stored), range);
    vertex_end = std::max(vertex_end, room->vertices[i] + all.vertices[missing[i]] + 1);
    triangle_end = std::max(triangle_end, room->triangles[i] + all.triangles[missing[i]] + 1);
  }
  grow_large(flat.vertices, vertex_end);
  grow_large(flat.triangles, triangle_end);
  tbb::parallel_for(size_t{0}, missing.size(),
                    [&](size_t i) { write_rows(meshes[missing[i]], flat.meshes[missing[i]], flat); });
}

}  // namespace lambent::compiler
