#pragma once

#include <vector>

#include "base/memory.h"
#include "kernel/allocation.h"
#include "transport/light_cache.h"

namespace lambent::transport {

// What path guiding has learned; see kernel/guide.h.
struct Guide {
  std::vector<kernel::GuideMoments> moments;  // It may be empty until the first lesson,
  std::vector<Vec4f> splits;                  // and these two are until that ends.
  std::vector<float> densities;
  uint32_t first_sample = 0;  // Where learning began: later, if a checkpoint's guide could not be used.

  void make_room(const kernel::GuideView& layout) {
    if (layout.cell_count > 0) moments.resize((size_t{layout.cell_count} + 1) * kernel::kGuideBins);
  }
};

// All that a render has done so far. It is plain data: a render that is given a copy goes on to the
// same pixels as one that was never stopped. Everything per pixel is the window's, row by row.
struct RenderState {
  explicit RenderState(const kernel::FlatScene& scene)
      : RenderState(scene, [](size_t count, const auto& make) {
          for (size_t i = 0; i < count; ++i) make(i);
        }) {}

  // for_each(count, make) calls make(i) for each layer, and may do so in parallel: fresh memory can cost a
  // millisecond a megabyte.
  template <class ForEach>
  RenderState(const kernel::FlatScene& scene, const ForEach& for_each) : layers(scene.layer_channels.size()) {
    const size_t count = size_t{scene.window.width} * scene.window.height;
    grow_large(pixels, count);
    grow_large(stopped, count);
    if (scene.reuses_paths) grow_large(reuse_rests, count);
    if (scene.allocates_samples) grow_large(allotments, count);
    for_each(layers.size(), [&](size_t i) { grow_large(layers[i], count * scene.layer_channels[i]); });
  }

  std::vector<kernel::PixelSum> pixels;
  std::vector<uint8_t> stopped;  // Whether a pixel was clean at the end of an iteration.
  std::vector<std::vector<float>> layers;
  Guide guide;
  LightCache lights;
  std::vector<kernel::Allotment> allotments;  // Empty if all pixels get the same.
  std::vector<uint32_t> reuse_rests;  // Paths are not reused in a pixel on the way to so many samples.
  uint32_t samples =
      0;  // Per pixel, but for allotments and stopping. An interrupted render leaves some ahead.
  uint32_t final_samples = ~0u;  // Nothing will go on from so many, so nothing is learned for later.
  bool is_glance = false;        // See transport/iterations.h.
  bool all_stopped = false;
  uint64_t rays = 0;
};

}  // namespace lambent::transport
