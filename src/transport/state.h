#pragma once

#include <vector>

#include "kernel/pixel.h"

namespace lambent::transport {

// All that a render has done so far. It is plain data: a render that is given a copy goes on to the
// same pixels as one that was never stopped. Everything per pixel is the window's, row by row.
struct RenderState {
  explicit RenderState(const kernel::FlatScene& scene)
      : pixels(size_t{scene.window.width} * scene.window.height), stopped(pixels.size()) {
    for (const uint32_t channels : scene.layer_channels) layers.emplace_back(pixels.size() * channels);
  }

  std::vector<kernel::PixelSum> pixels;
  std::vector<uint8_t> stopped;  // Whether a pixel was clean at the end of an iteration.
  std::vector<std::vector<float>> layers;
  uint32_t samples = 0;  // That every pixel has, unless it stopped. An interrupted render leaves some ahead.
  bool all_stopped = false;
  uint64_t rays = 0;
};

}  // namespace lambent::transport
