#pragma once

#include <deque>

#include "formats/pbrt/curves.h"
#include "formats/pbrt/quadrics.h"
#include "formats/pbrt/textures.h"

namespace lambent::pbrt {

// What one or more shapes are made of.
struct Geometry {
  std::shared_ptr<const Mesh> mesh;  // Null until it is built, and for a whole quadric until it is asked for.
  std::optional<Quadric> quadric;
  std::vector<CurveSegment> curves;
  bool has_tubes = false;  // Made of those curves.
  size_t patches = 0;      // Of a bilinear mesh.

  Location location;
  std::function<Mesh(Warnings&)> build;
};

// Gathers the geometry of shapes, each file and each form of quadric once, and builds the slow ones in
// parallel. Its methods throw Error.
class Geometries {
 public:
  struct Placed {
    Geometry* geometry;
    Transform transform;  // Into the space of the shape's statement.
    std::string name;
  };

  Geometries(Context& context, Textures& textures) : context_(context), textures_(textures) {}

  // `batch` is the geometry of earlier curves that a curve may join.
  Placed read(const Statement& shape, const Transform& to_world, bool is_instanced, Geometry* batch);

  // Warnings, and the Error that is thrown, follow the order of the scene.
  void build();

  // Also of a whole quadric.
  const std::shared_ptr<const Mesh>& mesh_of(Geometry& geometry);

 private:
  Geometry& add(const Statement& shape);
  std::optional<Vec3f> eye_for(const std::optional<Transform>& to_world) const;
  Geometry& add_curve(const Statement& shape, const std::optional<Transform>& to_world, Geometry* batch);
  Geometry& add_file(const Statement& shape, const std::filesystem::path& file, const Transform& to_world);
  Geometry& add_subdivision(const Statement& shape);
  Geometry& add_listed(const Statement& shape);

  Context& context_;
  Textures& textures_;
  std::deque<Geometry> geometries_;
  std::map<Quadric, Geometry*> quadrics_;
  std::map<std::filesystem::path, Geometry*> files_;
  size_t curve_segments_ = 0;
};

}  // namespace lambent::pbrt
