#include "formats/native/changes.h"

#include <algorithm>
#include <ranges>

#include "formats/native/effects.h"

namespace lambent::native {
namespace {

using Indices = std::vector<uint32_t>;  // In rising order.

bool is_among(const std::optional<uint32_t>& index, const Indices& indices) {
  return index && std::ranges::binary_search(indices, *index);
}

// Lights and objects have a flag for it. The other parts are hidden through what uses them.
template <class Part>
void hide(Scene& scene, const Indices& hidden) {
  if constexpr (std::is_same_v<Part, Camera>) {
    for (const uint32_t index : hidden | std::views::reverse)
      scene.cameras.erase(scene.cameras.begin() + index);
  } else if constexpr (std::is_same_v<Part, Material>) {
    for (Object& object : scene.objects) object.hidden = object.hidden || is_among(object.material, hidden);
  } else if constexpr (std::is_same_v<Part, Texture>) {
    for (Material& material : scene.materials) {
      for_each_input(material, [&](const char* /*key*/, auto& input) {
        if (is_among(input.texture, hidden)) input.texture.reset();
      });
    }
  }
}

template <class Part>
void change_parts(const Value& change, const Indices& indices, Scene& scene, PartReader& reader) {
  Table table(change);
  if (const Value* file = PartReader::asset_file(change); file != nullptr && std::is_same_v<Part, Object>) {
    throw Error(file->location(),
                "only a PLY file can replace an object's mesh; hide the object and add another");
  }
  for (const uint32_t index : indices) {
    if constexpr (std::is_same_v<Part, Object>) {
      // A wildcard that gathers objects into a group may well match the group.
      const std::optional<uint32_t> parent = scene.objects[index].parent;
      reader.change<Part>(index, table);
      if (indices.size() > 1 && scene.objects[index].parent == index) scene.objects[index].parent = parent;
    } else {
      reader.change<Part>(index, table);
    }
    if constexpr (requires(Part part) { part.traits; }) {
      reader.link((scene.*kSection<Part>.parts)[index].traits.links, change);
    }
  }
  if (const Value* hidden = table.take("hidden"); hidden != nullptr && hidden->as_bool())
    hide<Part>(scene, indices);
  table.refuse_the_rest(fmt::format("the {} '{}'", kSection<Part>.noun, change.key));
}

template <class Part>
void change_section(const Value* section, Scene& scene, PartReader& reader) {
  if (section == nullptr) return;
  const std::vector<Part>& parts = scene.*kSection<Part>.parts;
  // One pass finds all the exact names; a search for each would take quadratic time.
  std::unordered_map<std::string_view, Indices> called;
  for (const Value& change : section->as_table()) called.try_emplace(change.key);
  const size_t count = parts.size();
  for (uint32_t i = 0; i < count; ++i) {
    if (const auto found = called.find(parts[i].name); found != called.end()) found->second.push_back(i);
  }
  for (const Value& change : section->as_table()) {
    const Indices& known = called[change.key];
    change_parts<Part>(change, known.empty() ? parts_matching(parts, change.key, change.location()) : known,
                       scene, reader);
    if (parts.size() != count || change.find("name") != nullptr) called.clear();
  }
}

}  // namespace

void apply_changes(const Value& changes, Scene& scene, PartReader& reader) {
  Table table(changes);
  if (const Value* change = table.take("camera")) {
    if (scene.cameras.empty())
      throw Error(change->location(), "there is no camera to change; add a [camera]");
    const auto active = static_cast<uint32_t>(&active_camera(scene) - scene.cameras.data());
    change_parts<Camera>(*change, {active}, scene, reader);
  }
  change_section<Camera>(table.take("cameras"), scene, reader);
  change_section<Light>(table.take("lights"), scene, reader);
  change_section<Texture>(table.take("textures"), scene, reader);
  change_section<Material>(table.take("materials"), scene, reader);
  change_section<Object>(table.take("objects"), scene, reader);
  change_effects(table.take("effects"), scene, reader);
  table.refuse_the_rest("[change]");
}

}  // namespace lambent::native
