#include "compile/pass_list.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "compile/light_groups.h"
#include "compile/pass_names.h"
#include "lpe/passes.h"
#include "scene/effect.h"
#include "scene/names.h"

namespace lambent {
namespace {

constexpr std::string_view kTexturePrefix = "texture:";
constexpr std::string_view kAttributePrefix = "attribute:";
constexpr const char* kCryptomatteSet = "cryptomatte";
constexpr const char* kLightGroupSet = "lightgroups";

const std::map<std::string, DataKind> kDataPasses = {{"albedo", DataKind::kAlbedo},
                                                     {"normal", DataKind::kNormal},
                                                     {"uv", DataKind::kUv},
                                                     {"ao", DataKind::kOcclusion},
                                                     {"variance", DataKind::kVariance},
                                                     {"samples", DataKind::kSamples},
                                                     {"depth", DataKind::kDepth},
                                                     {"distance", DataKind::kDistance},
                                                     {"position", DataKind::kPosition},
                                                     {"motion", DataKind::kMotion},
                                                     {"object_id", DataKind::kObjectId},
                                                     {"material_id", DataKind::kMaterialId},
                                                     {"cache_points", DataKind::kCachePoints},
                                                     {"photons", DataKind::kPhotons},
                                                     {"crypto_object", DataKind::kCryptoObject},
                                                     {"crypto_material", DataKind::kCryptoMaterial},
                                                     {"crypto_asset", DataKind::kCryptoAsset}};

bool is_cryptomatte(DataKind kind) {
  return kind >= DataKind::kCryptoObject && kind <= DataKind::kCryptoAsset;
}

std::vector<std::string> set_names() {
  std::vector<std::string> names = lpe::built_in_set_names();
  names.emplace_back(kCryptomatteSet);
  return names;
}

[[noreturn]] void refuse_unknown(const std::string& typed, const Location& where) {
  std::vector<std::string> known = set_names();
  for (const auto& pass : kDataPasses) known.push_back(pass.first);
  for (const std::string& name : lpe::built_in_pass_names()) known.push_back(name);
  const std::string nearest = did_you_mean(typed, known);
  throw Error(where, "there is no built-in pass or set '{}'{}", typed,
              !nearest.empty() ? nearest
                               : "; use one such as classic, lightgroups, diffuse, depth or cryptomatte, or "
                                 "a name and an expression: key=C.*<L.'key'>");
}

// No expression is a lone word that starts with a small letter.
bool is_word(const std::string& text) {
  return text[0] >= 'a' && text[0] <= 'z' && compiler::layer_name(text) == text;
}

class Lister {
 public:
  Lister(const Scene& scene, Warnings& warnings) : scene_(scene), warnings_(warnings), names_(warnings) {}

  PassList list() {
    const Pass* light_groups = nullptr;
    for (const Pass& pass : scene_.passes) {
      if (pass.expression.empty() && lower_case(pass.name) == kLightGroupSet) {
        light_groups = &pass;
      } else {
        add(pass);
      }
    }
    // Last, so that the names that are made up give way to the user's.
    if (light_groups != nullptr) add_light_groups(light_groups->location);
    const bool smooths = is_smoothed(scene_.settings);
    if (smooths || scene_.settings.render.denoise) {
      add_guide("albedo", smooths);
      add_guide("normal", smooths);
    }
    if (smooths) add_guide("variance", true);
    return std::move(list_);
  }

 private:
  void add_guide(const char* name, bool is_borrowed) {
    const DataKind kind = kDataPasses.at(name);
    if (std::ranges::count(list_.data, kind, &DataPass::kind) > 0) return;
    add_data({.name = names_.unused(name, name), .kind = kind, .is_borrowed = is_borrowed}, name, {});
  }

  void add(const Pass& pass) {
    const bool renamed = !pass.expression.empty();
    const std::string& what = renamed ? pass.expression : pass.name;
    const std::string word = lower_case(what);
    const Location& where = pass.location;
    const auto name_or = [&](const std::string& own) { return renamed ? pass.name : own; };

    if (word.starts_with(kTexturePrefix)) {
      const std::string texture = what.substr(kTexturePrefix.size());
      const uint32_t index = find_texture(texture, where);
      add_data({name_or(compiler::layer_name("texture_" + texture)), DataKind::kTexture, index},
               fmt::format("{}{}", kTexturePrefix, texture), where);
    } else if (word.starts_with(kAttributePrefix)) {
      const std::string attribute = what.substr(kAttributePrefix.size());
      check_attribute(attribute, where);
      add_data({name_or(compiler::layer_name("attribute_" + attribute)), DataKind::kAttribute, 0, attribute},
               fmt::format("{}{}", kAttributePrefix, attribute), where);
    } else if (effect_pass(pass)) {
      names_.claim(name_or(word), word, where);  // `finish` makes it.
    } else if (const auto data = kDataPasses.find(word); data != kDataPasses.end()) {
      add_data({name_or(word), data->second}, word, where);
    } else if (std::ranges::count(set_names(), word) > 0) {
      if (renamed)
        throw Error(where, "the set '{}' cannot be called '{}'; ask for it by its own name", word, pass.name);
      add_set(word, where);
    } else if (const std::vector<lpe::Pass> light = lpe::built_in_passes(word); !light.empty()) {
      add_built_in(name_or(word), light[0], where);
    } else if (!renamed || is_word(what)) {
      refuse_unknown(what, where);
    } else {
      add_outputs(pass);
      return;
    }
    if (!pass.dialect.empty()) warnings_.add(where, "'{}' is no expression, so its dialect is unused", what);
  }

  uint32_t find_texture(const std::string& name, const Location& where) const {
    const std::vector<uint32_t> found = parts_called(scene_.textures, name);
    if (found.size() > 1) throw Error(where, "more than one texture is called '{}'; rename one", name);
    if (found.empty()) {
      throw Error(where, "there is no texture '{}'{}", name, hint_for_name(name, names_of(scene_.textures)));
    }
    return found[0];
  }

  void check_attribute(const std::string& name, const Location& where) const {
    std::set<std::string> known;
    for (const Object& object : scene_.objects) {
      if (!object.mesh) continue;
      for (const Mesh::Attribute& attribute : object.mesh->attributes) known.insert(attribute.name);
    }
    if (known.contains(name)) return;
    throw Error(where, "no mesh has the attribute '{}'{}", name,
                hint_for_name(name, {known.begin(), known.end()}));
  }

  void add_data(DataPass pass, const std::string& meaning, const Location& where) {
    const auto [name, is_new] = names_.claim(pass.name, meaning, where);
    if (!is_new) return;
    const bool shows_cache = pass.kind == DataKind::kCachePoints || pass.kind == DataKind::kPhotons;
    if (shows_cache && scene_.settings.render.integrator != Integrator::kGather)
      warnings_.add(where, "the pass '{}' is empty, since only the integrator 'gather' fills it", name);
    if (is_cryptomatte(pass.kind)) names_.reserve_ranks(name, where);
    pass.name = name;
    list_.data.push_back(std::move(pass));
    check_count(where);
  }

  std::string add_light(const std::string& asked, lpe::Expression expression, bool built_in,
                        const Location& where) {
    const std::string meaning = fmt::format("{} ({})", expression.text, to_string(expression.dialect));
    const auto [name, is_new] = names_.claim(asked, meaning, where);
    if (is_new) list_.light.push_back({name, where, std::move(expression), built_in});
    check_count(where);
    return name;
  }

  std::string add_built_in(const std::string& asked, const lpe::Pass& pass, const Location& where) {
    return add_light(asked, lpe::parse(pass.expression, pass.dialect), true, where);
  }

  void add_set(const std::string& set, const Location& where) {
    if (set == kCryptomatteSet) {
      for (const char* name : {"crypto_object", "crypto_material", "crypto_asset"}) {
        add_data({name, kDataPasses.at(name)}, name, where);
      }
      return;
    }
    std::vector<std::string> members;
    for (const lpe::Pass& pass : lpe::built_in_passes(set))
      members.push_back(add_built_in(pass.name, pass, where));
    if (std::ranges::count(list_.sets, members) == 0) list_.sets.push_back(std::move(members));
  }

  void add_light_groups(const Location& where) {
    std::vector<std::string>& members = list_.sets.emplace_back();
    for (const lpe::Pass& pass : compiler::light_group_passes(scene_, where)) {
      const std::string meaning = fmt::format("{} ({})", pass.expression, to_string(pass.dialect));
      members.push_back(add_built_in(names_.unused(pass.name, meaning), pass, where));
    }
  }

  void add_outputs(const Pass& pass) {
    std::vector<lpe::Expression> outputs;
    try {
      outputs = lpe::parse_outputs(pass.expression, pass.dialect.empty()
                                                        ? std::nullopt
                                                        : std::optional(lpe::parse_dialect(pass.dialect)));
    } catch (const Error& error) {
      throw Error(pass.location, "pass '{}': {}", pass.name, error.what());
    }
    for (lpe::Expression& output : outputs) {
      if (output.name.empty() && &output != &outputs.back()) {
        throw Error(pass.location,
                    "pass '{}': only the last of several outputs may lack a name; write NAME: in front",
                    pass.name);
      }
      const std::string name = output.name.empty() || outputs.size() == 1 ? pass.name : output.name;
      if (!output.alpha_text.empty()) {
        warnings_.add(pass.location,
                      "pass '{}': its alpha expression is unused, as passes share the beauty's alpha", name);
      }
      add_light(name, std::move(output), false, pass.location);
    }
  }

  void check_count(const Location& where) const {
    if (list_.light.size() + list_.data.size() <= kMostPasses) return;
    throw Error(where, "there are more passes than the limit of {}; ask for fewer", kMostPasses);
  }

  const Scene& scene_;
  Warnings& warnings_;
  compiler::PassNames names_;
  PassList list_;
};

}  // namespace

bool is_smoothed(const Settings& settings) {
  const bool is_preview =
      settings.render.integrator == Integrator::kGather && settings.gather.preset == GatherPreset::kPreview;
  return !settings.render.denoise && settings.render.smooth.value_or(is_preview);
}

PassList list_passes(const Scene& scene, Warnings& warnings) { return Lister(scene, warnings).list(); }

}  // namespace lambent
