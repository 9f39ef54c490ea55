#include "formats/native/inline_mesh.h"

#include "formats/native/colors.h"
#include "formats/native/placing.h"
#include "formats/polygon.h"

namespace lambent::native {

Mesh read_inline_mesh(Table& table, const std::string& working_space) {
  Mesh mesh;
  for (const Value& vertex : table.require("vertices").as_list()) {
    mesh.positions.push_back(as<float>(read_vector(vertex)));
  }
  const size_t count = mesh.positions.size();
  const auto per_vertex = [&](const Value* list) {
    if (list == nullptr) return std::span<const Value>();
    if (list->as_list().size() != count)
      list->expected(fmt::format("one item for each of the {} vertices", count));
    return list->as_list();
  };
  for (const Value& normal : per_vertex(table.take("normals")))
    mesh.normals.push_back(as<float>(read_vector(normal)));
  for (const Value& item : per_vertex(table.take("uvs"))) {
    const std::vector<double> uv = item.as_numbers({2});
    mesh.uvs.push_back({static_cast<float>(uv[0]), static_cast<float>(uv[1])});
  }
  if (const Value* attributes = table.take("attributes")) {
    for (const Value& list : attributes->as_table()) {
      std::vector<Vec3f> values;
      for (const Value& item : per_vertex(&list)) values.push_back(read_color(item, working_space));
      mesh.attributes.push_back({list.key, std::move(values)});
    }
  }
  for (const Value& face : table.require("faces").as_list()) {
    if (face.kind != Value::Kind::kList || face.items.size() < 3)
      face.expected("lists of 3 or more vertex numbers");
    std::vector<Vec3f> corners;
    for (const Value& corner : face.items) {
      if (corner.as_whole() >= count)
        corner.expected(fmt::format("vertex numbers below {}, counted from 0", count));
      corners.push_back(mesh.positions[corner.as_whole()]);
    }
    std::vector<std::array<uint32_t, 3>> triangles;
    triangulate(corners, face.location(), triangles);
    for (auto& triangle : triangles) {
      for (uint32_t& corner : triangle) corner = face.items[corner].as_whole();
      mesh.triangles.push_back(triangle);
    }
  }
  return mesh;
}

}  // namespace lambent::native
