#pragma once

#include "formats/pbrt/geometry.h"
#include "formats/pbrt/materials.h"
#include "formats/pbrt/motion.h"

namespace lambent::pbrt {

// What the graphics state says of a shape or an instance.
struct Placing {
  Motion motion;
  Finish finish;
  bool reversed = false;
  std::optional<uint32_t> prototype;  // The object that is being defined.

  friend bool operator==(const Placing&, const Placing&) = default;
};

// Makes the scene's objects. Names may be used above their definitions, so the objects are completed once the
// whole scene is read. Its methods throw Error.
class Objects {
 public:
  Objects(Context& context, Textures& textures, Materials& materials)
      : context_(context), materials_(materials), geometries_(context, textures) {}

  void add_shape(Statement shape, const Placing& placing);
  // These take the object's name as the statement's type.
  uint32_t add_prototype(const Statement& definition);
  void add_instance(const Statement& use, const Placing& placing);

  void complete();

 private:
  struct PendingShape {
    uint32_t object;
    Geometry* geometry;
    std::shared_ptr<const Placing> placing;
    std::unique_ptr<Statement> rest;  // The parameters that are not the geometry's, if it has any.
  };
  struct PendingInstance {
    uint32_t object;
    uint64_t order;
    std::unique_ptr<Transform> end;  // If it moves.
  };

  void complete_shape(const PendingShape& shape);
  double area_for_power(const PendingShape& shape);
  void fit_mesh(Object& object, Geometry& geometry, const Transform& to_world, const Needs& needs);
  // Returns the object that it split off, if any.
  std::optional<Object> follow_normal_map(Object& object, bool is_mirrored);
  void complete_instance(const PendingInstance& instance);

  Context& context_;
  Materials& materials_;
  Geometries geometries_;
  PartNames names_{[this](const std::string& name) { return named_.contains(name); }};
  Definitions<uint32_t> named_;
  std::vector<PendingShape> shapes_;
  std::vector<PendingInstance> instances_;
  // Shapes that share a mesh go on sharing what is made of it. The keys keep their meshes alive.
  std::map<const Geometry*, std::shared_ptr<const Mesh>> with_uvs_;
  std::map<std::pair<std::shared_ptr<const Mesh>, bool>, std::array<std::shared_ptr<const Mesh>, 2>> by_hand_;
};

}  // namespace lambent::pbrt
