#include "viewer/changes.h"

#include <algorithm>

#include "api/edit.h"
#include "api/open.h"
#include "base/files.h"
#include "base/utf8.h"
#include "compile/pass_list.h"
#include "lpe/passes.h"
#include "scene/animation.h"
#include "scene/placements.h"
#include "scene/settings_table.h"
#include "scene/staging.h"

namespace lambent::viewer {
namespace {

using native::toml_string;

// By key: lines of TOML that stand in one table.
using Tables = std::map<std::string, std::string>;

const Setting& setting_called(std::string_view key) {
  return *std::ranges::find(settings_table(), key, &Setting::key);
}

// A number reaches a part whose name is empty or shared.
template <class Part>
std::string table_of(const char* section, const std::vector<Part>& parts, size_t index) {
  const std::string& name = parts[index].name;
  const bool is_unique = !name.empty() && is_utf8(name) && std::ranges::count(parts, name, &Part::name) == 1;
  return fmt::format("change.{}.{}", section, toml_string(is_unique ? name : std::to_string(index + 1)));
}

std::string spell(const Color& c) { return fmt::format("[{}, {}, {}]", c.x, c.y, c.z); }

void add_camera(const Scene& scene, const Changes& changes, Tables& tables) {
  const Transform& m = *changes.camera;
  std::string& lines = tables[scene.cameras.empty() ? "camera" : "change.camera"];
  lines += "matrix = [\n";
  for (int row = 0; row < 3; ++row)
    lines += fmt::format("  [{}, {}, {}, {}],\n", m.x[row], m.y[row], m.z[row], m.origin[row]);
  lines += "]\n";
  if (scene.cameras.empty()) lines += fmt::format("fov = {}\n", kStagedFieldOfView);
  if (std::ranges::any_of(scene.cameras, [](const Camera& camera) { return camera.parent.has_value(); }))
    lines += "parent = \"\"\n";
  if (changes.camera_size) lines += fmt::format("size = {}\n", *changes.camera_size);
}

// The table of the light that a new environment becomes.
std::string table_of_environment(const Scene& scene) {
  std::string name = "environment";
  while (std::ranges::count(scene.lights, name, &Light::name) > 0) name += "_new";
  return "lights." + name;
}

void add_environment(const Scene& scene, const std::filesystem::path& file, Tables& tables) {
  for (size_t i = 0; i < scene.lights.size(); ++i) {
    if (is_surroundings(scene.lights[i])) tables[table_of("lights", scene.lights, i)] += "hidden = true\n";
  }
  tables[table_of_environment(scene)] =
      fmt::format("type = \"environment\"\n{} = {}\n", lower_extension(file) == ".json" ? "lights" : "file",
                  toml_string(absolute(file).lexically_normal().string()));
}

Tables tables_of(const Scene& scene, const Changes& changes) {
  Tables tables;
  for (const auto& [key, value] : changes.settings) {
    const size_t dot = key.find('.');
    tables[key.substr(0, dot)] += fmt::format("{} = {}\n", key.substr(dot + 1),
                                              setting_called(key).is_text ? toml_string(value) : value);
  }
  if (changes.camera) add_camera(scene, changes, tables);
  if (!changes.environment.empty()) add_environment(scene, changes.environment, tables);
  for (const Pass& pass : changes.passes) {
    const std::string expression = toml_string(pass.expression);
    tables["passes"] += fmt::format(
        "{} = {}\n", toml_string(pass.name),
        pass.expression.empty() ? "true"
        : pass.dialect.empty()
            ? expression
            : fmt::format("{{ expression = {}, dialect = {} }}", expression, toml_string(pass.dialect)));
  }
  return tables;
}

std::string text_of(const Tables& tables) {
  std::string text = "version = 1\n";
  for (const auto& [key, lines] : tables) text += fmt::format("\n[{}]\n{}", key, lines);
  return text;
}

// Turns the gains on light passes into changes of what emits.
class Mixer {
 public:
  Mixer(const Scene& scene, const Changes& changes, Warnings& warnings)
      : scene_(scene), gains_(changes.gains), warnings_(warnings) {
    Scene grouped = scene;
    grouped.passes.push_back({"lightgroups", {}, {}, {}});
    Warnings shown_already;
    passes_ = list_passes(grouped, shown_already);
  }

  // The scene's lights from index `own` on were added by the overlay or by staging.
  void change_lights(size_t own, const std::string& table_of_added, Tables& tables) const {
    for (size_t i = 0; i < scene_.lights.size(); ++i) {
      const Light& light = scene_.lights[i];
      const Color gain = gain_of(light_group_of(light));
      if (light.hidden || is_one(gain)) continue;
      if ((i >= own && table_of_added.empty()) ||
          (light.animation && light.animation->find(Property::kColor) != nullptr)) {
        warnings_.add({}, "the gain on '{}' is left out, as that light has no fixed colour of its own",
                      light_group_of(light));
        continue;
      }
      tables[i < own ? table_of("lights", scene_.lights, i) : table_of_added] +=
          fmt::format("color = {}\n", spell(light.color * gain));
    }
  }

  void change_materials(Tables& tables) const {
    std::map<uint32_t, Color> gains;
    const std::vector<Placement> placed = placements(scene_);
    for_each_identity(scene_, [&](size_t index, const Identity& identity) {
      const std::optional<uint32_t> used = placed[index].material;
      if (!used || max_component(scene_.materials[*used].emission.value) <= 0) return;
      const Color gain = gain_of(light_group_of(identity.traits, scene_.materials[*used]));
      if (!(gains.try_emplace(*used, gain).first->second == gain))
        warnings_.add({}, "the material '{}' glows in several groups, and takes the gain of the first",
                      scene_.materials[*used].name);
    });
    for (uint32_t i = 0; i < scene_.materials.size(); ++i) {
      const Material& material = scene_.materials[i];
      const auto add = [&](const char* key, const std::string& value) {
        tables[table_of("materials", scene_.materials, i)] += fmt::format("{} = {}\n", key, value);
      };
      if (gains.contains(i) && !is_one(gains[i])) {
        const std::string value = spell(material.emission.value * gains[i]);
        const std::optional<uint32_t> texture = material.emission.texture;
        add("emission", texture ? fmt::format("{{ texture = {}, factor = {} }}",
                                              toml_string(scene_.textures[*texture].name), value)
                                : value);
      }
      if (max_component(material.medium.glow) <= 0) continue;
      if (const Color gain = gain_of(light_group_of({}, material)); !is_one(gain))
        add("glow", spell(material.medium.glow * gain));
    }
  }

 private:
  static bool is_one(const Color& gain) { return gain == Color{1, 1, 1}; }

  // A group's pass may have been renamed, but its expression starts as that of the group alone.
  Color gain_of(const std::string& group) const {
    const std::string start = lpe::built_in_passes("lightgroups", {&group, 1}).front().expression;
    for (const LightPass& pass : passes_.light) {
      if (gains_.contains(pass.name) && pass.expression.text.starts_with(start)) return gains_.at(pass.name);
    }
    return {1, 1, 1};
  }

  const Scene& scene_;
  const std::map<std::string, Color>& gains_;
  Warnings& warnings_;
  PassList passes_;
};

}  // namespace

bool is_of_the_look(std::string_view key) {
  return key == "render.denoise" || key.starts_with("tonemap.") || key.starts_with("bloom.") ||
         (key.starts_with("color.") && key != "color.space");
}

Settings with_look(Settings own, const Changes& changes) {
  for (const auto& [key, value] : changes.settings) {
    if (is_of_the_look(key)) set_setting(own, key, value);
  }
  return own;
}

void change_setting(Changes& changes, const std::string& key, const std::string& value) {
  Settings checked;
  set_setting(checked, key, value);
  const Setting& setting = setting_called(key);
  if (setting.is_path) throw Error("{} names a file, so it is for the command line or the scene to set", key);
  changes.settings[key] = setting.print(checked);
}

Changes changes_of(const Scene& scene, const SceneOptions& options) {
  Scene changed = scene;
  changed.passes.clear();
  apply_options(changed, options);
  Changes changes;
  changes.environment = options.environment;
  changes.passes = changed.passes;
  // In a file, a limit of time or noise would lift the one on samples unless that stands beside it.
  const bool has_limit = changed.settings.render.time > 0 || changed.settings.render.noise > 0;
  for (const Setting& setting : settings_table()) {
    const std::string value = setting.print(changed.settings);
    const bool typed = std::ranges::count(options.overrides, setting.key, &Override::key) > 0;
    if (typed || value != setting.print(scene.settings) || (has_limit && setting.key == "render.spp"))
      changes.settings[setting.key] =
          setting.is_path && !value.empty() ? std::filesystem::absolute(value).string() : value;
  }
  return changes;
}

std::string render_overlay(const Scene& scene, Changes changes) {
  std::erase_if(changes.settings, [](const auto& setting) { return is_of_the_look(setting.first); });
  return text_of(tables_of(scene, changes));
}

std::string whole_overlay(const Scene& scene, const Changes& changes, Warnings& warnings) {
  Tables tables = tables_of(scene, changes);
  const auto changed = [&] {
    Scene copy = scene;
    Warnings shown_already;
    edit(copy, text_of(tables), "the overlay", shown_already);
    stage(copy);
    return copy;
  };
  if (changes.gains.empty()) return text_of(tables);
  const Scene unmixed = changed();
  const Mixer mixer(unmixed, changes, warnings);
  mixer.change_lights(scene.lights.size(), changes.environment.empty() ? "" : table_of_environment(scene),
                      tables);
  mixer.change_materials(tables);
  changed();  // An overlay that cannot be read is refused now.
  return text_of(tables);
}

}  // namespace lambent::viewer
