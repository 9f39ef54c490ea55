#include "formats/native/fields.h"

#include "formats/native/placing.h"
#include "formats/voxels/voxels.h"
#include "scene/keys/materials.h"

namespace lambent::native {

void read_plain(const Value& value, Field& field, const Context& context) {
  if (value.kind == Value::Kind::kText) {
    field = read_field(read_path(value, context.folder), "", value.location());
    return;
  }
  if (value.kind != Value::Kind::kTable)
    value.expected("a .vdb or .vol file; to scale a medium, change its coefficients");
  Table table(value);
  const Value* grid = table.take("grid");
  field = read_field(read_path(table.require("file"), context.folder), grid != nullptr ? grid->as_text() : "",
                     value.location());
  if (const Value* edge = table.take("edge"))
    field.edge = static_cast<GridEdge>(read_word(*edge, kWords<GridEdge>));
  if (const Value* filter = table.take("filter"))
    field.filter = static_cast<GridFilter>(read_word(*filter, kWords<GridFilter>));
  if (const Value* kelvin = table.take("kelvin")) {
    if (!(kelvin->as_number() > 0)) kelvin->expected("the temperature of a voxel of 1, above 0");
    heat(field, static_cast<float>(kelvin->number), value.location());
  }
  read_transform(table, field.transform, Front::kPlusZ);
  if (const Value* fit = table.take("fit"); fit != nullptr && fit->as_bool()) {
    field.transform =
        field.transform * translation({-1, -1, -1}) * scaling({2, 2, 2}) * inverse(field.voxels->placement);
  }
  table.refuse_the_rest("a grid");
}

}  // namespace lambent::native
