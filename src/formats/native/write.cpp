#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "base/files.h"
#include "formats/native/document.h"
#include "formats/native/effects.h"
#include "formats/native/native.h"
#include "formats/native/side_files.h"
#include "scene/animation.h"
#include "scene/blur.h"
#include "scene/keys/lights.h"
#include "scene/keys/materials.h"
#include "scene/names.h"
#include "scene/settings_table.h"

namespace lambent {
namespace native {
namespace {

// The TOML for a value. It is empty for one that is absent.

std::string spell(bool flag) { return flag ? "true" : "false"; }
std::string spell(uint32_t number) { return std::to_string(number); }
std::string spell(double number) { return fmt::format("{}", number == 0 ? 0 : number); }
std::string spell(const std::string& text) { return toml_string(text); }

// TOML's numbers are doubles, and a float's shortest digits can round wrongly by way of one.
std::string spell(float number) {
  const double shortest = parse_number<double>(fmt::format("{}", number)).value_or(number);
  return spell(static_cast<float>(shortest) == number ? shortest : number);
}

std::string spell(const Color& color);
std::string spell(const Vec3d& v);

template <class T, size_t kCount>
std::string spell(const std::array<T, kCount>& list) {
  std::array<std::string, kCount> items;
  std::ranges::transform(list, items.begin(), [](const T& item) { return spell(item); });
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string spell(const std::vector<std::string>& texts) {
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), toml_string);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string spell(const RoleFlag& flag) { return spell(flag.role == flag.meant); }

std::string spell(const Visibility& visibility) {
  std::vector<std::string> blind;
  for (const RayKind& ray : kRayKinds) {
    if (!(visibility.*ray.sees)) blind.push_back(fmt::format("{} = false", ray.name));
  }
  return fmt::format("{{ {} }}", fmt::join(blind, ", "));
}

std::string spell(const Pass& pass) {
  if (pass.expression.empty()) return spell(true);
  if (pass.dialect.empty()) return spell(pass.expression);
  return fmt::format("{{ expression = {}, dialect = {} }}", spell(pass.expression), spell(pass.dialect));
}

std::string spell(const Vec2<double>& v) { return spell(std::array{v.x, v.y}); }

std::string spell(const Vec3d& v) { return spell(std::array{v.x, v.y, v.z}); }

std::string spell(const std::map<std::string, std::string>& settings) {
  std::vector<std::string> items;
  for (const Setting& setting : settings_table()) {
    const auto own = settings.find(setting.key);
    if (own == settings.end()) continue;
    items.push_back(
        fmt::format("{} = {}", setting.key, setting.is_text ? toml_string(own->second) : own->second));
  }
  return fmt::format("{{ {} }}", fmt::join(items, ", "));
}

template <class T>
std::string spell_number_or_three(const Vec3<T>& v) {
  return v.x == v.y && v.y == v.z ? spell(v.x) : spell(std::array{v.x, v.y, v.z});
}

std::string spell(const Color& color) { return spell_number_or_three(color); }

std::string spell(const StandIns& lights) {
  if (!lights.file.empty()) return toml_string(lights.file.string());
  if (lights.list.empty()) return spell(lights.count);
  std::string text = "[\n";
  for (const auto& [direction, irradiance, diameter] : lights.list) {
    text += fmt::format("  {{ direction = {}, irradiance = {}, angular_diameter = {} }},\n",
                        spell(std::array{direction.x, direction.y, direction.z}), spell(irradiance),
                        spell(diameter));
  }
  return text + "]";
}

std::string spell(const ComplexIor& ior) {
  return fmt::format("{{ eta = {}, k = {} }}", spell(ior.eta), spell(ior.k));
}

std::string spell(const Intrinsics& k) {
  return fmt::format("{{ fx = {}, fy = {}, cx = {}, cy = {}, resolution = {} }}", spell(k.fx), spell(k.fy),
                     spell(k.cx), spell(k.cy), spell(k.resolution));
}

std::array<double, 4> row_of(const Transform& m, int row) {
  return {m.x[row], m.y[row], m.z[row], m.origin[row]};
}

std::string spell(const std::shared_ptr<const Blur>& blur) {
  if (!blur || blur->steps.empty()) return "";
  std::string text = "[\n";
  for (const Transform& m : blur->steps)
    text +=
        fmt::format("  {{ matrix = {} }},\n", spell(std::array{row_of(m, 0), row_of(m, 1), row_of(m, 2)}));
  return text + "]";
}

template <class Enum>
  requires std::is_enum_v<Enum>
std::string spell(Enum value) {
  return toml_string(word_for(value));
}

std::string spell(const Field& field) {
  std::string text = fmt::format("{{ file = {}", toml_string(field.file.string()));
  if (!field.grid.empty()) text += ", grid = " + spell(field.grid);
  if (field.edge != Field{}.edge) text += ", edge = " + spell(field.edge);
  if (field.filter != Field{}.filter) text += ", filter = " + spell(field.filter);
  if (field.kelvin > 0) text += ", kelvin = " + spell(field.kelvin);
  if (!(field.transform == kIdentity)) {
    text += ", matrix = " + spell(std::array{row_of(field.transform, 0), row_of(field.transform, 1),
                                             row_of(field.transform, 2)});
  }
  return text + " }";
}

std::string spell_numbers(const Numbers& numbers) {
  return numbers.size() == 1 ? spell(numbers[0]) : fmt::format("[{}]", fmt::join(numbers, ", "));
}

std::string spell_keyframe(Property property, const Keyframe& key) {
  const Numbers& v = key.value;
  std::string value = property == Property::kRotate && v.size() == 4
                          ? fmt::format("{{ axis = {}, angle = {} }}", spell(Vec3d{v[0], v[1], v[2]}), v[3])
                          : spell_numbers(v);
  std::string slopes;
  if (!key.slope_in.empty()) slopes += ", in = " + spell_numbers(key.slope_in);
  if (!key.slope_out.empty()) slopes += ", out = " + spell_numbers(key.slope_out);
  if (!slopes.empty()) value = fmt::format("{{ value = {}{} }}", value, slopes);
  if (key.interpolation != Keyframe{}.interpolation)
    value += fmt::format(R"(, interpolation = "{}")",
                         kInterpolationNames.at(static_cast<size_t>(key.interpolation)));
  return fmt::format("{{ time = {}, {} = {} }}", spell(key.time), name_of(property), value);
}

std::string spell_key(const std::string& key) {
  constexpr std::string_view kBare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  return key.find_first_not_of(kBare) == std::string::npos ? key : toml_string(key);
}

// The key of each part's table: its name, unless that is empty or was used above.
template <class Part>
std::vector<std::string> table_keys(const std::vector<Part>& parts) {
  std::vector<std::string> keys = names_of(parts);
  std::unordered_set<std::string> taken(keys.begin(), keys.end());
  std::unordered_set<std::string> seen{""};
  for (size_t i = 0; i < keys.size(); ++i) {
    if (seen.insert(keys[i]).second) continue;
    keys[i] = fmt::format("{}-{}", keys[i].empty() ? kSection<Part>.noun : keys[i], i + 1);
    while (!taken.insert(keys[i]).second) keys[i] += '_';
  }
  return keys;
}

class Writer {
 public:
  Writer(const Scene& scene, SideFiles& files)
      : scene_(scene),
        files_(files),
        textures_(table_keys(scene.textures)),
        materials_(table_keys(scene.materials)),
        objects_(table_keys(scene.objects)) {}

  std::string write() {
    line("version", std::to_string(kNativeVersion));
    write_settings();
    write_passes();
    write_parts(scene_.cameras, table_keys(scene_.cameras));
    write_parts(scene_.lights, table_keys(scene_.lights));
    write_parts(scene_.textures, textures_);
    write_parts(scene_.materials, materials_);
    write_parts(scene_.objects, objects_);
    return std::move(text_) + spell_effects(scene_, objects_, materials_);
  }

 private:
  void line(std::string_view key, std::string_view value) { text_ += fmt::format("{} = {}\n", key, value); }

  std::string relocated(const Setting& setting, const std::string& value) const {
    if (setting.key == "gi.cache")
      return std::filesystem::path(value).filename().string();  // Beside the scene.
    return setting.is_path && !value.empty() ? files_.existing(value) : value;
  }

  void write_settings() {
    // TOML opens a table once, and the settings of a section need not be neighbours.
    std::vector<std::pair<std::string, std::string>> sections;
    for (const Setting& setting : settings_table()) {
      const std::string value = relocated(setting, setting.print(scene_.settings));
      // Beside another limit, a missing sample count would not mean the default.
      const bool needed = setting.key == "render.spp" &&
                          (scene_.settings.render.time > 0 || scene_.settings.render.noise > 0);
      if (!needed && value == setting.print(Settings{})) continue;
      const size_t dot = setting.key.find('.');
      const std::string name = setting.key.substr(0, dot);
      auto section = std::ranges::find_if(sections, [&](const auto& one) { return one.first == name; });
      if (section == sections.end()) section = sections.emplace(section, name, "");
      section->second +=
          fmt::format("{} = {}\n", setting.key.substr(dot + 1), setting.is_text ? toml_string(value) : value);
    }
    for (const auto& [name, lines] : sections) {
      const bool is_item = name == "effects" && !scene_.effects.empty();
      text_ += (is_item ? "\n[[effects]]\n" : fmt::format("\n[{}]\n", name)) + lines;
    }
  }

  void write_passes() {
    if (!scene_.passes.empty()) text_ += "\n[passes]\n";
    std::map<std::string, std::string> written;
    for (const Pass& pass : scene_.passes) {
      const auto [entry, is_new] = written.try_emplace(pass.name, spell(pass));
      if (is_new) line(spell_key(pass.name), entry->second);
      if (entry->second != spell(pass))
        throw Error(pass.location, "two passes are called '{}'; rename one", pass.name);
    }
  }

  template <class Part>
  void write_parts(const std::vector<Part>& parts, const std::vector<std::string>& keys) {
    Part fresh;
    std::map<std::string_view, std::string> defaults;
    for_each_key(fresh, [&](std::string_view key, const auto& value, bool /*applies*/) {
      if (key != "type" && key != "parts" && files_.writes()) defaults[key] = text_of(value);
    });
    for (size_t i = 0; i < parts.size(); ++i) {
      Part part = parts[i];
      text_ += fmt::format("\n[{}s.{}]\n", kSection<Part>.noun, spell_key(keys[i]));
      if (part.name != keys[i]) line("name", toml_string(part.name));
      prepare(part, keys[i]);
      for_each_key(part, [&](std::string_view key, const auto& value, bool applies) {
        const std::string text = applies ? text_of(value) : "";
        if (!text.empty() && text != defaults[key]) line(key, text);
      });
      if constexpr (requires { part.transform; }) {
        write_transform(part.transform);
        if (part.animation) write_keyframes(*part.animation);
      }
    }
  }

  void write_keyframes(const Animation& animation) {
    std::string rows;
    for (const Track& track : animation.tracks) {
      if (track.property == Property::kWeights) continue;
      for (const Keyframe& key : track.keys)
        rows += fmt::format("  {},\n", spell_keyframe(track.property, key));
    }
    if (!rows.empty()) line("keyframes", fmt::format("[\n{}]", rows));
  }

  // Makes the part's files, and leaves it with the paths that the TOML is to hold.
  template <class Part>
    requires requires(Part part) { part.pixels; }
  void prepare(Part& part, const std::string& key) {
    if constexpr (std::is_same_v<Part, Light>) {
      if (part.pixels) part.mapping = ibl::Mapping::kLatLong;
      if (!part.ies.empty()) part.ies = files_.existing(part.ies);
      if (!part.lights.file.empty()) part.lights.file = files_.existing(part.lights.file);
    }
    if constexpr (requires { part.embedded; }) {
      if (part.embedded && !part.pixels) {
        part.file = files_.add_bytes(*part.embedded, lower_extension(part.file), key);
        return;
      }
    }
    if (part.pixels) {
      part.file = files_.add(*part.pixels, key);
      part.color_space = "raw";
    } else if (!part.file.empty()) {
      part.file = files_.existing(part.file);
    }
  }

  void prepare(Camera& camera, const std::string& /*key*/) const {
    // A focus that is written would no longer follow the target.
    if (camera.animation && camera.animation->find(Property::kLookAt) != nullptr)
      camera.focus_distance = Camera{}.focus_distance;
    for (const Setting& setting : settings_table()) {
      const auto own = camera.settings.find(setting.key);
      if (own != camera.settings.end()) own->second = relocated(setting, own->second);
    }
  }

  void prepare(Field& field, const std::string& key) {
    if (!field.file.empty()) {
      field.file = files_.existing(field.file);
      return;
    }
    field.file = files_.add(*field.voxels, key);
    field.transform = field.transform * field.voxels->placement;
    field.kelvin = 0;
  }

  void prepare(Material& material, const std::string& key) {
    for (auto* field : {&material.medium.density, &material.medium.albedo, &material.medium.glow_field}) {
      if (*field) prepare(**field, key);
    }
    for (FloatInput* input :
         {&material.bump, &material.normal_map, &material.tangents, &material.openpbr.geometry_coat_normal,
          &material.openpbr.geometry_tangent, &material.openpbr.geometry_coat_tangent}) {
      if (!input->texture) input->value = 1;
    }
  }

  void prepare(const Object& object, const std::string& key) {
    if (object.shape == Shape::kInstance) {
      line("instance", toml_string(objects_.at(object.prototype.value_or(kNone))));
    } else if (object.shape != Shape::kMesh) {
      line("shape", spell(object.shape));
    } else if (object.mesh->triangles.empty()) {
      line("vertices", "[]");
      line("faces", "[]");
    } else {
      line("file", toml_string(files_.add(*object.mesh, key)));
      if (object.blur && !object.blur->meshes.empty()) {
        std::string steps;
        for (const auto& step : object.blur->meshes) steps += toml_string(files_.add(*step, key)) + ", ";
        line("blur_vertices", "[" + steps + "]");
      }
    }
    if (object.shape == Shape::kMesh && object.flat) line("smooth", "false");
  }

  // Angles would not give the same matrix back, so whatever turns is written as one.
  void write_transform(const Transform& m) {
    const Vec3d scale{m.x.x, m.y.y, m.z.z};
    if (m == translation(m.origin) * scaling(scale)) {
      if (m.origin != kIdentity.origin) line("position", spell(m.origin));
      if (scale != Vec3d{1, 1, 1}) line("scale", spell_number_or_three(scale));
      return;
    }
    text_ += "matrix = [\n";
    for (int row = 0; row < 3; ++row) {
      text_ += fmt::format("  {},\n", spell(row_of(m, row)));
    }
    text_ += "]\n";
  }

  template <class T>
  std::string text_of(const T& value) const {
    return spell(value);
  }
  template <class T>
  std::string text_of(const std::optional<T>& value) const {
    return value ? text_of(*value) : "";
  }
  template <class T>
  std::string text_of(const Input<T>& input) const {
    std::string value = spell(input.value);
    if (!input.texture) return value;
    std::string name = toml_string(textures_.at(*input.texture));
    return value == "1" ? name : fmt::format("{{ texture = {}, factor = {} }}", name, value);
  }
  template <class Part>
  std::string text_of(const Reference<Part>& reference) const {
    const std::vector<std::string>& keys = std::is_same_v<Part, Object>    ? objects_
                                           : std::is_same_v<Part, Texture> ? textures_
                                                                           : materials_;
    return reference.index ? toml_string(keys.at(*reference.index)) : "";
  }
  std::string text_of(const MixParts& parts) const {
    return spell(std::array{materials_.at(parts.indices[0]), materials_.at(parts.indices[1])});
  }
  std::string text_of(const ObjectList& list) const {
    std::vector<std::string> keys;
    keys.reserve(list.indices.size());
    for (const uint32_t index : list.indices) keys.push_back(objects_.at(index));
    return spell(keys);
  }
  static std::string text_of(const std::filesystem::path& file) { return toml_string(file.string()); }

  const Scene& scene_;
  SideFiles& files_;
  std::vector<std::string> textures_, materials_, objects_;
  std::string text_;
};

}  // namespace
}  // namespace native

void write_native(const Scene& scene, const std::filesystem::path& file) {
  native::SideFiles files(scene, file);
  write_file(file, native::Writer(scene, files).write());
}

std::string describe_native(const Scene& scene) {
  native::SideFiles none;
  return native::Writer(scene, none).write();
}

}  // namespace lambent
