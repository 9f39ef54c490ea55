#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/foreign.h"
#include "cli/printable.h"
#include "cli/saved_work.h"
#include "cli/verbs.h"
#include "compile/pass_list.h"
#include "formats/load.h"
#include "gather/describe.h"
#include "image/read.h"
#include "render/pass_header.h"
#include "scene/placements.h"
#include "scene/settings_table.h"
#include "scene/still.h"

namespace lambent::cli {
namespace {

namespace fs = std::filesystem;

template <class... Args>
void row(std::string_view label, fmt::format_string<Args...> text, Args&&... args) {
  print_safely("  {:<15} {}\n", fmt::format("{}:", label), fmt::format(text, std::forward<Args>(args)...));
}

template <class T>
std::string text_of(const Vec3<T>& v) {
  return fmt::format("{:.5g} {:.5g} {:.5g}", v.x, v.y, v.z);
}

void print_unsupported(const Warnings& warnings) {
  if (warnings.messages().empty()) return;
  print_safely("  not supported, or approximated:\n    {}\n", fmt::join(warnings.messages(), "\n    "));
}

void print_values(const Image& image) {
  Bounds range;
  Vec3d sum{0, 0, 0};
  size_t finite = 0;
  for (const Vec4f& pixel : image.pixels) {
    if (!is_finite(pixel.xyz())) continue;
    range.grow(pixel.xyz());
    sum += as<double>(pixel.xyz());
    ++finite;
  }
  if (finite < image.pixels.size()) row("NaN or infinite", "{} pixels", image.pixels.size() - finite);
  if (finite == 0) return;
  row("least", "{}", text_of(range.lower));
  row("mean", "{}", text_of(sum / static_cast<double>(finite)));
  row("greatest", "{}", text_of(range.upper));
}

void print_pass(const std::string& name, const std::string& what) {
  print_safely("    {:<24} {}\n", name, what);
}

void print_sets(const std::vector<std::vector<std::string>>& sets) {
  for (const std::vector<std::string>& set : sets) row("beauty", "{}", fmt::join(set, " + "));
}

void print_layers(const RenderResult& result) {
  if (!result.layers.empty()) row("layers", "{}", result.layers.size());
  for (const Layer& layer : result.layers) {
    const std::string selects =
        layer.expression.empty() ? "" : fmt::format("  {} ({})", layer.expression, layer.dialect);
    print_pass(layer.name, fmt::format("{}{}", fmt::join(layer.channels, ","), selects));
  }
  print_sets(result.sets);
}

void print_passes(PassList passes) {
  std::erase_if(passes.data, std::mem_fn(&DataPass::is_borrowed));
  if (passes.light.empty() && passes.data.empty()) return;
  row("passes", "{}", passes.light.size() + passes.data.size());
  for (const LightPass& pass : passes.light) {
    print_pass(pass.name, fmt::format("{} ({})", pass.expression.text, to_string(pass.expression.dialect)));
  }
  for (const DataPass& pass : passes.data) print_pass(pass.name, "data");
  print_sets(passes.sets);
}

void describe_image(const fs::path& file) {
  Warnings warnings;
  const ImageInfo image = read_image_info(file, warnings);
  print_safely("{}\n", file.string());
  row("image", "{}x{}, {}, {}", image.width, image.height, image.format, image.pixel_type);
  if (image.data_window != std::array{0, 0, int(image.width), int(image.height)}) {
    row("data window", "{}", fmt::join(image.data_window, ","));
  }
  row("channels", "{}", fmt::join(image.channels, ", "));
  row("colour space", "{}", image.color_space);
  print_values(read_image(file));
  if (image.format == "openexr") {
    print_layers(read_render(file, [](const std::string&) { return false; }).result);
  }
  if (!image.attributes.empty()) print_safely("  header:\n");
  for (const auto& [name, value] : image.attributes) {
    constexpr size_t kLongest = 300;  // A manifest can take megabytes.
    if (name.starts_with("lambent:pass/") && !name.ends_with("/manifest")) continue;
    print_safely("    {}: {}{}\n", name, value.substr(0, kLongest), value.size() > kLongest ? "..." : "");
  }
  print_unsupported(warnings);
}

// How many there are, and the first names: those are what overlays and `--camera` take.
template <class Part>
void print_parts(std::string_view label, const std::vector<Part>& parts) {
  constexpr size_t kMostNames = 40;
  std::vector<std::string> names;
  for (const Part& part : parts) {
    if (part.name.empty()) continue;
    names.push_back(names.size() < kMostNames ? part.name : "...");
    if (names.size() > kMostNames) break;
  }
  row(label, "{}{}", parts.size(), names.empty() ? "" : fmt::format(" ({})", fmt::join(names, ", ")));
}

void print_geometry(const Scene& scene) {
  const std::vector<Placement> placed = placements(scene);
  std::set<const Mesh*> meshes;
  size_t stored = 0;
  size_t triangles = 0;
  size_t emitters = 0;
  for (const Placement& placement : placed) {
    if (placement.material && max_component(scene.materials[*placement.material].emission.value) > 0)
      ++emitters;
    const Object& object = scene.objects[placement.object];
    if (object.shape != Shape::kMesh) continue;
    triangles += object.mesh->triangles.size();
    if (meshes.insert(object.mesh.get()).second) stored += object.mesh->triangles.size();
  }
  row("visible shapes", "{}, of which {} emit light", placed.size(), emitters);
  row("triangles", "{} in {} meshes, {} with their copies", stored, meshes.size(), triangles);
  if (const Bounds bounds = world_bounds(scene); !bounds.empty()) {
    row("bounds", "{} to {}", text_of(bounds.lower), text_of(bounds.upper));
  }
}

void describe_scene(const Paths& files) {
  Warnings warnings;
  const Scene scene = open_converted({files, {}, {}, {}, {}, {}}, warnings, [&](const SceneOptions& native) {
    return load_scene(native.files, warnings);
  });
  print_safely("{}\n", files.front().string());
  print_parts("cameras", scene.cameras);
  print_parts("lights", scene.lights);
  print_parts("objects", scene.objects);
  print_parts("materials", scene.materials);
  print_parts("textures", scene.textures);
  if (!scene.effects.empty()) print_parts("effects", scene.effects);
  row("resolution", "{}", fmt::join(scene.settings.film.resolution, "x"));
  std::vector<std::string> changed;
  for (const Setting& setting : settings_table()) {
    const std::string value = setting.print(scene.settings);
    if (value != setting.print({}) && setting.key != "film.resolution")
      changed.push_back(setting.key + "=" + value);
  }
  if (!changed.empty()) row("settings", "{}", fmt::join(changed, ", "));
  // A scene that cannot be rendered still shows this much before the error.
  try {
    validate(scene);
    if (const double end = end_of_animation(scene); end > 0)
      row("animation", "{:.4g} s, frames 0:{}", end, std::round(end * scene.settings.animation.fps));
    print_geometry(is_still(scene) ? scene : still_at(scene, scene.settings.animation.frame, warnings));
    print_passes(list_passes(scene, warnings));
  } catch (const Error&) {
    print_unsupported(warnings);
    throw;
  }
  print_unsupported(warnings);
}

}  // namespace

void list_devices() {
  for (const std::string& device : describe_devices()) print_safely("{}\n", device);
}

int info(const Paths& files) {
  if (files.empty()) throw UsageError("info takes a scene, an image or --devices");
  for (const fs::path& file : files) {
    if (const std::optional<Facts> facts =
            gathering::is_cache(file) ? gathering::describe_cache(file) : describe_saved_work(file)) {
      print_safely("{}\n", file.string());
      for (const auto& [label, text] : *facts) row(label, "{}", text);
    } else if (file == files.front() && !is_image_file(file)) {
      describe_scene(files);
      break;
    } else {
      describe_image(file);
    }
  }
  return kDone;
}

}  // namespace lambent::cli
