#include "fuzz/binary_samples.h"

#include <fmt/format.h>
#include <zlib.h>

#include "base/files.h"
#include "support/bytes.h"

namespace lambent::testing {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMeshHeaderSize = 4;

template <class Real>
std::string triangle() {
  return bytes_of<Real, Real, Real, Real, Real, Real, Real, Real, Real>(-1, 0, 0, 1, 0, 0, 0, 1, 0);
}

// With normals, uvs and colours.
template <class Real>
std::string inflated_mesh() {
  std::string bytes = bytes_of(uint16_t{0x041c}, uint16_t{4}, sizeof(Real) == 8 ? 0x200bu : 0x100bu) + "tri" +
                      bytes_of('\0', uint64_t{3}, uint64_t{1}) + triangle<Real>();
  for (int i = 0; i < 9 + 6 + 9; ++i) bytes += bytes_of(static_cast<Real>(i % 3) / 2);
  return bytes + bytes_of(0u, 1u, 2u);
}

std::string shape_from(const fs::path& file, int index) {
  return fmt::format(R"(<shape type="serialized"><string name="filename" value="{}"/>
    <integer name="shape_index" value="{}"/></shape>)",
                     file.filename().string(), index);
}

void write_scene(const fs::path& scene, const std::string& shapes) {
  write_file(scene, R"(<scene version="3.0.0"><integrator type="volpath"/><emitter type="constant"/>
    <sensor type="perspective">
      <transform name="to_world"><lookat origin="0, 0.5, 3" target="0, 0.5, 0" up="0, 1, 0"/></transform>
    </sensor>)" + shapes +
                        "</scene>");
}

}  // namespace

std::string deflated_mesh(const std::string& inflated) {
  if (inflated.size() < kMeshHeaderSize) return inflated;
  uLongf size = compressBound(inflated.size());
  std::string stream(size, '\0');
  compress(reinterpret_cast<Bytef*>(stream.data()), &size,
           reinterpret_cast<const Bytef*>(inflated.data()) + kMeshHeaderSize,
           inflated.size() - kMeshHeaderSize);
  return inflated.substr(0, kMeshHeaderSize) + stream.substr(0, size);
}

void make_serialized(const fs::path& file, const fs::path& scene) {
  const std::string first = deflated_mesh(inflated_mesh<float>());
  write_file(file, first + deflated_mesh(inflated_mesh<double>()) +
                       bytes_of(uint64_t{0}, uint64_t{first.size()}, 2u));
  write_scene(scene, shape_from(file, 0) + shape_from(file, 1));
}

void make_inflated_mesh(const fs::path& file, const fs::path& scene) {
  write_file(file, inflated_mesh<float>());
  write_scene(scene, shape_from(file, 0));
}

void make_vol(const fs::path& file, const fs::path& scene) {
  std::string bytes = "VOL\3" + bytes_of(1, 2, 2, 2, 3, -1.f, -1.f, -1.f, 1.f, 1.f, 1.f);
  for (int i = 0; i < 2 * 2 * 2 * 3; ++i) bytes += bytes_of(static_cast<float>(i % 5) / 4);
  write_file(file, bytes);
  write_scene(scene,
              fmt::format(R"(<shape type="cube"><bsdf type="null"/>
    <medium type="heterogeneous" name="interior">
      <volume type="gridvolume" name="sigma_t">{0}<boolean name="use_grid_bbox" value="true"/></volume>
      <volume type="gridvolume" name="albedo">{0}</volume>
    </medium></shape>)",
                          fmt::format(R"(<string name="filename" value="{}"/>)", file.filename().string())));
}

void make_glb(const fs::path& file, const fs::path& /*scene*/) {
  std::string json = R"({"asset": {"version": "2.0"}, "buffers": [{"byteLength": 48}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 0, "byteOffset": 36, "byteLength": 12}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
                  {"bufferView": 1, "componentType": 5125, "count": 3, "type": "SCALAR"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
    "nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]})";
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const auto chunk = [](std::string type, const std::string& data) {
    type.resize(4);
    return bytes_of(static_cast<uint32_t>(data.size())) + type + data;
  };
  const std::string chunks = chunk("JSON", json) + chunk("BIN", triangle<float>() + bytes_of(0u, 1u, 2u));
  write_file(file, "glTF" + bytes_of(2u, static_cast<uint32_t>(12 + chunks.size())) + chunks);
}

}  // namespace lambent::testing
