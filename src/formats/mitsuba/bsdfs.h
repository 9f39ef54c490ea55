#pragma once

#include "formats/mitsuba/textures.h"

namespace lambent::mitsuba {

// A one-sided diffuse material, with Mitsuba's conventions for whatever it is then made into.
Material diffuse_material(const ColorInput& color);

// A BSDF that holds no other, or the nearest thing to it with a warning.
Material simple_bsdf(const Plugin& bsdf, Textures& textures, Context& context);

// The nearest thing to `principled`: glass replaces a share of the base, then metal a share of both.
struct Principled {
  // The base is the sum of these two, as its diffuse is not dimmed by its coat. Each is doubled, so that an
  // even mix gives that sum. With an index of 1 there is no coat, and nothing is doubled.
  Material diffuse;
  std::optional<Material> coat;
  Material glass, metal;
  FloatInput transmission, metallic;
};
Principled principled_bsdf(const Plugin& bsdf, Textures& textures, Context& context);

}  // namespace lambent::mitsuba
