#pragma once

#include "formats/pbrt/inputs.h"
#include "formats/pbrt/lights.h"
#include "formats/pbrt/media.h"

namespace lambent::pbrt {

// A MediumInterface. An empty name is empty space.
struct Sides {
  std::string inside, outside;
  Location location;
  uint64_t order;
};

// What the graphics state puts on a shape.
struct Finish {
  SharedStatement material;  // A Material or a NamedMaterial; null for the default.
  std::shared_ptr<const Emitter> emitter;
  std::shared_ptr<const Sides> media;

  friend bool operator==(const Finish&, const Finish&) = default;
};

// What a material asks of a shape.
struct Needs {
  bool uv = false;
  bool has_normal_map = false;
  bool is_hair = false;
  std::optional<TextureMapping> flat, solid;  // Of its textures of either kind.
};

// Makes the scene's materials as shapes ask for them, each once. Its methods throw Error.
class Materials {
 public:
  Materials(Context& context, Textures& textures)
      : context_(context), textures_(textures), inputs_(context) {}

  void define(const std::string& name, SharedStatement statement);
  void define_medium(const std::string& name, SharedStatement statement, const Transform& to_world);
  void close_scope(uint64_t begin, uint64_t end) { named_.close_scope(begin, end); }

  // `shape` holds the parameters that the geometry did not use, if there are any. An emitter's power is
  // spread over `area`.
  uint32_t of_shape(const Finish& finish, const Statement* shape, double area);

  // The material of the medium that `sides` calls `name`, if it names one and the integrator sees it.
  std::optional<uint32_t> of_medium(const std::string& name, const Sides& sides);

  const Needs& needs_of(uint32_t index);

  // The same material for a shape that has -v in place of v.
  uint32_t with_v_negated(uint32_t index);
  // The same hair for curves that have become tubes.
  uint32_t on_tubes(uint32_t index);

 private:
  struct Named {
    std::string name;
    SharedStatement statement;
  };
  struct PlacedMedium {
    SharedStatement statement;
    Transform to_world;
  };
  // What shapes add to a material.
  struct Extras {
    uint32_t base;
    const Emitter* emitter;
    float brightness;
    std::optional<uint32_t> interior, exterior;
    float opacity;
    std::optional<uint32_t> opacity_texture;

    auto operator<=>(const Extras&) const = default;
  };

  Named resolve(const SharedStatement& statement) const;
  uint32_t base_of(const Named& named);
  uint32_t overridden(const Named& named, const Statement& shape);
  Material convert(const Statement& statement, const std::string& name);
  Material mix_of(const Statement& statement);
  uint32_t with(const Extras& extras);
  uint32_t add(Material material);

  Context& context_;
  Textures& textures_;
  Inputs inputs_;
  PartNames names_{[this](const std::string& name) { return named_.contains(name); }};
  Definitions<Named> named_;
  Definitions<PlacedMedium> media_;
  std::map<const Statement*, uint32_t> bases_;
  std::map<Extras, uint32_t> variants_;
  std::map<uint32_t, uint32_t> negated_, on_tubes_;
  std::map<uint32_t, Needs> needs_;
  uint32_t depth_ = 0;
};

}  // namespace lambent::pbrt
