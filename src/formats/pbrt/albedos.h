#pragma once

// What pbrt's layered materials reflect in all, for the lobes that stand in for them.

#include "scene/material.h"

namespace lambent::pbrt {

// A smooth dielectric layer that lets exp(-thickness / cosine) through.
class Coat {
 public:
  // pbrt follows light through `most_events` reflections inside it.
  Coat(float ior, float thickness, int most_events);

  // The colour of a nonlinear plastic, whose coat is clear, that reflects as this coat does over `albedo`.
  float plastic_color(float albedo) const;

  struct Reflection {
    Color albedo;         // Of the light that enters.
    Color facing_albedo;  // Of that which does within 45 degrees of the normal.
    float tilt;           // The median sine of the facet that would mirror it the same way.
  };
  // What rough metal sends past the critical angle meets it again, which darkens it, deepens its colour and
  // cuts off its tail. The alphas are GGX's, of the metal and of the top of the coat.
  Reflection over_metal(const Color& reflectance, float alpha, float top_alpha = 0) const;
  // Light that comes in at a slant is more often trapped, much as a tinted coat absorbs more of it. This is
  // the coat_color, and the albedo under it, that give one channel of a Reflection.
  struct Tinted {
    float tint, base;
  };
  Tinted as_tinted(float facing_albedo, float albedo) const;

 private:
  float ior_, thickness_;
  // The share that one crossing lets through, of even light from outside.
  float transmittance_ = 0;
  // Of diffuse light from the base, what comes back to it: without and with the layer's absorption.
  float clear_return_ = 0, return_ = 0;
  int bounces_;
};

// Of the bare metal whose reflection has that Coat::Reflection::tilt.
float metal_alpha(float tilt);

// The colour of a rough metal with multiple scattering that reflects `albedo` in all.
Color metal_color(const Color& albedo, float alpha);

// Head-on, from a medium of index `outside`.
Color reflectance_of(const ComplexIor& metal, float outside);

}  // namespace lambent::pbrt
