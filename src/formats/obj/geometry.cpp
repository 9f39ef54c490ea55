#include "formats/obj/geometry.h"

#include <algorithm>

#include "scene/polygons.h"

namespace lambent::obj {
namespace {

constexpr uint32_t kLongestChain = 16;

bool has_normal(const Corner& corner) { return corner.normal != kNone; }

Vec3f face_normal(const Geometry& geometry, const Triangle& triangle) {
  const auto point = [&](size_t i) { return as<double>(geometry.positions[triangle.corners[i].position]); };
  const Vec3d area = cross(point(1) - point(0), point(2) - point(0));
  return length(area) > 0 ? as<float>(normalize(area)) : Vec3f{0, 0, 0};
}

}  // namespace

void apply_smoothing_groups(Geometry& geometry, const std::vector<std::vector<Triangle>*>& lists) {
  std::vector<Triangle*> smooth;
  for (std::vector<Triangle>* list : lists) {
    for (Triangle& triangle : *list) {
      if (triangle.smoothing_group != 0 && !std::ranges::all_of(triangle.corners, has_normal)) {
        smooth.push_back(&triangle);
      }
    }
  }
  if (smooth.empty()) return;
  std::ranges::stable_sort(smooth, {}, &Triangle::smoothing_group);

  Welder welder(geometry);
  std::vector<Triangle> bare;
  for (size_t first = 0; first < smooth.size(); first += bare.size()) {
    const uint32_t group = smooth[first]->smoothing_group;
    bare.clear();
    for (size_t i = first; i < smooth.size() && smooth[i]->smoothing_group == group; ++i) {
      for (Corner& corner : bare.emplace_back(*smooth[i]).corners) corner.uv = corner.normal = kNone;
      bare.back().closes = 3;
    }
    Mesh surface = welder.weld(bare);
    compute_smooth_normals(surface);
    const auto offset = static_cast<uint32_t>(geometry.normals.size());
    geometry.normals.insert(geometry.normals.end(), surface.normals.begin(), surface.normals.end());
    for (size_t i = 0; i < bare.size(); ++i) {
      for (size_t k = 0; k < 3; ++k) {
        Corner& corner = smooth[first + i]->corners[k];
        if (!has_normal(corner)) corner.normal = offset + surface.triangles[i][k];
      }
    }
  }
}

Welder::Welder(const Geometry& geometry)
    : geometry_(geometry), newest_at_position_(geometry.positions.size(), kNone) {}

uint32_t Welder::vertex_for(const Corner& corner) {
  uint32_t& newest = newest_at_position_[corner.position];
  uint32_t chain = 0;
  for (uint32_t vertex = newest; vertex != kNone; vertex = vertices_[vertex].older, ++chain) {
    if (vertices_[vertex].corner == corner) return vertex;
  }
  const auto fresh = static_cast<uint32_t>(vertices_.size());
  if (chain < kLongestChain) {
    vertices_.push_back({corner, newest});
    return newest = fresh;
  }
  const auto [entry, is_new] = crowded_.try_emplace(corner, fresh);
  if (is_new) vertices_.push_back({corner, kNone});
  return entry->second;
}

Mesh Welder::weld(const std::vector<Triangle>& triangles) {
  const bool with_normals = std::ranges::any_of(
      triangles, [](const Triangle& triangle) { return std::ranges::any_of(triangle.corners, has_normal); });
  std::vector<Vec3f> face_normals;  // Numbered on from the geometry's.
  const size_t listed_normals = geometry_.normals.size();
  bool with_uvs = false;

  Mesh mesh;
  mesh.triangles.reserve(triangles.size());
  for (const Triangle& triangle : triangles) {
    if (with_normals && !std::ranges::all_of(triangle.corners, has_normal)) {
      face_normals.push_back(face_normal(geometry_, triangle));
    }
    std::array<uint32_t, 3>& indices = mesh.triangles.emplace_back();
    for (size_t k = 0; k < 3; ++k) {
      Corner corner = triangle.corners[k];
      if (with_normals && !has_normal(corner)) {
        corner.normal = static_cast<uint32_t>(listed_normals + face_normals.size() - 1);
      }
      with_uvs = with_uvs || corner.uv != kNone;
      indices[k] = vertex_for(corner);
    }
    if (triangle.closes > 0) note_polygon(mesh, triangle.closes);
  }

  mesh.positions.reserve(vertices_.size());
  mesh.uvs.reserve(with_uvs ? vertices_.size() : 0);
  mesh.normals.reserve(with_normals ? vertices_.size() : 0);
  for (const Vertex& vertex : vertices_) {
    const auto [position, uv, normal] = vertex.corner;
    newest_at_position_[position] = kNone;
    mesh.positions.push_back(geometry_.positions[position]);
    if (with_uvs) mesh.uvs.push_back(uv == kNone ? Vec2f{0, 0} : geometry_.uvs[uv]);
    if (with_normals) {
      mesh.normals.push_back(normal < listed_normals ? geometry_.normals[normal]
                                                     : face_normals[normal - listed_normals]);
    }
  }
  if (!geometry_.colors.empty()) {
    std::vector<Vec3f> colors;
    colors.reserve(vertices_.size());
    for (const Vertex& vertex : vertices_) colors.push_back(geometry_.colors[vertex.corner.position]);
    mesh.attributes.push_back({kColorAttribute, std::move(colors)});
  }
  vertices_.clear();
  crowded_.clear();
  return mesh;
}

}  // namespace lambent::obj
