#include "cli/light_overlay.h"

#include "base/files.h"
#include "formats/native/document.h"

namespace lambent::cli {
namespace {

namespace fs = std::filesystem;

// With a point, always: TOML's integers are too short for a large float.
std::string list_of(const Vec3f& v) { return fmt::format("[{:#}, {:#}, {:#}]", v.x, v.y, v.z); }

// The scene that it is laid over may have another working space.
std::string color_of(const Color& c) { return fmt::format("\"lin_rec709({}, {}, {})\"", c.x, c.y, c.z); }

std::string environment(const fs::path& file, const fs::path& map) {
  return fmt::format("\n[lights.probe]\ntype = \"environment\"\nfile = {}\n",
                     native::toml_string(ibl::path_from(file, map)));
}

std::string extracted_tables(const fs::path& file, const ibl::LightFile& lights) {
  std::string text = environment(file, lights.map);
  if (!lights.mapping.empty()) text += fmt::format("mapping = {}\n", native::toml_string(lights.mapping));
  if (lights.color_space != "auto")
    text += fmt::format("color_space = {}\n", native::toml_string(lights.color_space));
  text += "lights = [\n";
  for (const ibl::ExtractedLight& light : lights.distant) {
    text += fmt::format("  {{ direction = {}, irradiance = {}, angular_diameter = {} }},\n",
                        list_of(light.direction), color_of(light.irradiance), light.angular_diameter);
  }
  return text + "]\n";
}

std::string stereo_tables(const fs::path& file, const ibl::LightFile& lights) {
  std::string text = environment(file, lights.residual);
  size_t number = 0;
  for (const auto& [position, radius, intensity] : lights.lamps) {
    text += fmt::format("\n[lights.probe_lamp_{}]\n", ++number);
    if (radius > 0) {
      text += fmt::format("type = \"area\"\nshape = \"sphere\"\nradius = {}\n", radius);
    } else {
      text += "type = \"point\"\n";
    }
    const Color color = radius > 0 ? intensity / (kPi * radius * radius) : intensity;
    text += fmt::format("position = {}\ncolor = {}\n", list_of(position), color_of(color));
  }
  number = 0;
  for (const ibl::ExtractedLight& light : lights.distant) {
    text += fmt::format(
        "\n[lights.probe_distant_{}]\ntype = \"directional\"\ndirection = {}\ncolor = {}\nangular_diameter = "
        "{}\n",
        ++number, list_of(-light.direction), color_of(light.irradiance), light.angular_diameter);
  }
  return text;
}

}  // namespace

void write_light_overlay(const fs::path& file, const ibl::LightFile& lights) {
  const bool is_stereo = !lights.residual.empty();
  write_file(
      file,
      fmt::format("# From `lambent ibl {}`. Name it after a scene, or include it in one.\nversion = 1\n{}",
                  is_stereo ? "stereo" : "extract",
                  is_stereo ? stereo_tables(file, lights) : extracted_tables(file, lights)));
}

}  // namespace lambent::cli
