#pragma once

#include <tuple>
#include <unordered_map>

#include "formats/native/catalog.h"
#include "formats/native/native.h"

namespace lambent::native {

// Sets the parts of a scene from the tables of one file. Adding a part and changing one are the same
// thing, done to a default part or to an existing one. Everything throws Error.
class PartReader {
 public:
  PartReader(Scene& scene, std::filesystem::path folder, SceneFiles& files);

  template <class Part>
  Catalog<Part>& catalog() {
    return std::get<Catalog<Part>>(catalogs_);
  }

  // Fills the new part at `index`, and refuses the keys that it has no use for.
  template <class Part>
  void define(uint32_t index, const Value& value);
  // Leaves it to the caller to refuse keys, since they may apply to other parts.
  template <class Part>
  void change(uint32_t index, Table& table);

  // By its name, or defined in place inside the table of `owner`.
  uint32_t material(const Value& value, const std::string& owner);

  // Light links are read apart, once all the objects that they may name exist.
  void link(LightLinks& links, const Value& table);

  // The file of an object's table, if it is a whole asset and not one mesh.
  static const Value* asset_file(const Value& object);

 private:
  void apply(Camera& camera, Table& table);
  void apply(Light& light, Table& table);
  void apply(Texture& texture, Table& table);
  void choose_pigment(Material& material, Table& table);
  void read_openpbr_names(Material& material, Table& table);
  void apply(Material& material, Table& table);
  void apply(Object& object, Table& table);
  void read_geometry(Object& object, Table& table);
  void read_deformation(Object& object, const Value& steps);
  void make_copies(uint32_t index, const Value& copies);

  template <class Part>
  void read_keys(Part& part, Table& table);
  template <class Part>
  void refuse_untyped(const Part& part, const Table& table);
  // A part by its name, or one that a table inside the table of `owner` defines.
  template <class Part>
  uint32_t refer(const Value& value, const std::string& owner);
  template <class Part>
  uint32_t add_inline(Table& table, const std::string& owner);

  template <class T>
  void read(const Value& value, Input<T>& input, const std::string& owner);
  template <class T>
  void read(const Value& value, std::optional<T>& slot, const std::string& owner);
  template <class Part>
  void read(const Value& value, Reference<Part> reference, const std::string& owner);
  void read(const Value& value, MixParts parts, const std::string& owner);
  static void read(const Value& value, RoleFlag flag, const std::string& owner);
  static void read(const Value& /*value*/, ObjectList /*list*/, const std::string& /*owner*/) {
  }  // See `link`.
  template <class T>
  void read(const Value& value, T& slot, const std::string& owner);

  Scene& scene_;
  std::filesystem::path folder_;
  SceneFiles& files_;
  std::tuple<Catalog<Camera>, Catalog<Light>, Catalog<Texture>, Catalog<Material>, Catalog<Object>> catalogs_;
  // What a table makes is shared by all the parts that its wildcard matches.
  std::unordered_map<const Value*, uint32_t> inline_parts_;
  std::unordered_map<std::shared_ptr<const Mesh>, std::shared_ptr<const Mesh>> smoothed_;
};

}  // namespace lambent::native
