#pragma once

#include <array>
#include <span>

#include "formats/ply/header.h"
#include "math/vector.h"

namespace lambent::ply {

inline constexpr size_t kAbsent = ~size_t{0};

// The position of the first property with one of these names.
size_t find_property(const Element& element, std::initializer_list<std::string_view> names,
                     bool list = false);

// Where a row keeps one Mesh::Attribute.
struct AttributeColumns {
  std::string name;
  std::array<size_t, 3> columns;
  double white = 1;  // Of a colour in whole numbers, or of its alpha.
  bool srgb = false;

  Vec3f value_in(std::span<const double> row) const;
};

// All the numbers of a vertex but those at the positions `used`.
std::vector<AttributeColumns> find_attributes(const Element& vertex, std::vector<size_t> used,
                                              Warnings& warnings);

}  // namespace lambent::ply
