#include "image/view.h"

#include <algorithm>
#include <cmath>

#include "image/ocio.h"

namespace lambent {
namespace {

View power_view(const std::string& space, double gamma) {
  return {[to_rec709 = color_conversion(space, kLinearRec709),
           power = static_cast<float>(1 / gamma)](std::span<Vec4f> pixels) {
            if (to_rec709) to_rec709(pixels);
            if (power == 1) return;
            const auto curve = [&](float c) { return std::pow(std::max(c, 0.f), power); };
            for (Vec4f& p : pixels) p = {curve(p.x), curve(p.y), curve(p.z), p.w};
          },
          kSrgb};
}

// The margin keeps a whole level from falling to the one below by the rounding of floats.
float truncated(float c) {
  return static_cast<float>(static_cast<int>(std::clamp(c, 0.f, 1.f) * 255 + 1e-4f)) / 255;
}

}  // namespace

View make_view(const ViewSettings& settings) {
  const std::string space = find_working_space(settings.working_space).id;
  const bool plain_srgb = settings.view == "standard" && settings.display.empty();
  const double white = settings.tone_map.curve == ToneOperator::kOff ? settings.white : 1;
  View view = settings.gamma > 0 ? power_view(space, settings.gamma)
              : plain_srgb       ? View{color_conversion(space, kSrgb), kSrgb}
                                 : ocio::view(settings);
  view.transform = [to_display = std::move(view.transform), truncate = settings.truncate,
                    gain =
                        static_cast<float>(std::exp2(settings.exposure) / white)](std::span<Vec4f> pixels) {
    // Tone curves may turn an infinity into NaN, and so the brightest pixel into a black one.
    constexpr float kBrightest = 1e12f;
    const auto expose = [&](float c) {
      return std::isnan(c * gain) ? 0 : std::clamp(c * gain, -kBrightest, kBrightest);
    };
    for (Vec4f& p : pixels) p = {expose(p.x), expose(p.y), expose(p.z), p.w};
    to_display(pixels);
    if (!truncate) return;
    for (Vec4f& p : pixels) p = {truncated(p.x), truncated(p.y), truncated(p.z), p.w};
  };
  return view;
}

}  // namespace lambent
