// tinyobjloader is not used because it reads a malformed number as 0 without a word, so that a file with
// decimal commas or a damaged line gives a wrong model in place of a message with the line.

#include "formats/obj/parse.h"

#include "base/files.h"
#include "base/text.h"
#include "formats/line_scanner.h"
#include "formats/polygon.h"
#include "image/color.h"
#include "math/transform.h"

namespace lambent::obj {
namespace {

class Parser {
 public:
  Parser(const std::filesystem::path& file, Split split, Warnings& warnings)
      : text_(read_file(file)), in_(text_, file.string()), split_(split), warnings_(warnings) {}

  Contents parse() && {
    while (in_.find_statement()) read_statement();
    if (contents_.parts.empty()) {
      throw Error(
          Location{in_.where().file},
          "there are no faces ('f' lines); points, lines and curves cannot be rendered, so export the "
          "model as polygons");
    }
    finish_colors();
    return std::move(contents_);
  }

 private:
  void read_statement() {
    const std::string_view keyword = in_.word();
    if (keyword == "v") {
      read_position();
    } else if (keyword == "f") {
      read_face();
    } else if (keyword == "vt") {
      read_uv();
    } else if (keyword == "vn") {
      read_normal();
    } else if (keyword == "s") {
      read_smoothing_group();
    } else if (keyword == "o" || keyword == "g" || keyword == "usemtl") {
      read_name(keyword);
    } else if (keyword == "mtllib") {
      contents_.libraries.push_back({in_.name(), in_.where()});
    } else {
      skip_statement(keyword);
    }
    if (in_.has_word()) in_.fail_expecting("the end of the line");
  }

  void skip_statement(std::string_view keyword) {
    const bool is_word = keyword.size() <= 16 && std::ranges::all_of(keyword, [](char c) {
                           return (c >= 'a' && c <= 'z') || c == '_' || c == '2';  // As in "curv2".
                         });
    // Passing over a damaged vertex would shift every index after it.
    if (!is_word) {
      throw Error(in_.where(), "{:?} is not an OBJ statement; the file must be ASCII or UTF-8 text",
                  keyword.substr(0, 16));
    }
    warnings_.add(in_.where(), "'{}' statements are not supported, and are left out", keyword);
    while (in_.has_word()) in_.word();
  }

  void read_position() {
    contents_.geometry.positions.push_back({in_.finite_number(), in_.finite_number(), in_.finite_number()});
    // One more number is a weight for curves; three or four more are a colour.
    Vec3f color{};
    int extras = 0;
    for (; const auto number = in_.try_number<float>(); ++extras) {
      if (extras < 3) color[extras] = *number;
    }
    if (extras < 3) return;
    colors_.emplace_back(contents_.geometry.positions.size() - 1, color);
  }

  // They are sRGB, and count to 1 or, if they are all whole numbers and pass 1, to 255.
  void finish_colors() {
    if (colors_.empty()) return;
    bool whole = true, bright = false;
    for (auto& [position, color] : colors_) {
      if (!is_finite(color)) {
        warnings_.add({in_.where().file}, "vertex colours that are not finite are read as 0");
        color = {0, 0, 0};
      }
      for (int c = 0; c < 3; ++c) whole = whole && color[c] == std::floor(color[c]);
      bright = bright || max_component(color) > 1;
    }
    std::vector<Vec3f>& linear = contents_.geometry.colors;
    linear.assign(contents_.geometry.positions.size(), {1, 1, 1});
    for (const auto& [position, color] : colors_) {
      for (int c = 0; c < 3; ++c)
        linear[position][c] = srgb_to_linear(color[c] / (whole && bright ? 255.f : 1.f));
    }
  }

  void read_uv() {
    Vec2f uv{in_.number<float>(), in_.has_word() ? in_.number<float>() : 0};
    in_.try_number<float>();  // The depth in a solid texture.
    if (!std::isfinite(uv.x) || !std::isfinite(uv.y)) {
      warnings_.add(in_.where(), "texture coordinates that are not finite are read as 0");
      uv = {0, 0};
    }
    contents_.geometry.uvs.push_back(uv);
  }

  void read_normal() {
    const Vec3f normal{in_.number<float>(), in_.number<float>(), in_.number<float>()};
    const bool usable = is_finite(normal) && max_component(abs(normal)) > 0;
    if (!usable)
      warnings_.add(in_.where(), "normals that are zero or not finite are replaced by their faces'");
    contents_.geometry.normals.push_back(normal);
    usable_normals_.push_back(usable);
  }

  void read_smoothing_group() {
    if (const auto number = in_.try_number<uint32_t>()) {
      smoothing_group_ = *number;
    } else {
      const std::string word = lower_case(in_.word());
      smoothing_group_ = word.empty() || word == "off" || word == "null" ? 0 : 1;
    }
  }

  void read_name(std::string_view keyword) {
    std::string name = in_.name();
    if (split_ == Split::kNever) return;
    part_ = nullptr;
    if (keyword == "usemtl") {
      next_.material = {std::move(name), in_.where()};
      return;
    }
    next_.location = in_.where();
    if (keyword == "g") {
      next_.group = std::move(name);
    } else {
      next_.object = std::move(name);
      next_.group.clear();
    }
  }

  // Indices count from 1, or back from the latest entry if they are negative.
  uint32_t resolve(int64_t index, size_t count, std::string_view what) const {
    const int64_t resolved = index < 0 ? index + static_cast<int64_t>(count) : index - 1;
    if (static_cast<uint64_t>(resolved) >= count) {
      throw Error(in_.where(), "the face uses {} {}, but {} come before it, numbered from 1", what, index,
                  count);
    }
    return static_cast<uint32_t>(resolved);
  }

  // Inlining the number parser here lets it be specialised for base 10.
  [[gnu::flatten]] Corner read_corner() {
    const Geometry& geometry = contents_.geometry;
    const auto position = in_.digits<int64_t>();
    const auto uv = in_.take('/') ? in_.digits<int64_t>() : std::nullopt;
    const auto normal = in_.take('/') ? in_.digits<int64_t>() : std::nullopt;
    if (!position || !in_.ends_word()) in_.fail_expecting("a corner such as 1, 1/2, 1//3 or 1/2/3");
    Corner corner{resolve(*position, geometry.positions.size(), "vertex"), kNone, kNone};
    if (uv) corner.uv = resolve(*uv, geometry.uvs.size(), "texture coordinate");
    if (normal) {
      const uint32_t index = resolve(*normal, geometry.normals.size(), "normal");
      if (usable_normals_[index]) corner.normal = index;
    }
    return corner;
  }

  void read_face() {
    corners_.clear();
    while (in_.has_word()) corners_.push_back(read_corner());
    if (corners_.size() < 3) {
      throw Error(in_.where(), "a face needs three corners, and this one has {}; is the file cut short?",
                  corners_.size());
    }
    std::vector<Triangle>& triangles = current_part().triangles;
    if (corners_.size() == 3) {
      triangles.push_back({{corners_[0], corners_[1], corners_[2]}, smoothing_group_});
      return;
    }
    outline_.clear();
    for (const Corner& corner : corners_) outline_.push_back(contents_.geometry.positions[corner.position]);
    triangulate(outline_, in_.where(), pieces_);
    for (const auto& [a, b, c] : pieces_) {
      triangles.push_back({{corners_[a], corners_[b], corners_[c]}, smoothing_group_, 0});
    }
    if (!pieces_.empty()) triangles.back().closes = static_cast<uint32_t>(pieces_.size() + 2);
  }

  Part& current_part() {
    if (part_ != nullptr) return *part_;
    const auto [entry, is_new] =
        part_indices_.try_emplace({next_.object, next_.group, next_.material.name}, contents_.parts.size());
    if (is_new) {
      if (next_.location.file.empty()) next_.location = in_.where();
      contents_.parts.push_back(next_);
    }
    part_ = &contents_.parts[entry->second];
    return *part_;
  }

  std::string text_;
  LineScanner in_;
  Split split_;
  Warnings& warnings_;
  Contents contents_;
  std::vector<bool> usable_normals_;
  std::vector<std::pair<size_t, Vec3f>> colors_;  // As written, each with the index of its position.

  uint32_t smoothing_group_ = 0;
  Part next_;             // The names that the next face takes.
  Part* part_ = nullptr;  // The part with those names, once a face has needed it.
  std::map<std::array<std::string, 3>, size_t> part_indices_;

  // Of the face in hand; members so that their memory is reused.
  std::vector<Corner> corners_;
  std::vector<Vec3f> outline_;
  std::vector<std::array<uint32_t, 3>> pieces_;
};

}  // namespace

Contents parse(const std::filesystem::path& file, Split split, Warnings& warnings) {
  return Parser(file, split, warnings).parse();
}

}  // namespace lambent::obj
