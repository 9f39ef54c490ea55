#include <span>

#include "formats/gzip.h"
#include "formats/ply/attributes.h"
#include "formats/ply/header.h"
#include "formats/ply/packed.h"
#include "formats/ply/ply.h"
#include "formats/polygon.h"
#include "math/transform.h"

namespace lambent {
namespace ply {
namespace {

// The two sources of values. A double holds any index or count that can be used.
class AsciiData {
 public:
  explicit AsciiData(LineScanner& in) : in_(in) {}

  const Location& where() const { return in_.where(); }
  bool begin_row() { return in_.find_statement(); }
  double value(Type /*type*/) { return in_.number<double>(); }
  void end_row() {
    if (in_.has_word())
      in_.fail_expecting("the end of the line, going by the header's counts and properties");
  }
  bool has_more() { return in_.find_statement(); }
  template <class Read>
  static bool read_packed(const Read& /*read*/) {
    return false;
  }

 private:
  LineScanner& in_;
};

class BinaryData {
 public:
  BinaryData(const LineScanner& in, std::endian order)
      : bytes_(in.unread()), where_{in.where().file}, swapped_(order != std::endian::native) {}

  const Location& where() const { return where_; }
  bool begin_row() const { return !bytes_.empty(); }
  [[gnu::flatten]] double value(Type type) {
    return with_type(type, [&]<class T>(T) { return static_cast<double>(take<T>()); });
  }
  void end_row() {}
  bool has_more() const { return bytes_.find_first_not_of({" \r\n\0", 4}) != std::string_view::npos; }
  // See formats/ply/packed.h.
  template <class Read>
  bool read_packed(const Read& read) {
    const size_t taken = swapped_ ? 0 : read(bytes_);
    bytes_.remove_prefix(taken);
    return taken > 0;
  }

 private:
  template <class T>
  T take() {
    std::array<char, sizeof(T)> raw{};
    if (bytes_.size() < raw.size()) throw Error(where_, "the data ends early; the file is cut short");
    std::copy_n(bytes_.begin(), raw.size(), raw.begin());
    bytes_.remove_prefix(raw.size());
    if (swapped_) std::ranges::reverse(raw);
    return std::bit_cast<T>(raw);
  }

  std::string_view bytes_;
  Location where_;
  bool swapped_;
};

template <class Data>
class Reader {
 public:
  Reader(const Header& header, Data data, Warnings& warnings)
      : header_(header), data_(std::move(data)), file_{data_.where().file}, warnings_(warnings) {}

  Mesh read() && {
    const auto vertices = std::ranges::find(header_.elements, "vertex", &Element::name);
    if (vertices == header_.elements.end()) throw Error(file_, "the header has no 'element vertex'");
    if (vertices->count >= kNone) throw Error(vertices->location, "the limit is {} vertices", kNone - 1);
    vertex_count_ = static_cast<double>(vertices->count);

    for (const Element& element : header_.elements) {
      if (&element == &*vertices) {
        read_vertices(element);
      } else if (element.count > 0 && (element.name == "face" || element.name == "tristrips")) {
        read_faces(element);
      } else if (element.name == "edge" && find_property(element, {"crease", "sharpness"}) != kAbsent) {
        read_creases(element);
      } else if (element.count > 0 && !element.properties.empty()) {
        warnings_.add(element.location, "the element '{}' is not supported, and is left out", element.name);
        for_each_row(element, kAbsent, [](uint64_t) {});
      }
    }
    if (data_.has_more()) {
      throw Error(data_.where(), "there is more data than the header counts; correct its counts");
    }
    cut_polygons();
    repair_attributes(mesh_, file_, warnings_);
    if (mesh_.triangles.empty()) {
      throw Error(file_,
                  "there are no faces; a point cloud cannot be rendered, so make a surface of it first");
    }
    return std::move(mesh_);
  }

 private:
  // Calls visit(row number) with the row's single values in `scalars_` and one of its lists in `list_`.
  template <class Visit>
  void for_each_row(const Element& element, size_t wanted_list, Visit&& visit) {
    scalars_.assign(element.properties.size(), 0);
    for (uint64_t row = 0; row < element.count; ++row) {
      if (!data_.begin_row()) {
        throw Error(data_.where(), "the data ends after {} of {} of '{}'; the file is cut short", row,
                    element.count, element.name);
      }
      list_.clear();
      for (size_t i = 0; i < scalars_.size(); ++i) {
        const Property& property = element.properties[i];
        scalars_[i] = data_.value(property.length_type.value_or(property.type));
        if (!property.length_type) continue;
        if (!is_whole_below(scalars_[i], kNone)) {
          throw Error(data_.where(), "{} {} has a list of length {}; check the header's counts and types",
                      element.name, row, scalars_[i]);
        }
        for (auto left = static_cast<uint32_t>(scalars_[i]); left > 0; --left) {
          const double item = data_.value(property.type);
          if (i == wanted_list) list_.push_back(item);
        }
      }
      data_.end_row();
      visit(row);
    }
  }

  static bool is_whole_below(double value, double limit) {
    return value >= 0 && value < limit && value == static_cast<uint32_t>(value);
  }

  void read_vertices(const Element& element) {
    const auto column = [&](std::initializer_list<std::string_view> names) {
      return find_property(element, names);
    };
    const std::array position{column({"x"}), column({"y"}), column({"z"})};
    const std::array normal{column({"nx", "normal_x"}), column({"ny", "normal_y"}),
                            column({"nz", "normal_z"})};
    const std::array uv{column({"u", "s", "texture_u", "texture_s"}),
                        column({"v", "t", "texture_v", "texture_t"})};
    const auto complete = [](const auto& columns) { return std::ranges::count(columns, kAbsent) == 0; };
    if (!complete(position)) throw Error(element.location, "vertices need the properties x, y and z");
    const bool with_normals = complete(normal);
    const bool with_uvs = complete(uv);
    std::vector<size_t> used(position.begin(), position.end());
    if (with_normals) used.insert(used.end(), normal.begin(), normal.end());
    if (with_uvs) used.insert(used.end(), uv.begin(), uv.end());
    const std::vector<AttributeColumns> attributes = find_attributes(element, used, warnings_);
    const auto packed = [&](std::string_view bytes) {
      return read_packed_vertices(bytes, element, used, mesh_);
    };
    if (attributes.empty() && data_.read_packed(packed)) return;
    for (const AttributeColumns& attribute : attributes) {
      mesh_.attributes.push_back({attribute.name, {}});
      mesh_.attributes.back().values.reserve(element.count);
    }

    mesh_.positions.reserve(element.count);
    mesh_.normals.reserve(with_normals ? element.count : 0);
    mesh_.uvs.reserve(with_uvs ? element.count : 0);
    const auto finite_or_zero = [&](size_t index) {
      const auto value = static_cast<float>(scalars_[index]);
      if (std::isfinite(value)) return value;
      warnings_.add(data_.where(), "normals and texture coordinates that are not finite are read as 0");
      return 0.f;
    };
    for_each_row(element, kAbsent, [&](uint64_t row) {
      const Vec3f point =
          as<float>(Vec3d{scalars_[position[0]], scalars_[position[1]], scalars_[position[2]]});
      if (!is_finite(point)) throw Error(data_.where(), "the position of vertex {} is not finite", row);
      mesh_.positions.push_back(point);
      if (with_normals) {
        mesh_.normals.push_back(
            {finite_or_zero(normal[0]), finite_or_zero(normal[1]), finite_or_zero(normal[2])});
      }
      if (with_uvs) mesh_.uvs.push_back({finite_or_zero(uv[0]), finite_or_zero(uv[1])});
      for (size_t i = 0; i < attributes.size(); ++i) {
        mesh_.attributes[i].values.push_back(attributes[i].value_in(scalars_));
      }
    });
  }

  void read_faces(const Element& element) {
    const size_t indices = find_property(element, {"vertex_indices", "vertex_index"}, true);
    if (indices == kAbsent) throw Error(element.location, "faces need the list property vertex_indices");
    if (find_property(element, {"red", "r", "diffuse_red"}) != kAbsent) {
      warnings_.add(element.location, "face colours are not supported; bake them to a texture");
    }
    if (find_property(element, {"texcoord"}, true) != kAbsent) {
      warnings_.add(element.location,
                    "texture coordinates on faces are not supported; export them per vertex");
    }
    const bool strips = element.name == "tristrips";
    const auto packed = [&](std::string_view bytes) {
      return read_packed_triangles(bytes, element, static_cast<uint32_t>(vertex_count_), mesh_);
    };
    if (!strips && mesh_.triangles.empty() && polygon_sizes_.empty() && data_.read_packed(packed)) return;
    mesh_.triangles.reserve(mesh_.triangles.size() + element.count);
    for_each_row(element, indices, [&](uint64_t row) {
      for (const double index : list_) {
        if (!is_whole_below(index, vertex_count_) && !(strips && index == -1)) {
          throw Error(data_.where(), "{} {} uses vertex {}, but there are {}, numbered from 0", element.name,
                      row, index, vertex_count_);
        }
      }
      if (strips) {
        add_strips();
      } else if (list_.size() < 3) {
        warnings_.add(data_.where(), "faces with fewer than three corners are left out");
      } else {
        add_polygon(list_);
      }
    });
  }

  void read_creases(const Element& element) {
    const size_t from = find_property(element, {"vertex1"}), to = find_property(element, {"vertex2"});
    const size_t sharpness = find_property(element, {"crease", "sharpness"});
    if (from == kAbsent || to == kAbsent)
      throw Error(element.location, "edges need the properties vertex1 and vertex2");
    for_each_row(element, kAbsent, [&](uint64_t row) {
      if (!is_whole_below(scalars_[from], vertex_count_) || !is_whole_below(scalars_[to], vertex_count_))
        throw Error(data_.where(), "edge {} uses a vertex past the {} that there are, numbered from 0", row,
                    vertex_count_);
      mesh_.creases.push_back({static_cast<uint32_t>(scalars_[from]), static_cast<uint32_t>(scalars_[to]),
                               static_cast<float>(scalars_[sharpness])});
    });
  }

  void add_polygon(std::span<const double> indices) {
    // Once one polygon waits, all do, so that faces keep their order.
    if (indices.size() == 3 && polygon_sizes_.empty()) {
      mesh_.triangles.push_back({static_cast<uint32_t>(indices[0]), static_cast<uint32_t>(indices[1]),
                                 static_cast<uint32_t>(indices[2])});
      return;
    }
    for (const double index : indices) corners_.push_back(static_cast<uint32_t>(index));
    polygon_sizes_.push_back(static_cast<uint32_t>(indices.size()));
  }

  // -1 starts a new strip. Every other triangle winds backwards, and repeated indices only join strips.
  void add_strips() {
    size_t run = 0;
    for (size_t i = 0; i < list_.size(); ++i) {
      run = list_[i] < 0 ? 0 : run + 1;
      if (run < 3) continue;
      std::array triangle{list_[i - 2], list_[i - 1], list_[i]};
      if (run % 2 == 0) std::swap(triangle[0], triangle[1]);
      const auto [a, b, c] = triangle;
      if (a != b && b != c && a != c) add_polygon(triangle);
    }
  }

  // Last, since faces may come before vertices.
  void cut_polygons() {
    mesh_.triangles.reserve(mesh_.triangles.size() + corners_.size() - 2 * polygon_sizes_.size());
    add_polygons(polygon_sizes_, corners_, file_, mesh_);
  }

  const Header& header_;
  Data data_;
  Location file_;
  Warnings& warnings_;
  double vertex_count_ = 0;
  std::vector<double> scalars_, list_;
  std::vector<uint32_t> corners_, polygon_sizes_;
  Mesh mesh_;
};

}  // namespace
}  // namespace ply

Mesh read_ply_mesh(const std::filesystem::path& file, Warnings& warnings) {
  const std::string bytes = read_unzipped(file);
  LineScanner in(bytes, file.string());
  const ply::Header header = ply::read_header(in);
  if (header.byte_order) return ply::Reader(header, ply::BinaryData(in, *header.byte_order), warnings).read();
  return ply::Reader(header, ply::AsciiData(in), warnings).read();
}

}  // namespace lambent
