#include "formats/native/inline_mesh.h"

#include "formats/native/colors.h"
#include "formats/native/placing.h"
#include "formats/polygon.h"

namespace lambent::native {

Mesh read_inline_mesh(Table& table, const std::string& working_space) {
  Mesh mesh;
  table.require("vertices").for_each([&](const Value& vertex) {
    mesh.positions.push_back(as<float>(read_vector(vertex)));
  });
  const size_t count = mesh.positions.size();
  const auto per_vertex = [&](const Value* list, const auto& visit) {
    if (list == nullptr) return;
    if (list->count() != count) list->expected(fmt::format("one item for each of the {} vertices", count));
    list->for_each(visit);
  };
  per_vertex(table.take("normals"),
             [&](const Value& normal) { mesh.normals.push_back(as<float>(read_vector(normal))); });
  per_vertex(table.take("uvs"), [&](const Value& item) {
    const std::vector<double> uv = item.as_numbers({2});
    mesh.uvs.push_back({static_cast<float>(uv[0]), static_cast<float>(uv[1])});
  });
  if (const Value* attributes = table.take("attributes")) {
    for (const Value& list : attributes->as_table()) {
      std::vector<Vec3f> values;
      per_vertex(&list, [&](const Value& item) { values.push_back(read_color(item, working_space)); });
      mesh.attributes.push_back({list.key, std::move(values)});
    }
  }
  const Value& faces = table.require("faces");
  std::vector<uint32_t> sizes, corners;
  faces.for_each([&](const Value& face) {
    if (face.kind != Value::Kind::kList || face.items.size() < 3)
      face.expected("lists of 3 or more vertex numbers");
    sizes.push_back(static_cast<uint32_t>(face.items.size()));
    for (const Value& corner : face.items) {
      if (corner.as_whole() >= count)
        corner.expected(fmt::format("vertex numbers below {}, counted from 0", count));
      corners.push_back(corner.as_whole());
    }
  });
  add_polygons(sizes, corners, faces.location(), mesh);
  if (const Value* creases = table.take("creases")) {
    creases->for_each([&](const Value& crease) {
      const std::vector<double> numbers = crease.as_numbers({2, 3});
      mesh.creases.push_back({crease.items[0].as_whole(), crease.items[1].as_whole(),
                              numbers.size() > 2 ? static_cast<float>(numbers[2]) : 10});
    });
  }
  return mesh;
}

}  // namespace lambent::native
