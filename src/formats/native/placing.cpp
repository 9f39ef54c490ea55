#include "formats/native/placing.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "scene/pose.h"

namespace lambent::native {
namespace {

Transform read_rotation(const Value& value) {
  if (value.kind != Value::Kind::kTable) return euler_rotation(read_vector(value));
  Table table(value);
  const Vec3d axis = read_direction(table.require("axis"));
  const double angle = table.require("angle").as_number();
  table.refuse_the_rest("a rotation");
  return rotation(axis, angle);
}

Vec3d read_up(const Value* up, const Vec3d& view) {
  if (up == nullptr) return kIdentity.y;
  const Vec3d upwards = read_direction(*up);
  if (length(cross(upwards, view)) < 1e-9) up->expected("a direction that is not along the view");
  return upwards;
}

std::optional<Transform> read_orientation(Table& table, const Vec3d& position, Front front) {
  const Value* angles = table.take("rotate");
  const Value* target = table.take("look_at");
  const Value* direction = table.take("direction");
  const Value* up = table.take("up");
  if (target == nullptr && direction == nullptr) {
    if (up != nullptr) throw Error(up->location(), "'up' needs 'look_at' or 'direction' beside it");
    return angles != nullptr ? std::optional(read_rotation(*angles)) : std::nullopt;
  }
  const Vec3d view =
      target != nullptr ? normalize(read_vector(*target) - position) : read_direction(*direction);
  if (target != nullptr && !is_finite(view)) target->expected("a point other than the position");
  return aimed(front == Front::kMinusZ ? view : -view, read_up(up, view));
}

std::optional<Vec3d> read_scale(Table& table, Extent extent) {
  const Value* scale = table.take("scale");
  const Value* size = table.take("size", extent != Extent::kNone);
  if (const Value* radius = table.take("radius", extent == Extent::kRound)) {
    if (radius->as_number() <= 0) radius->expected("a number above 0");
    return all_three(radius->number);
  }
  if (scale != nullptr)
    return scale->kind == Value::Kind::kNumber ? all_three(scale->as_number()) : read_vector(*scale);
  if (size == nullptr) return std::nullopt;
  std::vector<double> sides =
      size->kind == Value::Kind::kNumber ? std::vector(3, size->as_number()) : size->as_numbers({2, 3});
  if (std::ranges::min(sides) <= 0) size->expected("lengths above 0");
  sides.resize(3, 2);
  return Vec3d{sides[0], sides[1], sides[2]} * 0.5;  // The shapes are two units across.
}

Transform read_matrix(const Value& value) {
  std::vector<double> m;
  if (!value.as_list().empty() && value.items.front().kind == Value::Kind::kList) {
    for (const Value& row : value.items) std::ranges::copy(row.as_numbers({4}), std::back_inserter(m));
  } else {
    m = value.as_numbers({12, 16});
  }
  const bool affine =
      m.size() == 12 || (m.size() == 16 && m[12] == 0 && m[13] == 0 && m[14] == 0 && m[15] == 1);
  if (!affine)
    value.expected("3 rows of 4 numbers, with the position in the last column (and perhaps 0, 0, 0, 1)");
  return {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}

}  // namespace

Vec3d read_vector(const Value& value) {
  const std::vector<double> v = value.as_numbers({3});
  return {v[0], v[1], v[2]};
}

Vec3d read_direction(const Value& value) {
  const Vec3d direction = normalize(read_vector(value));
  if (!is_finite(direction)) value.expected("a direction");
  return direction;
}

void read_transform(Table& table, Transform& transform, Front front, Extent extent) {
  table.at_most_one_of({"matrix", "position"});
  table.at_most_one_of({"matrix", "rotate", "look_at", "direction"});
  table.at_most_one_of({"matrix", "scale"});
  if (extent != Extent::kNone) table.at_most_one_of({"matrix", "scale", "size", "radius"});
  if (const Value* matrix = table.take("matrix")) transform = read_matrix(*matrix);
  if (const Value* position = table.take("position")) transform.origin = read_vector(*position);
  const std::optional<Transform> orientation = read_orientation(table, transform.origin, front);
  transform = reposed(transform, orientation, read_scale(table, extent));
}

Transform read_copy(const Value& copy) {
  if (copy.kind == Value::Kind::kTable) {
    Table table(copy);
    Transform transform = kIdentity;
    read_transform(table, transform, Front::kPlusZ);
    table.refuse_the_rest("a copy");
    return transform;
  }
  if (!copy.items.empty() && copy.items.front().kind == Value::Kind::kList) return read_matrix(copy);
  std::vector<double> row = copy.as_numbers({3, 6, 7, 9});
  if (row.size() == 3) row.resize(6, 0);
  const double uniform_scale = row.size() == 7 ? row[6] : 1;
  row.resize(9, uniform_scale);
  return translation({row[0], row[1], row[2]}) * euler_rotation({row[3], row[4], row[5]}) *
         scaling({row[6], row[7], row[8]});
}

}  // namespace lambent::native
