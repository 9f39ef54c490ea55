#include "formats/pbrt/prefilter.h"

#include <algorithm>

#include "formats/spectrum.h"

namespace lambent::pbrt {
namespace {

bool is_same_hue(const Color& a, const Color& b) {
  return max_component(abs(a / max_component(a) - b / max_component(b))) < 0.01f;
}

std::optional<Color> color_of_lights(const Scene& scene) {
  std::vector<Color> colors;
  for (const Light& light : scene.lights) {
    if (light.has_map()) return {};
    colors.push_back(light.color);
  }
  for (const Material& material : scene.materials) {
    if (material.emission.texture || material.medium.glow_field) return {};
    colors.insert(colors.end(), {material.emission.value, material.medium.glow});
  }
  std::erase_if(colors, [](const Color& color) { return max_component(color) <= 0; });
  const auto is_as_first = [&](const Color& color) { return is_same_hue(color, colors.front()); };
  return !colors.empty() && std::ranges::all_of(colors, is_as_first) ? std::optional(colors.front())
                                                                     : std::nullopt;
}

}  // namespace

void prefilter_colors(Scene& scene) {
  const std::optional<Color> light = color_of_lights(scene);
  if (!light || is_same_hue(*light, {1, 1, 1})) return;
  for (Material& material : scene.materials) {
    if (material.kind != MaterialKind::kDiffuse && material.kind != MaterialKind::kPlastic) continue;
    for (ColorInput* input : {&material.color, &material.translucency}) {
      const Color& color = input->value;
      const bool is_grey = color.x == color.y && color.y == color.z;
      if (!input->texture && !is_grey) input->value = reflectance_under(*light, color);
    }
  }
}

}  // namespace lambent::pbrt
