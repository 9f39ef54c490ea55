#pragma once

#include <mutex>
#include <span>

#include "scene/scene.h"

namespace lambent::viewer {

// The maps that the page may choose from: the .exr and .hdr files among `places` and directly in its folders,
// in order of name. Those of `nearby` folders count only if they are twice as wide as high.
std::vector<std::filesystem::path> list_maps(std::span<const std::filesystem::path> places,
                                             std::span<const std::filesystem::path> nearby);

// The first environment that has a map, as it will be rendered. Throws Error.
std::optional<Light> mapped_environment(const Scene& scene);

// Keeps a small copy of the map that was last asked for.
class MapPreview {
 public:
  // In Rec. 709, and in the map's own frame. Throws Error.
  Image of(const Light& environment);

 private:
  std::mutex mutex_;
  std::string key_;
  Image small_;
};

}  // namespace lambent::viewer
