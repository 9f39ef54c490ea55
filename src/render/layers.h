#pragma once

#include <algorithm>

#include "render/render.h"

// Finding the layers of a render.
namespace lambent {

// Null if there is none. `Result` is RenderResult, const or not.
template <class Result>
auto* find_layer(Result& result, std::string_view name) {
  const auto found = std::ranges::find(result.layers, name, &Layer::name);
  return found == result.layers.end() ? nullptr : &*found;
}

// One that a filter cannot do without. Throws Error.
inline const Layer& guide_layer(const RenderResult& result, const std::string& name, size_t channels) {
  const Layer* layer = find_layer(result, name);
  if (layer == nullptr || layer->values.size() != channels * result.image.pixels.size())
    throw Error("cannot denoise: the render has no layer '{}' to guide it; set render.denoise", name);
  return *layer;
}

// Of a layer of three channels.
inline Color color_at(const Layer& layer, size_t pixel) {
  return {layer.values[3 * pixel], layer.values[3 * pixel + 1], layer.values[3 * pixel + 2]};
}

inline bool is_catcher_name(std::string_view name) {
  return name == kCatcherShadow || name == kCatcherLight || name == kCatcherPlate;
}
inline bool is_catcher(const Layer& layer) { return is_catcher_name(layer.name); }

// Whether it is some share of the beauty's light.
inline bool is_light_pass(const Layer& layer) {
  return layer.kind == Layer::Kind::kLight && layer.channels.size() == 3 && !is_catcher(layer);
}

// That of an id pass, or of the Cryptomatte pass that has the layer as one of its numbered ranks; else null.
inline const Manifest* manifest_of(const RenderResult& result, const Layer& layer) {
  const std::string_view name = layer.name;
  const bool numbered = name.size() > 2 && name.find_first_not_of("0123456789", name.size() - 2) == name.npos;
  const auto found = std::ranges::find_if(result.manifests, [&](const Manifest& manifest) {
    return manifest.is_cryptomatte ? numbered && name.substr(0, name.size() - 2) == manifest.pass
                                   : name == manifest.pass;
  });
  return found == result.manifests.end() ? nullptr : &*found;
}

}  // namespace lambent
