#pragma once

#include <algorithm>
#include <span>

#include "render/harness.h"

namespace lambent::testing {

template <class Row>
bool same_bytes(const std::vector<Row>& a, const std::vector<Row>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

inline ::testing::AssertionResult identical(const RenderResult& a, const RenderResult& b) {
  if (!same_bytes(a.image.pixels, b.image.pixels))
    return ::testing::AssertionFailure() << "the beauty differs";
  if (a.layers.size() != b.layers.size()) return ::testing::AssertionFailure() << "they have other layers";
  for (size_t i = 0; i < a.layers.size(); ++i) {
    if (a.layers[i].name != b.layers[i].name || !same_bytes(a.layers[i].values, b.layers[i].values))
      return ::testing::AssertionFailure() << a.layers[i].name << " differs";
  }
  return ::testing::AssertionSuccess();
}

// With passes of each kind, one of which takes another sweep.
inline Scene scene_with_passes(uint32_t side, uint32_t spp) {
  Scene scene = scene_with_everything(side, spp);
  scene.settings.render.max_depth = 3;
  scene.settings.photons.caustics = Caustics::kOff;
  for (const char* name : {"lightgroups", "cryptomatte", "depth", "normal", "variance", "samples"})
    scene.passes.push_back({name, {}, {}, {}});
  scene.passes.push_back({"open", {}, "unoccluded;C<RD>L", {}});
  return scene;
}

}  // namespace lambent::testing
