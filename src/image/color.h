#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>

#include "image/image.h"
#include "math/transform.h"

namespace lambent {

// Colour spaces are told apart by their Color Interop Forum ID.
inline constexpr const char* kLinearRec709 = "lin_rec709_scene";
inline constexpr const char* kSrgb = "srgb_rec709_scene";
inline constexpr const char* kRaw = "data";

struct ColorSpace {
  std::string id;
  bool linear = true;
};

// By any name or alias in OpenColorIO's built-in studio config, or "srgb", "linear" or "raw".
// Throws Error.
ColorSpace find_color_space(const std::string& name);

// The same, for a space that can be rendered in. Throws Error.
ColorSpace find_working_space(const std::string& name);

// From linear Rec. 709 to `working_space`. Throws Error.
Affine<float> rec709_to(const std::string& working_space);

// CIE x and y of red, green, blue and white, in the order of OpenEXR's attribute.
using Chromaticities = std::array<float, 8>;

Chromaticities chromaticities_of(const std::string& working_space);

// The sRGB curve of IEC 61966-2-1, continued beyond 0 and 1.
float srgb_to_linear(float encoded);
float linear_to_srgb(float linear);

// Changes colours in place and leaves alpha. It may be called from several threads at once.
using ColorTransform = std::function<void(std::span<Vec4f>)>;

// Empty if there is nothing to change. Throws Error.
ColorTransform color_conversion(const std::string& from, const std::string& to);
ColorTransform color_conversion(const Chromaticities& from, const std::string& working_space);

// Runs `transform`, unless it is empty, over the rows in parallel.
void transform_pixels(Image& image, const ColorTransform& transform);

// Where alpha is 0 the colour stays as it is.
inline Vec4f unpremultiplied(const Vec4f& p) {
  return p.w > 0 ? Vec4f{p.x / p.w, p.y / p.w, p.z / p.w, p.w} : p;
}

}  // namespace lambent
