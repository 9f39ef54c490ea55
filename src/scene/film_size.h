#pragma once

#include "scene/settings.h"

namespace lambent {

// Of the crop window, if there is one.
inline std::array<uint32_t, 2> rendered_size(const Settings::Film& film) {
  if (!film.crop) return film.resolution;
  const auto [x0, y0, x1, y1] = *film.crop;
  return {x1 - x0, y1 - y0};
}

}  // namespace lambent
