#include <bit>

#include "base/files.h"
#include "formats/ply/ply.h"

namespace lambent {

void write_ply(const Mesh& mesh, const std::filesystem::path& file) {
  std::string attributes;
  for (const Mesh::Attribute& attribute : mesh.attributes) {
    // Always as a triple, so that no name can be taken for a position, a normal or a uv.
    attributes += attribute.name == kColorAttribute
                      ? "property float red\nproperty float green\nproperty float blue\n"
                      : fmt::format("property float {0}_0\nproperty float {0}_1\nproperty float {0}_2\n",
                                    attribute.name);
  }
  std::string bytes = fmt::format(
      "ply\nformat binary_{}_endian 1.0\n"
      "element vertex {}\nproperty float x\nproperty float y\nproperty float z\n{}{}{}"
      "element face {}\nproperty list uchar uint vertex_indices\nend_header\n",
      std::endian::native == std::endian::little ? "little" : "big", mesh.positions.size(),
      mesh.normals.empty() ? "" : "property float nx\nproperty float ny\nproperty float nz\n",
      mesh.uvs.empty() ? "" : "property float s\nproperty float t\n", attributes, mesh.triangles.size());
  const auto append = [&]<class T>(const T& value) {
    bytes.append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
  };
  for (size_t i = 0; i < mesh.positions.size(); ++i) {
    append(mesh.positions[i]);
    if (!mesh.normals.empty()) append(mesh.normals[i]);
    if (!mesh.uvs.empty()) append(mesh.uvs[i]);
    for (const Mesh::Attribute& attribute : mesh.attributes) append(attribute.values[i]);
  }
  for (const auto& triangle : mesh.triangles) {
    append(uint8_t{3});
    append(triangle);
  }
  write_file(file, bytes);
}

}  // namespace lambent
