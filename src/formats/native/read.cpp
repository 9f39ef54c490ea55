#include <algorithm>

#include "base/files.h"
#include "formats/native/changes.h"
#include "formats/native/effects.h"
#include "formats/native/native.h"
#include "formats/native/part_reader.h"
#include "formats/native/passes.h"
#include "formats/native/plain_values.h"
#include "scene/assets.h"
#include "scene/settings_table.h"
#include "scene/working_space.h"

namespace lambent {
namespace native {
namespace {

// A file without a version is of the first, now and in every later release.
void check_version(const Value* version) {
  if (version == nullptr) return;
  if (version->as_whole() == 0) version->expected("a whole number from 1");
  if (version->as_whole() > kNativeVersion) {
    throw Error(version->location(),
                "this scene is of version {}, but this Lambent reads up to version {}; update Lambent",
                version->number, kNativeVersion);
  }
}

void read_settings(std::span<const Value* const> sections, const std::filesystem::path& folder,
                   Scene& scene) {
  Settings& settings = scene.settings;
  for (const Value* section : sections) {
    for (const Value& item : section->as_table()) {
      if (item.kind == Value::Kind::kTable) item.expected("a value");
      const std::string key = section->key + "." + item.key;
      set_setting(settings, key, read_setting(item, key, folder), item.location());
      // It also holds for the cameras of the files below.
      for (Camera& camera : scene.cameras) camera.settings.erase(key);
    }
    if (section->key != "render" || section->find("spp") != nullptr) continue;
    if (section->find("time") != nullptr && settings.render.time > 0) {
      settings.render.spp = 0;
    } else if (section->find("noise") != nullptr && settings.render.noise > 0) {
      settings.render.spp = kSamplesForNoise;
    } else {
      continue;
    }
    for (Camera& camera : scene.cameras) camera.settings.erase("render.spp");
  }
}

// The table of a new part, and the slot that waits for it.
struct Definition {
  const Value* table;
  uint32_t index;
};

// Parts are declared before any is read, so that a name may be used above its table.
template <class Part>
std::vector<Definition> declare(const Value* section, Scene& scene, PartReader& reader) {
  if (section == nullptr) return {};
  const char* noun = kSection<Part>.noun;
  std::vector<Part>& parts = scene.*kSection<Part>.parts;
  std::vector<Definition> definitions;
  const bool is_list = section->kind == Value::Kind::kList;  // [[objects]], whose names are optional.
  for (const Value& table : is_list ? section->as_list() : section->as_table()) {
    if (table.kind != Value::Kind::kTable) {
      throw Error(table.location(), "'{0}' must be in the table of one {1}, [{1}s.NAME]", table.key, noun);
    }
    const Value* name = table.find("name");
    const std::string key = !is_list ? table.key : name != nullptr ? name->as_text() : "";
    const auto index = static_cast<uint32_t>(parts.size());
    Catalog<Part>& catalog = reader.catalog<Part>();
    if (!key.empty() && (catalog.inherits(key) || !catalog.declare(key, index))) {
      throw Error(table.location(),
                  "the {0} '{1}' exists already; choose another name, or alter it with [change.{0}s.{2}]",
                  noun, key, toml_string(key));
    }
    Part& part = parts.emplace_back();
    part.name = name != nullptr ? name->as_text() : key;
    part.location = table.location();
    definitions.push_back({&table, index});
  }
  return definitions;
}

std::vector<PlacedAsset> place_assets(std::span<const Definition> objects,
                                      const std::filesystem::path& folder, Scene& scene, PartReader& reader,
                                      SceneFiles& files, Warnings& warnings) {
  const std::array first{scene.textures.size(), scene.materials.size(), scene.objects.size()};
  std::vector<PlacedAsset> placed;
  for (const auto& [table, index] : objects) {
    if (const Value* file = PartReader::asset_file(*table)) {
      placed.push_back(
          place_asset(scene, files.asset(read_path(*file, folder), file->location()), index, warnings));
    }
  }
  reader.catalog<Texture>().learn(first[0]);
  reader.catalog<Material>().learn(first[1]);
  reader.catalog<Object>().learn(first[2]);
  return placed;
}

void read_document(const Value& document, const std::filesystem::path& folder, Scene& scene,
                   SceneFiles& files, Warnings& warnings) {
  if (document.items.empty()) warnings.add({}, "'{}' is empty", *document.file);
  Table top(document);
  check_version(top.take("version"));
  std::vector<const Value*> settings;
  for (const Setting& setting : settings_table()) {
    const Value* section = top.take(std::string_view(setting.key).substr(0, setting.key.find('.')));
    if (section == nullptr) continue;
    for (const Value* table : settings_in(*section)) {
      if (std::ranges::count(settings, table) == 0) settings.push_back(table);
    }
  }
  // A misspelt section is reported before the errors that follow from it.
  for (const char* key :
       {"include", "camera", "cameras", "lights", "textures", "materials", "objects", "passes", "change"}) {
    top.take(key);
  }
  top.refuse_the_rest("a scene file");

  if (const Value* include = top.take("include")) {
    for (const Value& file : include->one_or_more())
      files.lay_over(scene, read_path(file, folder), file.location());
  }
  if (top.has("camera")) scene.settings.render.camera.clear();
  const std::string space_below = scene.settings.color.space;
  read_settings(settings, folder, scene);
  if (!scene.sources.empty()) convert_from_space(space_below, scene);
  if (const Value* passes = top.take("passes")) read_passes(*passes, scene.passes);

  PartReader reader(scene, folder, files);
  // [camera] is the one to render with, so it goes ahead of those that the scene has.
  const Value* main_camera = top.take("camera");
  if (main_camera != nullptr)
    scene.cameras.emplace(scene.cameras.begin())->location = main_camera->location();
  const auto cameras = declare<Camera>(top.take("cameras"), scene, reader);
  const auto lights = declare<Light>(top.take("lights"), scene, reader);
  const auto textures = declare<Texture>(top.take("textures"), scene, reader);
  const auto materials = declare<Material>(top.take("materials"), scene, reader);
  const auto objects = declare<Object>(top.take("objects"), scene, reader);
  const std::vector<PlacedAsset> assets = place_assets(objects, folder, scene, reader, files, warnings);
  if (main_camera != nullptr) reader.define<Camera>(0, *main_camera);
  for (const auto& [table, index] : cameras) reader.define<Camera>(index, *table);
  for (const auto& [table, index] : lights) reader.define<Light>(index, *table);
  for (const auto& [table, index] : textures) reader.define<Texture>(index, *table);
  for (const auto& [table, index] : materials) reader.define<Material>(index, *table);
  for (const auto& [table, index] : objects) reader.define<Object>(index, *table);
  for (const auto& [table, index] : lights) reader.link(scene.lights[index].traits.links, *table);
  for (const auto& [table, index] : objects) reader.link(scene.objects[index].traits.links, *table);
  for (const PlacedAsset& asset : assets) carry_lights(scene, asset);
  read_effects(top.take("effects"), scene, reader);
  if (const Value* changes = top.take("change")) apply_changes(*changes, scene, reader);
}

}  // namespace
}  // namespace native

void read_native(Scene& scene, const std::filesystem::path& file, SceneFiles& files, Warnings& warnings) {
  const std::string name = file.string();
  native::read_document(native::parse_toml(read_file(file), name), file.parent_path(), scene, files,
                        warnings);
}

void read_native(Scene& scene, const native::Value& document, SceneFiles& files, Warnings& warnings) {
  native::read_document(document, {}, scene, files, warnings);
}

}  // namespace lambent
