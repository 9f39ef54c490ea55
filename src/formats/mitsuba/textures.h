#pragma once

#include <map>

#include "formats/mitsuba/context.h"

namespace lambent::mitsuba {

// Mitsuba turns the same spectrum into different colours for the two.
enum class Quantity { kReflectance, kEmission };

// Reads the properties that may be a number, a colour, a spectrum or a texture.
//
// Mitsuba's v runs down an image and ours runs up. So every shape gets the coordinates (u, 1 - v) of
// Mitsuba's (u, v), and the textures made here expect that.
class Textures {
 public:
  explicit Textures(Context& context) : context_(context), names_(context.document) {}

  ColorInput color(const Plugin& owner, std::string_view name, const Color& fallback,
                   Quantity quantity = Quantity::kReflectance);
  FloatInput scalar(const Plugin& owner, std::string_view name, float fallback);
  // For what cannot vary over a surface: a texture gets a warning.
  Color constant(const Plugin& owner, std::string_view name, const Color& fallback,
                 Quantity quantity = Quantity::kReflectance);
  // A nested texture, whatever it is named. Throws Error if there is none.
  FloatInput nested(const Plugin& owner);

  // The same texture for a shape that keeps Mitsuba's own v.
  uint32_t with_v_reversed(uint32_t texture);

 private:
  ColorInput from_property(const Plugin& owner, const Property& property, const Color& fallback,
                           Quantity quantity);
  ColorInput from_plugin(const Plugin& plugin, const Color& fallback, Quantity quantity);
  uint32_t texture_index(const Plugin& plugin);

  Context& context_;
  Names names_;
  std::map<const Plugin*, uint32_t> indices_;
  std::map<uint32_t, uint32_t> reversed_;
};

// How to decode the image of a bitmap or an environment map, as a Texture::color_space.
std::string color_space_of(const Plugin& plugin, const std::filesystem::path& file, Warnings& warnings);

}  // namespace lambent::mitsuba
