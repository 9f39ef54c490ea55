#include "formats/ply/attributes.h"

#include <algorithm>

#include "image/color.h"
#include "scene/mesh.h"

namespace lambent::ply {
namespace {

using Columns = std::array<size_t, 3>;

// Exporters that use wider integers than 16 bits still count to 255.
double white_of(const Property& property) {
  if (property.type == Type::kFloat32 || property.type == Type::kFloat64) return 1;
  return property.type == Type::kUint16 ? 65535 : 255;
}

// NAME, if the property starts a triple such as NAME_x, NAME_y, NAME_z.
std::optional<AttributeColumns> triple_from(const Element& vertex, size_t first) {
  const std::string& name = vertex.properties[first].name;
  if (name.size() < 3 || name[name.size() - 2] != '_') return {};
  const std::string stem = name.substr(0, name.size() - 1);
  for (const std::string_view ends : {"xyz", "rgb", "012"}) {
    if (name.back() != ends[0]) continue;
    const Columns columns{first, find_property(vertex, {stem + ends[1]}),
                          find_property(vertex, {stem + ends[2]})};
    if (std::ranges::count(columns, kAbsent) == 0)
      return AttributeColumns{name.substr(0, name.size() - 2), columns};
  }
  return {};
}

}  // namespace

size_t find_property(const Element& element, std::initializer_list<std::string_view> names, bool list) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(element.properties, name, &Property::name);
    if (found != element.properties.end() && found->length_type.has_value() == list) {
      return static_cast<size_t>(found - element.properties.begin());
    }
  }
  return kAbsent;
}

Vec3f AttributeColumns::value_in(std::span<const double> row) const {
  const auto number = [&](size_t i) {
    const auto value = static_cast<float>(row[columns[i]] / white);
    return srgb ? srgb_to_linear(value) : value;
  };
  return {number(0), number(1), number(2)};
}

std::vector<AttributeColumns> find_attributes(const Element& vertex, std::vector<size_t> used,
                                              Warnings& warnings) {
  std::vector<AttributeColumns> found;
  const Columns color{find_property(vertex, {"red", "r", "diffuse_red"}),
                      find_property(vertex, {"green", "g", "diffuse_green"}),
                      find_property(vertex, {"blue", "b", "diffuse_blue"})};
  if (std::ranges::count(color, kAbsent) == 0) {
    const double white = white_of(vertex.properties[color[0]]);
    found.push_back({kColorAttribute, color, white, white != 1});
    used.insert(used.end(), color.begin(), color.end());
  }
  for (size_t i = 0; i < vertex.properties.size(); ++i) {
    const Property& property = vertex.properties[i];
    if (property.length_type || std::ranges::count(used, i) > 0) continue;
    if (found.size() == kMostAttributes) {
      warnings.add(vertex.location, "properties past the limit of {} attributes are left out",
                   kMostAttributes);
      break;
    }
    const AttributeColumns attribute = triple_from(vertex, i).value_or(
        AttributeColumns{property.name, {i, i, i}, property.name == "alpha" ? white_of(property) : 1});
    if (std::ranges::count(found, attribute.name, &AttributeColumns::name) > 0) {
      warnings.add(vertex.location, "a second attribute called '{}' is left out", attribute.name);
      continue;
    }
    used.insert(used.end(), attribute.columns.begin(), attribute.columns.end());
    found.push_back(attribute);
  }
  return found;
}

}  // namespace lambent::ply
