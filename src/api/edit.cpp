#include "api/edit.h"

#include <algorithm>
#include <unordered_set>

#include "formats/load.h"
#include "formats/native/catalog.h"
#include "scene/animation.h"
#include "scene/keys/effects.h"

namespace lambent {
namespace {

using native::kSection;
using Marks = std::vector<bool>;
using Names = std::unordered_set<std::string>;

template <class Work>
auto with_section(std::string_view section, const Work& work) {
  if (section == "cameras") return work(&Scene::cameras, "camera");
  if (section == "lights") return work(&Scene::lights, "light");
  if (section == "textures") return work(&Scene::textures, "texture");
  if (section == "materials") return work(&Scene::materials, "material");
  if (section == "objects") return work(&Scene::objects, "object");
  if (section == "effects") return work(&Scene::effects, "effect");
  throw Error("a scene has no section '{}'", section);
}

// Calls visit(index) for each of the part's keys that refer to a `Target`. It may change the index.
template <class Target, class Part, class Visit>
void for_each_reference(Part& part, const Visit& visit) {
  native::for_each_key(part, [&]<class Slot>(const char* /*key*/, Slot&& slot, bool applies) {
    using Kind = std::remove_cvref_t<Slot>;
    if constexpr (std::is_same_v<Kind, native::Reference<Target>>) {
      if (slot.index) visit(*slot.index);
    } else if constexpr (std::is_same_v<Kind, native::MixParts> && std::is_same_v<Target, Material>) {
      if (applies) std::ranges::for_each(slot.indices, visit);
    } else if constexpr (std::is_same_v<Target, Texture> && requires { slot.texture; }) {
      if (slot.texture) visit(*slot.texture);
    }
  });
}

template <class Target, class Visit>
void for_each_reference_in(Scene& scene, const Visit& visit) {
  const auto walk = [&](auto& parts) {
    for (auto& part : parts) for_each_reference<Target>(part, visit);
  };
  walk(scene.cameras);
  walk(scene.lights);
  walk(scene.textures);
  walk(scene.materials);
  walk(scene.objects);
  for (Effect& effect : scene.effects) {
    // A setup that is replaced starts its simulation again.
    EffectSetup setup = *effect.setup;
    bool changed = false;
    for_each_reference<Target>(setup, [&](uint32_t& index) {
      const uint32_t before = index;
      visit(index);
      changed |= index != before;
    });
    if (changed) effect.setup = std::make_shared<const EffectSetup>(std::move(setup));
  }
}

// Returns each part's new index, or kNone.
template <class Part>
std::vector<uint32_t> erase_marked(std::vector<Part>& parts, const Marks& gone) {
  std::vector<uint32_t> places(parts.size(), kNone);
  uint32_t kept = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (gone[i]) continue;
    if (kept != i) parts[kept] = std::move(parts[i]);
    places[i] = kept++;
  }
  parts.resize(kept);
  return places;
}

template <class Part>
Marks used(Scene& scene) {
  Marks marks((scene.*kSection<Part>.parts).size());
  for_each_reference_in<Part>(scene, [&](uint32_t index) { marks[index] = true; });
  return marks;
}

template <class Part>
std::vector<uint32_t> erase_parts(Scene& scene, const Marks& gone) {
  std::vector<uint32_t> places = erase_marked(scene.*kSection<Part>.parts, gone);
  for_each_reference_in<Part>(scene, [&](uint32_t& index) { index = places[index]; });
  return places;
}

// Drops those of the parts that `is_spare` picks which nothing uses.
template <class Part, class IsSpare>
void drop_unused(Scene& scene, const IsSpare& is_spare) {
  const std::vector<Part>& parts = scene.*kSection<Part>.parts;
  for (bool again = true; again;) {  // A mix keeps its parts until it has gone itself.
    Marks gone(parts.size());
    for (size_t i = 0; i < parts.size(); ++i) gone[i] = is_spare(parts[i].name);
    if (std::ranges::count(gone, true) == 0) return;
    const Marks needed = used<Part>(scene);
    for (size_t i = 0; i < parts.size(); ++i) gone[i] = gone[i] && !needed[i];
    again = std::ranges::count(gone, true) > 0;
    if (again) erase_parts<Part>(scene, gone);
  }
}

bool is_owned_by(const std::string& name, const Names& owners) {
  for (size_t slash = name.find('/', 1); slash != std::string::npos; slash = name.find('/', slash + 1)) {
    if (owners.contains(name.substr(0, slash))) return true;
  }
  return false;
}

template <class Part>
Names names_among(const std::vector<Part>& parts, const Marks& marks) {
  Names names;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (marks[i]) names.insert(parts[i].name);
  }
  return names;
}

void drop_belongings(Scene& scene, const Names& owners) {
  const auto is_owned = [&](const std::string& name) { return is_owned_by(name, owners); };
  drop_unused<Material>(scene, is_owned);
  drop_unused<Texture>(scene, is_owned);
}

void mark_dependants(const std::vector<Object>& objects, Marks& gone) {
  std::vector<std::vector<uint32_t>> dependants(objects.size());
  std::vector<uint32_t> open;
  for (uint32_t i = 0; i < objects.size(); ++i) {
    if (gone[i]) open.push_back(i);
    for (const std::optional<uint32_t>& other : {objects[i].parent, objects[i].prototype}) {
      if (other) dependants[*other].push_back(i);
    }
  }
  while (!open.empty()) {
    const uint32_t object = open.back();
    open.pop_back();
    for (const uint32_t next : dependants[object]) {
      if (!gone[next]) open.push_back(next);
      gone[next] = true;
    }
  }
}

template <class Part>
void relink(Part& part, const std::vector<uint32_t>& places) {
  LightLinks& links = part.traits.links;
  const bool was_restricted = !links.only.empty();
  for (std::vector<uint32_t>* list : {&links.only, &links.except}) {
    for (uint32_t& index : *list) index = places[index];
    std::erase(*list, kNone);
  }
  if (was_restricted && links.only.empty())
    throw Error("'{}' shines on nothing else, and would light everything; change its shines_on first",
                part.name);
}

void rejoin(Object& object, const std::vector<uint32_t>& places) {
  if (object.prototype) object.prototype = places[*object.prototype];
  if (!object.animation || object.animation->joints.empty()) return;
  Animation animation = *object.animation;
  for (uint32_t& joint : animation.joints) joint = places[joint];
  if (std::ranges::count(animation.joints, kNone) > 0)
    throw Error("the mesh of '{}' would lose a joint; remove that object too", object.name);
  object.animation = std::make_shared<const Animation>(std::move(animation));
}

void remove(Scene& scene, std::vector<Object> Scene::* /*section*/, Marks gone) {
  mark_dependants(scene.objects, gone);
  const Names owners = names_among(scene.objects, gone);
  const auto is_carried = [&](const auto& part) { return part.parent && gone[*part.parent]; };
  std::erase_if(scene.cameras, is_carried);
  std::erase_if(scene.effects, [&](const Effect& effect) {
    const EffectSetup& setup = *effect.setup;
    return is_carried(setup) || (setup.empty && gone[*setup.empty]) || (setup.full && gone[*setup.full]);
  });
  std::erase_if(scene.lights,
                [&](const Light& light) { return is_carried(light) || is_owned_by(light.name, owners); });
  const std::vector<uint32_t> places = erase_parts<Object>(scene, gone);
  for (Light& light : scene.lights) relink(light, places);
  for (Object& object : scene.objects) {
    relink(object, places);
    rejoin(object, places);
  }
  drop_belongings(scene, owners);
}

template <class Part>
void remove(Scene& scene, std::vector<Part> Scene::* section, const Marks& gone) {
  const Names owners = names_among(scene.*section, gone);
  if constexpr (std::is_same_v<Part, Material> || std::is_same_v<Part, Texture>) {
    const Marks needed = used<Part>(scene);
    for (size_t i = 0; i < gone.size(); ++i) {
      if (gone[i] && needed[i])
        throw Error("the {} '{}' is in use; remove or change what uses it first", kSection<Part>.noun,
                    (scene.*section)[i].name);
    }
    erase_parts<Part>(scene, gone);
  } else {
    erase_marked(scene.*section, gone);
  }
  drop_belongings(scene, owners);
}

// The names that parts from index `first` on have taken from earlier ones.
template <class Part>
Names names_taken_again(const std::vector<Part>& parts, size_t first) {
  Names added, again;
  for (size_t i = first; i < parts.size(); ++i) added.insert(parts[i].name);
  for (size_t i = 0; i < first && !added.empty(); ++i) {
    if (parts[i].name.find('/') != std::string::npos && added.contains(parts[i].name))
      again.insert(parts[i].name);
  }
  return again;
}

}  // namespace

void edit(Scene& scene, const native::Value& document, Warnings& warnings) {
  const size_t materials = scene.materials.size(), textures = scene.textures.size();
  lay_over(scene, document, warnings);
  const Names old_materials = names_taken_again(scene.materials, materials);
  const Names old_textures = names_taken_again(scene.textures, textures);
  drop_unused<Material>(scene, [&](const std::string& name) { return old_materials.contains(name); });
  drop_unused<Texture>(scene, [&](const std::string& name) { return old_textures.contains(name); });
}

void edit(Scene& scene, std::string_view toml, const std::string& name, Warnings& warnings) {
  edit(scene, native::parse_toml(toml, name), warnings);
}

std::vector<std::string> part_names(const Scene& scene, std::string_view section) {
  return with_section(section, [&](auto parts, const char* /*noun*/) { return names_of(scene.*parts); });
}

std::vector<uint32_t> find_parts(const Scene& scene, std::string_view section, const std::string& pattern) {
  return with_section(section, [&](auto parts, const char* noun) {
    return native::parts_matching(scene.*parts, pattern, {}, noun);
  });
}

void remove_parts(Scene& scene, std::string_view section, const std::string& pattern) {
  with_section(section, [&](auto parts, const char* /*noun*/) {
    Marks gone((scene.*parts).size());
    for (const uint32_t index : find_parts(scene, section, pattern)) gone[index] = true;
    remove(scene, parts, gone);
  });
}

}  // namespace lambent
