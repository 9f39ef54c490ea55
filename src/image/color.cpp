#include "image/color.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "base/diagnostics.h"
#include "base/text.h"
#include "image/ocio.h"

namespace lambent {
namespace {

constexpr Chromaticities kRec709{0.64f, 0.33f, 0.3f, 0.6f, 0.15f, 0.06f, 0.3127f, 0.329f};
// How OpenEXR marks a file that holds CIE XYZ. Its white says nothing of the light.
constexpr Chromaticities kCieXyz{1, 0, 0, 1, 0, 0, 1.f / 3, 1.f / 3};

Vec3d xyz_of(double x, double y) { return {x, y, 1 - x - y}; }
Vec3d white_of(double x, double y) { return xyz_of(x, y) / y; }
Vec3d white_of(const Chromaticities& c) { return white_of(c[6], c[7]); }

// Some programs round chromaticities to three or four places.
bool nearly_equal(const Chromaticities& a, const Chromaticities& b) {
  return std::ranges::equal(a, b, [](float x, float y) { return std::abs(x - y) < 5e-4f; });
}

Transform rgb_to_xyz(const Chromaticities& c) {
  const Transform primaries{xyz_of(c[0], c[1]), xyz_of(c[2], c[3]), xyz_of(c[4], c[5]), {0, 0, 0}};
  return primaries * scaling(inverse(primaries).vector(white_of(c)));
}

// Bradford's chromatic adaptation, in XYZ. OpenColorIO's ACES configs use the same.
Transform adaptation(const Vec3d& from_white, const Vec3d& to_white) {
  constexpr Transform kCones{
      {0.8951, -0.7502, 0.0389}, {0.2664, 1.7135, -0.0685}, {-0.1614, 0.0367, 1.0296}, {0, 0, 0}};
  return inverse(kCones) * scaling(kCones.vector(to_white) / kCones.vector(from_white)) * kCones;
}

}  // namespace

ColorSpace find_color_space(const std::string& name) {
  const std::string lower = lower_case(name);
  if (lower == "linear" || lower == "lin_rec709" || lower == kLinearRec709) return {kLinearRec709, true};
  if (lower == "srgb" || lower == kSrgb) return {kSrgb, false};
  if (lower == "raw" || lower == kRaw) return {kRaw, true};
  return ocio::find_color_space(name);
}

ColorSpace find_working_space(const std::string& name) {
  ColorSpace space = find_color_space(name);
  if (!space.linear || space.id == kRaw) {
    throw Error("cannot render in '{}', which is not a linear colour space; use 'lin_rec709' or 'ACEScg'",
                name);
  }
  return space;
}

Affine<float> rec709_to(const std::string& working_space) {
  std::array<Vec4f, 3> axes{{{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}}};
  if (const auto convert = color_conversion(kLinearRec709, find_working_space(working_space).id)) {
    convert(axes);
  }
  return {axes[0].xyz(), axes[1].xyz(), axes[2].xyz(), {0, 0, 0}};
}

Chromaticities chromaticities_of(const std::string& working_space) {
  // OpenColorIO keeps matrices, not primaries, and they adapt white to white. Undoing that gives the
  // published values for the ACES and D65 spaces, and an equivalent set for any other.
  const std::string id = find_working_space(working_space).id;
  const bool aces = id == "lin_ap0_scene" || id == "lin_ap1_scene";
  const Vec3d white = aces ? white_of(0.32168, 0.33767) : white_of(kRec709);
  const Transform to_xyz =
      adaptation(white_of(kRec709), white) * rgb_to_xyz(kRec709) * inverse(as<double>(rec709_to(id)));
  Chromaticities result{};
  size_t next = 0;
  for (const Vec3d& c : {to_xyz.x, to_xyz.y, to_xyz.z, white}) {
    for (const double part : {c.x, c.y}) {
      result[next++] = static_cast<float>(std::round(part / (c.x + c.y + c.z) * 1e5) / 1e5);
    }
  }
  return result;
}

float srgb_to_linear(float encoded) {
  return encoded <= 0.04045f ? encoded / 12.92f : std::pow((encoded + 0.055f) / 1.055f, 2.4f);
}

float linear_to_srgb(float linear) {
  return linear <= 0.0031308f ? linear * 12.92f : 1.055f * std::pow(linear, 1 / 2.4f) - 0.055f;
}

ColorTransform color_conversion(const std::string& from, const std::string& to) {
  const std::string source = find_color_space(from).id;
  const std::string target = find_color_space(to).id;
  if (source == target || source == kRaw || target == kRaw) return {};
  // The exact curve, so that a 16-bit file agrees with an 8-bit one, which the kernel decodes.
  const bool decodes = source == kSrgb && target == kLinearRec709;
  const bool encodes = source == kLinearRec709 && target == kSrgb;
  if (!decodes && !encodes) return ocio::conversion(source, target);
  return [curve = decodes ? srgb_to_linear : linear_to_srgb](std::span<Vec4f> pixels) {
    for (Vec4f& p : pixels) p = {curve(p.x), curve(p.y), curve(p.z), p.w};
  };
}

ColorTransform color_conversion(const Chromaticities& from, const std::string& working_space) {
  if (nearly_equal(from, chromaticities_of(working_space))) return {};
  const Transform adapt =
      nearly_equal(from, kCieXyz) ? kIdentity : adaptation(white_of(from), white_of(kRec709));
  const Affine<float> matrix =
      rec709_to(working_space) * as<float>(inverse(rgb_to_xyz(kRec709)) * adapt * rgb_to_xyz(from));
  if (!is_finite(matrix)) throw Error("its chromaticities span no colour space; set its color_space");
  return [matrix](std::span<Vec4f> pixels) {
    for (Vec4f& p : pixels) {
      const Color c = matrix.vector(p.xyz());
      p = {c.x, c.y, c.z, p.w};
    }
  };
}

void transform_pixels(Image& image, const ColorTransform& transform) {
  if (!transform || image.pixels.empty()) return;
  tbb::parallel_for(0u, image.height, [&](uint32_t y) { transform({&image.at(0, y), image.width}); });
}

}  // namespace lambent
