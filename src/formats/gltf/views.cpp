#include "formats/gltf/views.h"

#include <algorithm>

#include "scene/pose.h"

namespace lambent::gltf {
namespace {

constexpr float kLumensPerWatt = 683;

// The default film's longer side, in this shape.
std::string resolution_for(double aspect) {
  const double longer = Settings{}.film.resolution[0];
  const auto pixels = [&](double ratio) { return std::max(std::lround(longer * std::min(ratio, 1.0)), 1L); };
  return fmt::format("[{}, {}]", pixels(aspect), pixels(1 / aspect));
}

}  // namespace

Camera read_camera(const Json& source, const Transform& world) {
  const std::string_view type = source["type"].text();
  if (type != "perspective" && type != "orthographic")
    source["type"].fail("is {}; it must be perspective or orthographic", type);
  const Json lens = source[type];
  Camera camera;
  camera.location = source.location();
  camera.transform = without_scale(world);
  camera.fit = Fit::kHeight;
  camera.near_clip = lens["znear"].number(0);
  camera.far_clip = std::min(lens["zfar"].number(camera.far_clip), camera.far_clip);
  double aspect = lens["aspectRatio"].number(0);
  if (type == "perspective") {
    camera.fov = degrees(lens["yfov"].number());
  } else {
    camera.projection = Projection::kOrthographic;
    camera.size = 2 * std::abs(lens["ymag"].number());
    aspect = 2 * std::abs(lens["xmag"].number()) / camera.size;
  }
  if (aspect > 0) camera.settings["film.resolution"] = resolution_for(aspect);
  return camera;
}

Light read_light(const Json& source, const Transform& world) {
  Light light;
  light.location = source.location();
  light.transform = without_scale(world);
  const auto [red, green, blue] = source["color"].numbers<3>({1, 1, 1});
  light.color = as<float>(Vec3d{red, green, blue});
  light.intensity = static_cast<float>(source["intensity"].number(1));
  const std::string_view type = source["type"].text();
  if (type == "directional") {
    light.kind = LightKind::kDirectional;
  } else if (type == "spot") {
    light.kind = LightKind::kSpot;
    light.outer_angle = std::min(degrees(source["spot"]["outerConeAngle"].number(radians(45))), 90.0);
    light.inner_angle = std::min(degrees(source["spot"]["innerConeAngle"].number(0)), light.outer_angle);
    light.falloff_exponent = 2;
  } else if (type != "point") {
    source["type"].fail("is {}; it must be point, spot or directional", type);
  }
  return light;
}

void settle_light_units(const Document& document, const ReadOptions& options, Scene& scene,
                        Warnings& warnings) {
  using Lights = ReadOptions::Lights;
  if (options.lights == Lights::kGuess) {
    // Blender can also export lights without the factor. With it, a sun of 0.3 or a lamp of 4 W passes this.
    const auto is_bright = [](const Light& light) { return light.intensity > 200; };
    const bool from_blender =
        document["asset"]["generator"].text("").find("Blender I/O") != std::string_view::npos;
    if (!from_blender || std::ranges::none_of(scene.lights, is_bright)) return;
    warnings.add(
        {document.file().string()},
        "lights are divided by Blender's {} lm/W, to look as they do there; --assume lights=plain keeps them",
        kLumensPerWatt);
  }
  if (options.lights == Lights::kPlain) return;
  for (Light& light : scene.lights) light.intensity /= kLumensPerWatt;
}

}  // namespace lambent::gltf
