#include "formats/obj/obj.h"

#include <algorithm>
#include <span>
#include <sstream>

#include "base/files.h"
#include "base/text.h"
#include "formats/obj/materials.h"
#include "formats/obj/parse.h"

namespace lambent {
namespace {

namespace fs = std::filesystem;

// `mtllib` takes a list of names, but exporters also write one name with spaces in it.
std::vector<fs::path> library_files(const fs::path& folder, const obj::Mention& mention, Warnings& warnings) {
  std::error_code failure;
  if (fs::path whole = obj::find_asset(folder, mention.name); fs::is_regular_file(whole, failure)) {
    return {std::move(whole)};
  }
  std::vector<fs::path> files;
  std::istringstream words(mention.name);
  bool complete = true;
  for (std::string word; words >> word;) {
    fs::path file = obj::find_asset(folder, word);
    if (fs::is_regular_file(file, failure)) {
      files.push_back(std::move(file));
    } else {
      complete = false;
    }
  }
  if (!complete) {
    warnings.add(mention.location, "cannot find the material library '{}'; put it beside the OBJ file",
                 mention.name);
  }
  return files;
}

// Adds each material to the scene when a part first uses it, so that the unused ones cost nothing.
class MaterialSource {
 public:
  MaterialSource(const fs::path& folder, const obj::Contents& contents, Scene& scene, Warnings& warnings)
      : converter_(model_size(contents.geometry), scene, warnings), warnings_(warnings) {
    for (const obj::Mention& mention : contents.libraries) {
      for (const fs::path& file : library_files(folder, mention, warnings)) {
        if (std::ranges::find(scene.sources, file) != scene.sources.end()) continue;
        scene.sources.push_back(file);
        // The first definition of a name holds.
        for (obj::Mtl& mtl : obj::read_mtl(file)) {
          names_.push_back(mtl.name);
          definitions_.try_emplace(names_.back(), std::move(mtl));
        }
      }
    }
  }

  std::optional<uint32_t> index_of(const obj::Mention& material) {
    // Blender writes "(null)" for faces with no material.
    if (material.name.empty() || material.name == "(null)") return std::nullopt;
    const auto [entry, is_new] = indices_.try_emplace(material.name);
    if (!is_new) return entry->second;
    if (const auto found = definitions_.find(material.name); found != definitions_.end()) {
      entry->second = converter_.add(found->second);
    } else if (definitions_.empty()) {
      warnings_.add(material.location, "no library defines the materials, so the model is grey");
    } else {
      // Each hint searches all the names.
      constexpr int kMostHints = 10;
      warnings_.add(material.location, "no library defines the material '{}', so it is grey{}", material.name,
                    ++undefined_ <= kMostHints ? did_you_mean(material.name, names_) : "");
    }
    return entry->second;
  }

 private:
  static float model_size(const obj::Geometry& geometry) {
    Bounds bounds;
    for (const Vec3f& position : geometry.positions) bounds.grow(position);
    return max_component(bounds.size());
  }

  obj::MaterialConverter converter_;
  Warnings& warnings_;
  int undefined_ = 0;
  std::vector<std::string> names_;
  std::map<std::string, obj::Mtl> definitions_;
  std::map<std::string, std::optional<uint32_t>> indices_;
};

using NamePath = std::vector<std::string>;

// For each part, the names from its outermost group down to itself. The material adds a level only where
// the object and group names do not single the part out.
std::vector<NamePath> name_paths(const std::vector<obj::Part>& parts, const std::string& unnamed) {
  std::vector<NamePath> paths;
  std::map<NamePath, size_t> parts_below;
  for (const obj::Part& part : parts) {
    NamePath& path = paths.emplace_back();
    const auto descend = [&](const std::string& name) {
      path.push_back(name);
      ++parts_below[path];
    };
    if (!part.object.empty()) descend(part.object);
    if (!part.group.empty() && part.group != part.object) descend(part.group);
    if (path.empty()) descend(unnamed);
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts_below[paths[i]] == 1) continue;
    const std::string& material = parts[i].material.name;
    paths[i].push_back(paths[i].back() + "_" + (material.empty() ? "default" : material));
  }
  return paths;
}

}  // namespace

Mesh read_obj_mesh(const fs::path& file, Warnings& warnings) {
  const obj::Contents contents = obj::parse(file, obj::Split::kNever, warnings);
  return obj::Welder(contents.geometry).weld(contents.parts.front().triangles);
}

Scene read_obj(const fs::path& file, Warnings& warnings) {
  obj::Contents contents = obj::parse(file, obj::Split::kByName, warnings);
  std::vector<std::vector<obj::Triangle>*> lists;
  lists.reserve(contents.parts.size());
  for (obj::Part& part : contents.parts) lists.push_back(&part.triangles);
  obj::apply_smoothing_groups(contents.geometry, lists);

  Scene scene;
  scene.sources.push_back(file);
  MaterialSource materials(file.parent_path(), contents, scene, warnings);
  obj::Welder welder(contents.geometry);
  const std::vector<NamePath> paths = name_paths(contents.parts, file.stem().string());
  std::map<std::pair<std::optional<uint32_t>, std::string>, uint32_t> groups;  // By parent and name.
  for (size_t i = 0; i < paths.size(); ++i) {
    const obj::Part& part = contents.parts[i];
    Object object;
    object.location = part.location;
    for (const std::string& name : std::span(paths[i]).first(paths[i].size() - 1)) {
      object.name = name;
      const auto [group, is_new] = groups.try_emplace({object.parent, name}, scene.objects.size());
      if (is_new) scene.objects.push_back(object);
      object.parent = group->second;
    }
    object.name = paths[i].back();
    object.shape = Shape::kMesh;
    object.mesh = std::make_shared<const Mesh>(welder.weld(part.triangles));
    object.material = materials.index_of(part.material);
    scene.objects.push_back(std::move(object));
  }
  return scene;
}

}  // namespace lambent
