#include "formats/ply/packed.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <atomic>

#include "base/memory.h"

namespace lambent::ply {
namespace {

template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// read(index, row) sets a row, and says whether it is sound. Leaves `rows` empty unless all are.
template <class Row, class Read>
bool fill(std::vector<Row>& rows, size_t count, const Read& read) {
  grow_large(rows, count);
  std::atomic<bool> sound = true;
  tbb::parallel_for(tbb::blocked_range<size_t>(0, count, 1 << 14),
                    [&](const tbb::blocked_range<size_t>& range) {
                      bool all = sound;
                      for (size_t i = range.begin(); all && i < range.end(); ++i) all = read(i, rows[i]);
                      if (!all) sound = false;
                    });
  if (!sound) rows.clear();
  return sound;
}

}  // namespace

size_t read_packed_vertices(std::string_view bytes, const Element& element, std::span<const size_t> columns,
                            Mesh& mesh) {
  const auto is_float = [](const Property& property) {
    return property.type == Type::kFloat32 && !property.length_type;
  };
  const size_t stride = sizeof(float) * element.properties.size(), size = stride * element.count;
  if (!std::ranges::all_of(element.properties, is_float) || bytes.size() < size) return 0;
  const auto fill_from = [&]<class Row>(std::vector<Row>& rows, size_t first) {
    return fill(rows, element.count, [&](size_t i, Row& row) {
      std::array<float, sizeof(Row) / sizeof(float)> values{};
      for (size_t k = 0; k < values.size(); ++k)
        values[k] = load<float>(&bytes[i * stride + sizeof(float) * columns[first + k]]);
      row = std::bit_cast<Row>(values);
      return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
    });
  };
  bool positions = true, normals = true, uvs = true;
  tbb::parallel_invoke([&] { positions = fill_from(mesh.positions, 0); },
                       [&] { normals = columns.size() < 6 || fill_from(mesh.normals, 3); },
                       [&] { uvs = columns.size() % 3 == 0 || fill_from(mesh.uvs, columns.size() - 2); });
  if (positions && normals && uvs) return size;
  mesh.positions.clear();
  mesh.normals.clear();
  mesh.uvs.clear();
  return 0;
}

size_t read_packed_triangles(std::string_view bytes, const Element& element, uint32_t vertex_count,
                             Mesh& mesh) {
  using Triangle = std::array<uint32_t, 3>;
  constexpr size_t kStride = 1 + sizeof(Triangle);
  const Property& list = element.properties.front();
  const bool fits = element.properties.size() == 1 &&
                    (list.length_type == Type::kUint8 || list.length_type == Type::kInt8) &&
                    (list.type == Type::kInt32 || list.type == Type::kUint32) && vertex_count <= INT32_MAX;
  if (!fits || bytes.size() < kStride * element.count || bytes[0] != 3) return 0;
  const bool sound = fill(mesh.triangles, element.count, [&](size_t i, Triangle& triangle) {
    triangle = load<Triangle>(&bytes[i * kStride + 1]);
    return bytes[i * kStride] == 3 && max(max(triangle[0], triangle[1]), triangle[2]) < vertex_count;
  });
  return sound ? kStride * element.count : 0;
}

}  // namespace lambent::ply
