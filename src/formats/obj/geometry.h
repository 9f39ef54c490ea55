#pragma once

#include <map>

#include "scene/mesh.h"

namespace lambent::obj {

// Indices into the lists of a Geometry. `uv` and `normal` may be kNone.
struct Corner {
  uint32_t position, uv, normal;

  friend auto operator<=>(const Corner&, const Corner&) = default;
};

struct Triangle {
  std::array<Corner, 3> corners;
  uint32_t smoothing_group;  // 0: flat.
  uint32_t closes = 3;       // The corners of the polygon whose last triangle it is; 0 if that goes on.
};

// The lists that all the faces of a file share.
struct Geometry {
  std::vector<Vec3f> positions;
  std::vector<Vec3f> colors;  // Linear; one per position, or none.
  std::vector<Vec2f> uvs;
  std::vector<Vec3f> normals;
};

// Gives each corner that lacks a normal the mean of the faces that share its position and smoothing
// group, in whichever list they are, so that a change of material leaves no crease.
void apply_smoothing_groups(Geometry& geometry, const std::vector<std::vector<Triangle>*>& lists);

// Numbers the distinct corners of a list in their order of appearance, to make a Mesh of it.
class Welder {
 public:
  explicit Welder(const Geometry& geometry);

  // Where only some corners have a normal or a uv, the others get their face's normal and (0, 0).
  Mesh weld(const std::vector<Triangle>& triangles);

 private:
  struct Vertex {
    Corner corner;
    uint32_t older;  // The vertex before it at the same position.
  };

  uint32_t vertex_for(const Corner& corner);

  const Geometry& geometry_;
  std::vector<Vertex> vertices_;
  // Faces use nearby positions, so chains from this table stay in the cache, where a hash table would not.
  std::vector<uint32_t> newest_at_position_;
  std::map<Corner, uint32_t> crowded_;  // What would make a chain long, as at the tip of a cone.
};

}  // namespace lambent::obj
