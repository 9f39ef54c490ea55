// The layout is given in the manual of Mitsuba's `serialized` plug-in.
#include "formats/mitsuba/serialized.h"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <span>

namespace lambent::mitsuba {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint16_t kMagic = 0x041c;
constexpr uint32_t kHasNormals = 0x1;
constexpr uint32_t kHasUvs = 0x2;
constexpr uint32_t kHasColors = 0x8;
constexpr uint32_t kDoublePrecision = 0x2000;

// Reads the values of one zlib stream, from where `file` stands.
class Inflater {
 public:
  Inflater(std::ifstream& file, const Location& where) : file_(file), where_(where) {
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
  }
  ~Inflater() { inflateEnd(&stream_); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  template <class T>
  T value() {
    T result{};
    fill(&result, sizeof result);
    return result;
  }

  // Grows as data arrives, so that a false count costs no memory.
  template <class T>
  std::vector<T> array(size_t count) {
    constexpr size_t kChunk = 65536;
    std::vector<T> values;
    while (values.size() < count) {
      const size_t done = values.size();
      values.resize(std::min(count, done + kChunk));
      fill(values.data() + done, (values.size() - done) * sizeof(T));
    }
    values.shrink_to_fit();
    return values;
  }

  // Reads to the end of the stream, where zlib tests its checksum.
  void finish() {
    std::array<Bytef, 256> rest{};
    while (!ended_) {
      stream_.next_out = rest.data();
      stream_.avail_out = rest.size();
      step();
    }
  }

 private:
  void fill(void* target, size_t bytes) {
    stream_.next_out = static_cast<Bytef*>(target);
    stream_.avail_out = static_cast<uInt>(bytes);
    while (stream_.avail_out > 0) step();
  }

  void step() {
    if (stream_.avail_in == 0) {
      file_.read(input_.data(), static_cast<std::streamsize>(input_.size()));
      stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
      stream_.avail_in = static_cast<uInt>(file_.gcount());
    }
    const int status = ended_ ? Z_DATA_ERROR : inflate(&stream_, Z_NO_FLUSH);
    ended_ = status == Z_STREAM_END;
    if (status != Z_OK && !ended_) throw Error(where_, "the mesh is cut short or damaged; export it again");
  }

  std::ifstream& file_;
  const Location& where_;
  z_stream stream_{};
  bool ended_ = false;
  std::array<char, 16384> input_{};
};

template <template <class> class Vector>
std::vector<Vector<float>> read_vectors(Inflater& data, size_t count, bool doubles) {
  if (!doubles) return data.array<Vector<float>>(count);
  const std::vector<Vector<double>> wide = data.array<Vector<double>>(count);
  std::vector<Vector<float>> narrow(count);
  std::ranges::transform(wide, narrow.begin(), [](const Vector<double>& v) {
    if constexpr (requires { v.z; }) {
      return as<float>(v);
    } else {
      return Vec2f{static_cast<float>(v.x), static_cast<float>(v.y)};
    }
  });
  return narrow;
}

// Zero if the file is too short.
template <class T>
T read_plain(std::ifstream& file) {
  T value{};
  return file.read(reinterpret_cast<char*>(&value), sizeof value) ? value : T{};
}

int read_version(std::ifstream& file, const Location& where) {
  if (read_plain<uint16_t>(file) != kMagic) {
    throw Error(where, "this is not a Mitsuba serialized mesh, or it is damaged; check the shape's type");
  }
  const int version = read_plain<uint16_t>(file);
  if (version != 3 && version != 4) {
    throw Error(where, "serialized meshes of version {} are not supported; export version 3 or 4", version);
  }
  return version;
}

std::ifstream open(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw Error("cannot read '{}': {}", file.string(), std::generic_category().message(errno));
  return stream;
}

// The file ends with the offset of each mesh and then their count.
uint32_t read_count(std::ifstream& file) {
  file.seekg(-4, std::ios::end);
  return read_plain<uint32_t>(file);
}

void seek_shape(std::ifstream& file, int version, uint32_t shape_index, const Location& where) {
  const uint32_t count = read_count(file);
  if (shape_index >= count) {
    throw Error(where, "shape_index is {}, but the file holds {} meshes, counted from 0", shape_index, count);
  }
  const std::streamoff entry_size = version == 4 ? 8 : 4;
  file.seekg(-4 - entry_size * (count - shape_index), std::ios::end);
  file.seekg(version == 4 ? read_plain<int64_t>(file) : read_plain<uint32_t>(file));
  read_version(file, where);
}

}  // namespace

uint32_t count_serialized(const std::filesystem::path& file) {
  std::ifstream stream = open(file);
  return std::max(read_count(stream), 1u);
}

Mesh read_serialized(const std::filesystem::path& file, uint32_t shape_index) {
  const Location where{file.string()};
  std::ifstream stream = open(file);
  const int version = read_version(stream, where);
  if (shape_index > 0) seek_shape(stream, version, shape_index, where);

  Inflater data(stream, where);
  const auto flags = data.value<uint32_t>();
  for (bool in_name = version == 4; in_name;) in_name = data.value<char>() != 0;
  const auto vertices = data.value<uint64_t>();
  const auto triangles = data.value<uint64_t>();
  if (std::max(vertices, triangles) > UINT32_MAX) {
    throw Error(where, "the mesh claims {} vertices and {} triangles; the limit is {}", vertices, triangles,
                UINT32_MAX);
  }

  const bool doubles = (flags & kDoublePrecision) != 0;
  Mesh mesh;
  mesh.positions = read_vectors<Vec3>(data, vertices, doubles);
  if (flags & kHasNormals) mesh.normals = read_vectors<Vec3>(data, vertices, doubles);
  if (flags & kHasUvs) mesh.uvs = read_vectors<Vec2>(data, vertices, doubles);
  if (flags & kHasColors)
    mesh.attributes.push_back({kColorAttribute, read_vectors<Vec3>(data, vertices, doubles)});
  mesh.triangles = data.array<std::array<uint32_t, 3>>(triangles);
  data.finish();
  for (const auto& triangle : mesh.triangles) {
    if (const uint32_t index = std::ranges::max(triangle); index >= vertices) {
      throw Error(where, "a triangle uses vertex {} of {}; export the mesh again", index, vertices);
    }
  }
  return mesh;
}

}  // namespace lambent::mitsuba
