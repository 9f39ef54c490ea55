#include "formats/ceng795/context.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "scene/names.h"

namespace lambent::ceng795 {
namespace {

namespace fs = std::filesystem;

bool has_recent_sign(const Node& node) {
  return std::ranges::any_of(node.children, [&](const Node& child) {
    const std::string& name = child.name;
    return name == "AbsorptionCoefficient" || name == "AbsorptionIndex" || name == "Images" ||
           name == "TextureMap" || (name == "Textures" && node.name != "Scene") ||
           (name == "_type" && (node.name == "Material" || lower_case(child.text) == "lookat")) ||
           has_recent_sign(child);
  });
}

Transform read_transform(const Node& node, Warnings& warnings) {
  if (node.name == "Translation") return translation(node.vector(warnings));
  if (node.name == "Scaling") return scaling(node.vector(warnings));
  if (node.name == "Rotation") {
    const std::vector<double> v = node.numbers(4, warnings);
    const Vec3d axis{v[1], v[2], v[3]};
    if (v[0] == 0) return kIdentity;
    if (length(axis) == 0)
      throw Error(node.location(), "this Rotation has no axis; write the angle, then x y z");
    return rotation(axis, v[0]);
  }
  const std::vector<double> m = node.list<double>(1);
  if (m.size() != 16 || m[12] != 0 || m[13] != 0 || m[14] != 0 || m[15] != 1) {
    throw Error(node.location(), "a Composite needs 16 numbers, row by row, of which the last are 0 0 0 1");
  }
  return {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}

std::vector<const Node*> images_of(const Node& root) {
  std::vector<const Node*> images;
  for (const Node* list : root.all("Textures"))
    std::ranges::copy(list->all("Images", "Image"), std::back_inserter(images));
  return images;
}

}  // namespace

Definitions::Definitions(const char* noun, std::vector<const Node*> nodes, Warnings& warnings)
    : noun_(noun), nodes_(std::move(nodes)) {
  std::vector<size_t> unreachable;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const std::string id = nodes_[i]->word("_id");
    if (!id.empty() && positions_.try_emplace(id, i).second) continue;
    unreachable.push_back(i);
    if (!id.empty())
      warnings.add(nodes_[i]->location(), "the {} id {} is repeated; it means the first", noun, id);
  }
  for (const size_t i : unreachable) positions_.try_emplace(std::to_string(i + 1), i);
}

std::optional<size_t> Definitions::find(const std::string& id) const {
  const auto found = positions_.find(id);
  return found != positions_.end() ? std::optional(found->second) : std::nullopt;
}

size_t Definitions::require(const std::string& id, const Node& user) const {
  if (const std::optional<size_t> position = find(id)) return *position;
  throw Error(user.location(), "there is no {} with the id '{:.40}'; define it, or use one that exists",
              noun_, id);
}

Context::Context(const Node& document, const ReadOptions& read_options, Warnings& all_warnings)
    : root(document),
      options(read_options),
      warnings(all_warnings),
      recent_(is_json() || has_recent_sign(root)),
      images_("Image", images_of(root), warnings) {
  // No output may replace an image, though no texture uses it.
  for (const Node* image : images_.nodes()) {
    std::error_code missing;
    if (!image->trimmed().empty() && fs::is_regular_file(path(*image), missing))
      scene.sources.push_back(path(*image));
  }
  for (const char* kind : {"Translation", "Scaling", "Rotation", "Composite"}) {
    const Definitions definitions(kind, root.all("Transformations", kind), warnings);
    std::vector<Transform> values;
    for (const Node* node : definitions.nodes()) values.push_back(read_transform(*node, warnings));
    transforms_.try_emplace(lower_case(kind)[0], definitions, std::move(values));
  }
}

bool Context::is_json() const { return lower_extension(*root.file) == ".json"; }

Vec3d Context::direction(const Node& parent, std::string_view child) {
  const Vec3d unit = normalize(vector(parent, child));
  if (!is_finite(unit))
    throw Error(parent.require(child).location(), "{} is zero; give it a direction", child);
  return unit;
}

Color Context::color(const Node& parent, std::string_view child, const Color& absent) {
  return parent.word(child).empty() ? absent : as<float>(vector(parent, child));
}

Transform Context::transform(const Node& user) {
  Transform result = kIdentity;
  const Node* list = user.find("Transformations");
  if (list == nullptr) return result;
  for (const std::string& token : list->words()) {
    const auto kind = transforms_.find(lower_case(token)[0]);
    if (kind == transforms_.end()) {
      throw Error(list->location(), "'{:.40}' is no transformation; write t, s, r or c and an id, such as t1",
                  token);
    }
    const auto& [definitions, values] = kind->second;
    if (const std::optional<size_t> position = definitions.find(token.substr(1))) {
      result = values[*position] * result;
    } else {
      warnings.add(list->location(), "the transformation '{:.40}' is not defined, and is left out", token);
    }
  }
  return result;
}

fs::path Context::path(const Node& node) const {
  const std::string name = node.trimmed();
  if (name.empty()) throw Error(node.location(), "{} is empty; name a file", node.name);
  const fs::path folder = fs::path(*root.file).parent_path();
  std::error_code failure;
  fs::path beside = find_file(folder, name);
  if (fs::exists(beside, failure)) return beside;
  fs::path above = find_file(folder / "..", name);
  return fs::exists(above, failure) ? above : beside;
}

const Node& Context::image(const Node& user) const {
  const Node& id = user.require("ImageId");
  return *images_.nodes()[images_.require(id.trimmed(), id)];
}

std::string name_of(const Node& node) { return lower_case(node.name) + node.word("_id"); }

Transform aimed(const Vec3d& position, const Vec3d& direction) {
  // As the course orients the square of an area light: the smallest component is replaced by 1.
  const Vec3d size = abs(direction);
  Vec3d helper = direction;
  (size.x <= size.y && size.x <= size.z ? helper.x : size.y <= size.z ? helper.y : helper.z) = 1;
  return translation(position) * look_at({0, 0, 0}, direction, helper);
}

float texel_scale(const fs::path& file) {
  const std::string extension = lower_extension(file);
  return extension == ".exr" || extension == ".hdr" || extension == ".pfm" ? 1 : kWhite;
}

}  // namespace lambent::ceng795
