#include "formats/ceng795/meshes.h"

#include <algorithm>
#include <cstring>

#include "base/files.h"
#include "formats/ply/ply.h"

namespace lambent::ceng795 {

Meshes::Meshes(Context& context)
    : context_(context),
      first_number_(context.root.flag("ZeroBasedIndexing") ? 0 : 1),
      positions_(numbers<float>(context.root.find("VertexData"), 3)),
      uvs_(numbers<float>(context.root.find("TexCoordData"), 2)),
      local_(positions_.size() / 3, kNone) {}

// From its text or its binaryFile: a 32-bit count of groups, then 32-bit values.
template <class T>
std::vector<T> Meshes::numbers(const Node* node, size_t group) {
  if (node == nullptr) return {};
  if (const Node* type = node->find("_type")) type->choice({"xyz", "uv", "triangle"});
  const Node* binary = node->find("_binaryFile");
  if (binary == nullptr) return node->list<T>(group);
  const std::filesystem::path file = context_.scene.sources.emplace_back(context_.path(*binary));
  const std::string bytes = read_file(file, binary->location());
  uint32_t count = 0;
  std::memcpy(&count, bytes.data(), std::min(bytes.size(), sizeof count));
  if (bytes.size() < sizeof count * (1 + count * group)) {
    throw Error(binary->location(), "'{}' is too short for its {} entries; copy it again", file.string(),
                count);
  }
  std::vector<std::conditional_t<std::is_integral_v<T>, int32_t, float>> values(count * group);
  if (count > 0) std::memcpy(values.data(), bytes.data() + sizeof count, values.size() * sizeof count);
  return {values.begin(), values.end()};
}

size_t Meshes::position_of(int64_t number, const Node& user) const {
  if (number < first_number_ || number - first_number_ >= std::ssize(local_)) {
    throw Error(user.location(), "{} uses vertex {}, but VertexData has {}, counted from {}", user.name,
                number, local_.size(), first_number_);
  }
  return static_cast<size_t>(number - first_number_);
}

Vec3d Meshes::vertex(const Node& number) const {
  const float* p = &positions_[3 * position_of(number.whole(), number)];
  return {p[0], p[1], p[2]};
}

Mesh Meshes::cut(const Node& faces) {
  const auto offset = [&](const char* name) {
    return faces.word(name).empty() ? 0 : faces.require(name).whole();
  };
  const int64_t vertex_offset = offset("_vertexOffset"), texture_offset = offset("_textureOffset");
  const std::vector<int64_t> written = numbers<int64_t>(&faces, 3);
  Mesh mesh;
  mesh.triangles.resize(written.size() / 3);
  std::vector<size_t> used;
  bool any_uv = false;
  for (size_t i = 0; i < written.size(); ++i) {
    const int64_t number = std::clamp<int64_t>(written[i], INT64_MIN / 2, INT64_MAX / 2);
    const size_t at = position_of(number + vertex_offset, faces);
    if (local_[at] == kNone) {
      local_[at] = static_cast<uint32_t>(used.size());
      used.push_back(at);
      mesh.positions.push_back({positions_[3 * at], positions_[3 * at + 1], positions_[3 * at + 2]});
      // The list may be short, since untextured objects need none.
      const int64_t uv = number + texture_offset - first_number_;
      const bool has_uv = uv >= 0 && uv < std::ssize(uvs_) / 2;
      mesh.uvs.push_back(has_uv ? Vec2f{uvs_[2 * uv], uvs_[2 * uv + 1]} : Vec2f{0, 0});
      any_uv |= has_uv;
    }
    mesh.triangles[i / 3][i % 3] = local_[at];
  }
  for (const size_t at : used) local_[at] = kNone;
  if (!any_uv) mesh.uvs.clear();
  return mesh;
}

std::shared_ptr<const Mesh> Meshes::finish(Mesh mesh, bool smooth) const {
  std::erase_if(mesh.triangles, [&](const std::array<uint32_t, 3>& t) {
    const Vec3f &a = mesh.positions[t[0]], &b = mesh.positions[t[1]], &c = mesh.positions[t[2]];
    return a == b || b == c || c == a;
  });
  for (Vec2f& uv : mesh.uvs) uv.y = 1 - uv.y;  // The course's v runs down an image.
  if (!smooth) mesh.normals = {};
  if (smooth && mesh.normals.empty()) compute_smooth_normals(mesh, context_.options.normals);
  return std::make_shared<const Mesh>(std::move(mesh));
}

std::shared_ptr<const Mesh> Meshes::read(const Node& faces, bool smooth) {
  const Node* named = faces.find("_plyFile");
  if (named == nullptr) return finish(cut(faces), smooth);
  const std::filesystem::path file = context_.path(*named);
  std::shared_ptr<const Mesh>& mesh = files_[{file, smooth}];
  if (mesh) return mesh;
  if (std::error_code failure; !std::filesystem::is_regular_file(file, failure)) {
    throw Error(named->location(), "cannot find the mesh '{}'; paths are relative to the scene",
                file.string());
  }
  context_.scene.sources.push_back(file);
  return mesh = finish(read_ply_mesh(file, context_.warnings), smooth);
}

}  // namespace lambent::ceng795
