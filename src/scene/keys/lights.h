#pragma once

#include "scene/keys/keys.h"

namespace lambent::native {

template <>
inline constexpr std::array kWords<LightKind>{"point",       "spot", "directional", "area",
                                              "environment", "sky",  "ambient",     "background"};
template <>
inline constexpr std::array kWords<AreaShape>{"rectangle", "disc", "sphere"};
template <>
inline constexpr std::array kWords<MapProjection> = kMapProjectionNames;
template <>
inline constexpr std::array kWords<ibl::Mapping> = ibl::kMappingNames;
template <>
inline constexpr std::array kWords<ibl::Extraction> = ibl::kExtractionNames;

template <class Key>
void for_each_key(Light& light, Key&& key) {
  key("type", light.kind, true);
  const auto is = [&](LightKind kind) { return light.kind == kind; };
  key("hidden", light.hidden, true);
  key("parent", Reference<Object>{light.parent}, true);
  key("color", light.color, true);
  key("intensity", light.intensity, true);
  key("inner_angle", light.inner_angle, is(LightKind::kSpot));
  key("outer_angle", light.outer_angle, is(LightKind::kSpot));
  key("falloff_exponent", light.falloff_exponent, is(LightKind::kSpot));
  key("ies", light.ies, is(LightKind::kPoint) || is(LightKind::kSpot));
  key("ies_normalize", light.ies_normalize, !light.ies.empty());
  key("angular_diameter", light.angular_diameter, is(LightKind::kDirectional));
  key("shape", light.shape, is(LightKind::kArea));
  key("two_sided", light.two_sided, is(LightKind::kArea));
  key("invisible", light.invisible, is(LightKind::kArea));
  key("texture", Reference<Texture>{light.texture}, is(LightKind::kBackground));
  const bool environment = is(LightKind::kEnvironment);
  key("file", light.file, environment || is(LightKind::kBackground));
  key("color_space", light.color_space, environment || is(LightKind::kBackground));
  key("rotation", light.rotation, environment || is(LightKind::kSky));
  key("exposure", light.exposure, environment || is(LightKind::kSky));
  key("mapping", light.mapping, environment);
  key("lights", light.lights, environment);
  key("extraction", light.extraction, environment);
  key("softness", light.softness, environment);
  key("projection", light.projection, environment);
  key("height", light.height, environment);
  key("ground_radius", light.ground_radius, environment);
  key("box", light.box, environment);
  key("sun_elevation", light.sky.sun_elevation, is(LightKind::kSky));
  key("sun_azimuth", light.sky.sun_azimuth, is(LightKind::kSky));
  key("turbidity", light.sky.turbidity, is(LightKind::kSky));
  key("ground_albedo", light.sky.ground_albedo, is(LightKind::kSky));
  key("sun", light.sky.sun, is(LightKind::kSky));
  for_each_key(light.traits, key);
}

}  // namespace lambent::native
