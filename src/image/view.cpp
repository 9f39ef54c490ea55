#include "image/view.h"

#include <algorithm>
#include <cmath>

#include "image/ocio.h"

namespace lambent {

View make_view(const ViewSettings& settings) {
  const std::string space = find_working_space(settings.working_space).id;
  const bool plain_srgb = settings.view == "standard" && settings.display.empty();
  View view = plain_srgb ? View{color_conversion(space, kSrgb), kSrgb} : ocio::view(settings);
  view.transform = [to_display = std::move(view.transform),
                    gain = static_cast<float>(std::exp2(settings.exposure))](std::span<Vec4f> pixels) {
    // Tone curves may turn an infinity into NaN, and so the brightest pixel into a black one.
    constexpr float kBrightest = 1e12f;
    const auto expose = [&](float c) {
      return std::isnan(c * gain) ? 0 : std::clamp(c * gain, -kBrightest, kBrightest);
    };
    for (Vec4f& p : pixels) p = {expose(p.x), expose(p.y), expose(p.z), p.w};
    to_display(pixels);
  };
  return view;
}

}  // namespace lambent
