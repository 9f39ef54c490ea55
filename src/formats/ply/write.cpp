#include <algorithm>
#include <bit>

#include "base/files.h"
#include "formats/ply/ply.h"
#include "scene/polygons.h"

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
  const Polygons faces = polygons_of(mesh);
  const bool has_long_lists =
      std::ranges::any_of(faces.sizes, [](uint32_t size) { return size > UINT8_MAX; });
  const std::string creases =
      mesh.creases.empty()
          ? ""
          : fmt::format(
                "element edge {}\nproperty uint vertex1\nproperty uint vertex2\nproperty float crease\n",
                mesh.creases.size());
  std::string bytes = fmt::format(
      "ply\nformat binary_{}_endian 1.0\n"
      "element vertex {}\nproperty float x\nproperty float y\nproperty float z\n{}{}{}"
      "element face {}\nproperty list {} uint vertex_indices\n{}end_header\n",
      std::endian::native == std::endian::little ? "little" : "big", mesh.positions.size(),
      mesh.normals.empty() ? "" : "property float nx\nproperty float ny\nproperty float nz\n",
      mesh.uvs.empty() ? "" : "property float s\nproperty float t\n", attributes, faces.sizes.size(),
      has_long_lists ? "uint" : "uchar", creases);
  const auto append = [&]<class T>(const T& value) {
    bytes.append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
  };
  for (size_t i = 0; i < mesh.positions.size(); ++i) {
    append(mesh.positions[i]);
    if (!mesh.normals.empty()) append(mesh.normals[i]);
    if (!mesh.uvs.empty()) append(mesh.uvs[i]);
    for (const Mesh::Attribute& attribute : mesh.attributes) append(attribute.values[i]);
  }
  const uint32_t* corner = faces.corners.data();
  for (const uint32_t size : faces.sizes) {
    has_long_lists ? append(size) : append(static_cast<uint8_t>(size));
    for (uint32_t k = 0; k < size; ++k) append(*corner++);
  }
  for (const Mesh::Crease& crease : mesh.creases) append(crease);
  write_file(file, bytes);
}

}  // namespace lambent
