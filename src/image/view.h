#pragma once

#include <filesystem>
#include <string>

#include "image/color.h"
#include "image/tone_map.h"

namespace lambent {

// How linear light becomes the values that a display shows.
struct ViewSettings {
  std::string working_space = kLinearRec709;
  // "standard" (the display's own curve, clipped), "aces", or a view of the OpenColorIO config.
  std::string view = "standard";
  std::string display;  // Empty: the config's first, which is sRGB in the built-in one.
  double exposure = 0;  // Stops.
  // An OpenColorIO config in place of the built-in one. "standard" and "aces" never use it, so that a
  // scene that names them looks the same on every machine.
  std::filesystem::path config;
  double white = 1;       // The linear value that shows as white. A tone map finds its own.
  double gamma = 0;       // If set, a power of 1 / gamma stands in for the view and the display.
  bool truncate = false;  // 8-bit values are rounded down.
  ToneMap tone_map{};     // It needs the whole image, so it is for the caller to apply before a View.
};

struct View {
  ColorTransform transform;  // Takes colours that are not multiplied by alpha. Does not clip.
  std::string color_space;   // The ID of what it makes, or empty if the config gives none.
};

// Throws Error for a name that the config lacks.
View make_view(const ViewSettings& settings);

}  // namespace lambent
