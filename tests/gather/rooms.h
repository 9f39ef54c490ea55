#pragma once

#include <algorithm>

#include "render/harness.h"
#include "scene/settings_table.h"

namespace lambent::testing {

// Each setting is "KEY=VALUE".
inline Scene with(Scene scene, const std::vector<std::string>& settings) {
  for (const std::string& setting : settings) {
    const size_t split = setting.find('=');
    set_setting(scene.settings, setting.substr(0, split), setting.substr(split + 1));
  }
  return scene;
}

inline Scene under_gather(const Scene& scene, const std::vector<std::string>& settings = {}) {
  return with(with(scene, {"render.integrator=gather", "gi.view_rate=64"}), settings);
}

template <class Part>
Part& called(std::vector<Part>& parts, const std::string& name) {
  return parts.at(std::ranges::find(parts, name, &Part::name) - parts.begin());
}

// Inside a sphere of albedo 1/2 with a point light at its centre: n scattering events give 2^-n.
inline Scene hollow_sphere(uint32_t side = 16, uint32_t spp = 16) {
  return parse(R"(
[camera]
position = [0, 0, 0.5]
fov = 90
[lights]
bulb = { type = "point", intensity = 3.14159265 }
[objects]
shell = { shape = "sphere", material = { type = "diffuse", color = 0.5 } }
)",
               side, spp);
}

// A closed room with a red and a blue lamp, a glossy block, a glass ball and a mirror.
inline Scene room(uint32_t side = 32, uint32_t spp = 16) {
  return parse(R"(
[gi]
caustics = "off"
[camera]
position = [0, 1, 1.9]
look_at = [0, 0.7, 0]
fov = 70
[lights]
red = { type = "area", position = [-1, 1.9, 0], direction = [0, -1, 0], size = 0.7, color = [12, 0, 0] }
blue = { type = "area", position = [1, 1.9, 0], direction = [0, -1, 0], size = 0.7, color = [0, 0, 12] }
[objects]
walls = { shape = "cube", size = [4, 2, 4], position = [0, 1, 0], material = { type = "diffuse", color = 0.6 } }
block = { shape = "cube", size = 0.6, position = [-0.7, 0.31, 0], material = { type = "plastic", color = 0.7, roughness = 0.3 } }
ball = { shape = "sphere", radius = 0.3, position = [0.7, 0.5, 0], material = { type = "dielectric" } }
mirror = { shape = "rectangle", size = 1, position = [0, 1, -1.9], material = { type = "conductor" } }
)",
               side, spp);
}

inline Image sum_of(const RenderResult& result, const std::vector<std::string>& names) {
  Image sum(result.image.width, result.image.height, {0, 0, 0, 0});
  for (const std::string& name : names) {
    const Image part = layer(result, name);
    for (size_t i = 0; i < sum.pixels.size(); ++i) sum.pixels[i] = sum.pixels[i] + part.pixels[i];
  }
  for (size_t i = 0; i < sum.pixels.size(); ++i) sum.pixels[i].w = result.image.pixels[i].w;
  return sum;
}

inline void expect_sets_to_add_up(const RenderResult& result) {
  ASSERT_FALSE(result.sets.empty());
  for (const std::vector<std::string>& set : result.sets)
    EXPECT_LT(largest_difference(sum_of(result, set), result.image), 2e-4f) << set.front();
}

}  // namespace lambent::testing
