#include "render/pass_header.h"

#include <bit>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "image/ids.h"
#include "image/read.h"
#include "render/layers.h"
#include "scene/settings_table.h"

namespace lambent {
namespace {

using nlohmann::json;

constexpr std::array<std::string_view, 3> kKinds{"light", "data", "exact"};  // In the order of Layer::Kind.
constexpr std::string_view kPassPrefix = "lambent:pass/";
constexpr std::string_view kCryptomattePrefix = "cryptomatte/";
constexpr std::string_view kSettingPrefix = "lambent:setting/";
constexpr const char* kSets = "lambent:sets";
constexpr const char* kView = "lambent:view";
constexpr const char* kDisplay = "lambent:display";
constexpr const char* kExposure = "lambent:exposure";

std::string pass_key(const std::string& pass, const char* field) {
  return fmt::format("{}{}/{}", kPassPrefix, pass, field);
}

// In ASCII, which survives whatever encoding a compositor takes the header to be in.
std::string text_of(const json& value) { return value.dump(-1, ' ', true, json::error_handler_t::replace); }

std::string hex_of(float id) { return fmt::format("{:08x}", std::bit_cast<uint32_t>(id)); }

// The key is the first seven digits of the name's own id, as in Psyop's cryptomatte_utilities.py.
void describe_manifest(const Manifest& manifest, std::vector<Attribute>& header) {
  json ids = json::object();
  for (const auto& [name, id] : manifest.ids) {
    ids[name] = manifest.is_cryptomatte ? json(hex_of(id)) : json(static_cast<uint32_t>(id));
  }
  if (!manifest.is_cryptomatte) {
    header.push_back({pass_key(manifest.pass, "manifest"), text_of(ids)});
    return;
  }
  const std::string key = fmt::format("{}{:.7}/", kCryptomattePrefix, hex_of(cryptomatte_id(manifest.pass)));
  header.push_back({key + "name", manifest.pass});
  header.push_back({key + "hash", "MurmurHash3_32"});
  header.push_back({key + "conversion", "uint32_to_float32"});
  header.push_back({key + "manifest", text_of(ids)});
}

}  // namespace

void describe_layers(const RenderResult& result, std::span<const Layer* const> layers,
                     std::vector<Attribute>& header) {
  std::set<const Manifest*> described{nullptr};
  for (const Layer* layer : layers) {
    header.push_back(
        {pass_key(layer->name, "kind"), std::string(kKinds.at(static_cast<size_t>(layer->kind)))});
    if (!layer->expression.empty()) {
      header.push_back({pass_key(layer->name, "expression"), layer->expression});
      header.push_back({pass_key(layer->name, "dialect"), layer->dialect});
    }
    const Manifest* manifest = manifest_of(result, *layer);
    if (described.insert(manifest).second) describe_manifest(*manifest, header);
  }
}

void describe_sets(const RenderResult& result, std::vector<Attribute>& header) {
  if (!result.sets.empty()) header.push_back({kSets, text_of(result.sets)});
}

ViewSettings view_of(const Settings& settings, const std::filesystem::path& ocio_config) {
  const Settings::ColorManagement& c = settings.color;
  return {c.space, c.view,  c.display,  c.exposure,      ocio_config,
          c.white, c.gamma, c.truncate, settings.tonemap};
}

void describe_view(const Settings& settings, std::vector<Attribute>& header) {
  for (const Setting& setting : settings_table()) {
    const std::string& key = setting.key;
    const bool of_tones = key.starts_with("tonemap.") || key == "color.white" || key == "color.gamma" ||
                          key == "color.truncate";
    if (of_tones && setting.print(settings) != setting.print({}))
      header.push_back({std::string(kSettingPrefix) + key, setting.print(settings)});
  }
  const ViewSettings view = view_of(settings);
  const ViewSettings usual;
  if (view.view != usual.view) header.push_back({kView, view.view});
  if (view.display != usual.display) header.push_back({kDisplay, view.display});
  if (view.exposure != usual.exposure) header.push_back({kExposure, static_cast<float>(view.exposure)});
}

StoredRender read_render(const std::filesystem::path& file,
                         const std::function<bool(const std::string&)>& wanted) {
  LayeredImage image = read_layers(file, wanted);
  StoredRender stored;
  auto& [result, settings, options] = stored;
  result.image = std::move(image.image);
  result.layers = std::move(image.layers);
  settings.color.space = image.working_space;
  options.half = image.half;
  options.crop = image.crop;

  std::map<std::string, std::string> texts;
  for (Attribute& attribute : image.attributes) {
    const std::string& name = attribute.name;
    if (const auto* stops = std::get_if<float>(&attribute.value); stops != nullptr && name == kExposure) {
      settings.color.exposure = *stops;
    }
    if (const auto* text = std::get_if<std::string>(&attribute.value)) texts[name] = *text;
    const bool of_cryptomatte = name.starts_with(kCryptomattePrefix);
    if (of_cryptomatte && name.ends_with("/name")) result.manifests.push_back({texts[name], true, {}});
    if (!of_cryptomatte && !name.starts_with(kPassPrefix) && name != kSets)
      options.attributes.push_back(std::move(attribute));
  }
  if (texts.contains(kView)) settings.color.view = texts[kView];
  settings.color.display = texts[kDisplay];
  for (const Setting& setting : settings_table()) {
    const auto text = texts.find(std::string(kSettingPrefix) + setting.key);
    if (text != texts.end()) set_setting(settings, setting.key, text->second, {file.string()});
  }
  options.color = view_of(settings);

  for (Layer& layer : result.layers) {
    const size_t kind = std::ranges::find(kKinds, texts[pass_key(layer.name, "kind")]) - kKinds.begin();
    if (kind < kKinds.size()) layer.kind = static_cast<Layer::Kind>(kind);
    layer.expression = texts[pass_key(layer.name, "expression")];
    layer.dialect = texts[pass_key(layer.name, "dialect")];
    if (texts.contains(pass_key(layer.name, "manifest"))) result.manifests.push_back({layer.name, false, {}});
  }
  try {
    if (texts.contains(kSets)) json::parse(texts[kSets]).get_to(result.sets);
  } catch (const json::exception&) {
    throw Error("cannot read '{}': its attribute {} is not a JSON list of lists of names", file.string(),
                kSets);
  }
  return stored;
}

}  // namespace lambent
