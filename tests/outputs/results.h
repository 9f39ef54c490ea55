#pragma once

#include <gmock/gmock.h>

#include "render/layers.h"

// Renders that are filled in by formula.
namespace lambent::testing {

inline RenderResult blank(uint32_t width, uint32_t height, const Vec4f& fill = {0, 0, 0, 1}) {
  RenderResult result;
  result.image = {width, height, fill};
  return result;
}

// Each of its channels is a letter of `channels`.
inline Layer& add_layer(RenderResult& result, const std::string& name, const std::string& channels,
                        Layer::Kind kind,
                        const std::function<float(uint32_t x, uint32_t y, size_t channel)>& value) {
  Layer layer{name, {}, {}, kind};
  for (const char channel : channels) layer.channels.emplace_back(1, channel);
  for (uint32_t i = 0; i < result.image.pixels.size(); ++i) {
    for (size_t c = 0; c < channels.size(); ++c)
      layer.values.push_back(value(i % result.image.width, i / result.image.width, c));
  }
  return result.layers.emplace_back(std::move(layer));
}

inline Layer& add_flat(RenderResult& result, const std::string& name, const std::string& channels,
                       Layer::Kind kind, const std::vector<float>& pixel) {
  return add_layer(result, name, channels, kind, [&](uint32_t, uint32_t, size_t c) { return pixel[c]; });
}

inline auto refuses(const std::string& words) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(words));
}

}  // namespace lambent::testing
