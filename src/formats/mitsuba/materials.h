#pragma once

#include "formats/mitsuba/media.h"

namespace lambent::mitsuba {

// Makes the materials of shapes from their BSDFs, area emitters and media.
class Materials {
 public:
  Materials(Context& context, Textures& textures, Media& media)
      : context_(context), textures_(textures), media_(media), names_(context.document) {}

  // Shapes share a material unless they add an emitter or different media to it.
  uint32_t of_shape(const Plugin& shape, const std::string& shape_name);

  // Whether the look of a material depends on texture coordinates or tangents.
  bool needs_uv(uint32_t material) const;
  bool is_hair(uint32_t material) const;
  bool has_normal_map(uint32_t material) const;
  // The same material for a shape that keeps Mitsuba's own v.
  uint32_t with_v_reversed(uint32_t material);

 private:
  // What the adapters around a BSDF ask of it. It is handed down to every part of a blend.
  struct Adapters {
    bool two_sided = false;
    std::optional<uint32_t> back;
    FloatInput opacity{1}, bump{1}, normal_map{1};
  };

  Material convert(const Plugin& bsdf, const Adapters& adapters);
  Material convert_adapter(const Plugin& bsdf, Adapters adapters);
  Material convert_mixture(const Plugin& bsdf, const Adapters& adapters);
  Material blend(Material first, Material second, const FloatInput& amount);
  static Material adapted(Material material, const Adapters& adapters);
  uint32_t add_part(Material part);

  Context& context_;
  Textures& textures_;
  Media& media_;
  Names names_;
  // By BSDF, interior and exterior. Null stands for the default BSDF.
  std::map<std::tuple<const Plugin*, std::optional<uint32_t>, std::optional<uint32_t>>, uint32_t> shared_;
  std::map<uint32_t, uint32_t> reversed_;

  // The material that is being made.
  struct {
    std::string name;
    Location location;
    uint32_t bsdfs = 0;
  } current_;
};

}  // namespace lambent::mitsuba
