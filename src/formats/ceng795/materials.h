#pragma once

#include "formats/ceng795/textures.h"

namespace lambent::ceng795 {

// The course puts textures and radiance on objects, so each combination with a material becomes a material.
class Materials {
 public:
  explicit Materials(Context& context);

  std::span<const Map> maps() const { return maps_; }

  // An index into Scene::materials for `object`, whose material `reference` names.
  uint32_t of(const Node& object, const Node& reference, TextureSpace space);
  // The same for an object that shows `radiance` and nothing else.
  uint32_t glowing(const Node& object, const Color& radiance);

 private:
  Material read(const Node& node);
  void apply(const Map& map, TextureSpace space, Material& material);
  uint32_t add(Material material);

  Context& context_;
  Definitions brdf_ids_, material_ids_, map_ids_;
  std::vector<Material> plain_;
  std::vector<Map> maps_;
  std::map<std::tuple<size_t, std::vector<size_t>, TextureSpace>, uint32_t> combinations_;
};

}  // namespace lambent::ceng795
