#include "compile/geometry.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <unordered_map>

namespace lambent::compiler {
namespace {

// Rays pay for entering an instance, so a few copies of a small mesh are stored in world space.
constexpr size_t kMostTrianglesCopiedPerMesh = 1 << 14;
constexpr size_t kMostTrianglesCopied = 1 << 20;
constexpr size_t kMostRows = size_t{1} << 31;
// Planes are boxed this far out, since a hierarchy needs finite bounds.
constexpr double kPlaneReach = 1e9;

struct Usage {
  size_t copies = 0;
  std::optional<bool> instanced;
  uint32_t shared = kNone;
};

// A mesh whose rows are reserved but not yet written.
struct Pending {
  const Mesh* mesh;
  const Transform* transform;
};

void write_rows(const Pending& pending, const kernel::Mesh& range, kernel::FlatScene& flat) {
  const Mesh& mesh = *pending.mesh;
  const Transform& m = *pending.transform;
  // The cofactors carry normals as the inverse transpose does, and exist for a singular map too.
  const double sign = m.determinant() < 0 ? -1 : 1;
  const Transform normals{cross(m.y, m.z) * sign, cross(m.z, m.x) * sign, cross(m.x, m.y) * sign, {}};
  for (size_t i = 0; i < mesh.positions.size(); ++i) {
    kernel::Vertex<float>& vertex = flat.vertices[range.first_vertex + i];
    vertex.position = as<float>(m.point(as<double>(mesh.positions[i])));
    if (!mesh.uvs.empty()) vertex.uv = mesh.uvs[i];
    if (mesh.normals.empty()) continue;
    const Vec3d normal = normalize(normals.vector(as<double>(mesh.normals[i])));
    if (is_finite(normal)) vertex.normal = as<float>(normal);
  }
  for (size_t i = 0; i < mesh.triangles.size(); ++i) {
    const auto& [a, b, c] = mesh.triangles[i];
    flat.triangles[range.first_triangle + i] = {a, b, c, 0};
  }
}

class GeometryBuilder {
 public:
  GeometryBuilder(std::span<const Piece> pieces, kernel::FlatScene& flat) : flat_(flat) {
    add_transform(kIdentity);
    flat.has_motion = std::ranges::any_of(pieces, &Piece::moves);
    for (const Piece& piece : pieces) ++usage_[piece.mesh].copies;
    for (const Piece& piece : pieces) add_body(piece);

    // Idle lanes read row 0, and Embree may read one vector past a buffer's last element.
    flat.vertices.resize(vertex_count_ + 1);
    flat.triangles.resize(triangle_count_ + 1);
    tbb::parallel_for(size_t{0}, pending_.size(),
                      [&](size_t i) { write_rows(pending_[i], flat.meshes[i], flat); });
  }

 private:
  uint32_t add_transform(const Transform& transform) {
    flat_.transforms.push_back(as<float>(transform));
    flat_.transforms.push_back(as<float>(inverse(transform)));
    return static_cast<uint32_t>(flat_.transforms.size() - 2);
  }

  uint32_t add_mesh(const Mesh& mesh, const Transform& transform) {
    flat_.meshes.push_back(
        {static_cast<uint32_t>(vertex_count_), static_cast<uint32_t>(mesh.positions.size()),
         static_cast<uint32_t>(triangle_count_), static_cast<uint32_t>(mesh.triangles.size()), 0, 0});
    vertex_count_ += mesh.positions.size();
    triangle_count_ += mesh.triangles.size();
    if (std::max(vertex_count_, triangle_count_) >= kMostRows) {
      throw Error("the scene has more than {} distinct vertices or triangles; use instances", kMostRows);
    }
    pending_.push_back({&mesh, &transform});
    return static_cast<uint32_t>(pending_.size() - 1);
  }

  bool is_instanced(const Mesh& mesh, Usage& usage) {
    if (!usage.instanced) {
      const size_t extra = (usage.copies - 1) * mesh.triangles.size();
      usage.instanced = extra > kMostTrianglesCopiedPerMesh || copied_ + extra > kMostTrianglesCopied;
      if (!*usage.instanced) copied_ += extra;
    }
    return *usage.instanced;
  }

  void add_quadric(const Piece& piece, kernel::Body<float>& body) {
    const Transform& m = piece.transform;
    const bool disc = piece.shape != Shape::kSphere;
    const bool plane = piece.shape == Shape::kPlane;
    body.flags |= disc ? kernel::kIsDisc : kernel::kIsSphere;
    body.transform = add_transform(m);
    Affine<float> to_local = flat_.transforms.back();
    to_local.origin = as<float>(m.origin);

    const Vec3d squares = m.x * m.x + m.y * m.y + m.z * m.z * (disc ? 0.0 : 1.0);
    const Vec3d reach =
        plane ? all_three(kPlaneReach)
              : Vec3d{std::sqrt(squares.x), std::sqrt(squares.y), std::sqrt(squares.z)} * (1 + 1e-6) +
                    abs(m.origin) * 1e-6;
    const Vec3f motion = as<float>(piece.motion);
    flat_.quadrics.push_back(
        {to_local,
         {as<float>(m.origin - reach) + min(motion, {}), as<float>(m.origin + reach) + max(motion, {})},
         motion,
         plane  ? kHuge
         : disc ? 1.f
                : 0.f,
         static_cast<uint32_t>(flat_.bodies.size())});
  }

  void add_body(const Piece& piece) {
    kernel::Body<float> body{};
    if (piece.flipped) body.flags |= kernel::kIsFlipped;
    uint32_t mesh = kNone;
    if (piece.mesh == nullptr) {
      add_quadric(piece, body);
    } else {
      if (piece.culled) body.flags |= kernel::kIsCulled;
      if (piece.flat) body.flags |= kernel::kIsFlat;
      if (piece.transform.determinant() < 0) body.flags |= kernel::kIsMirrored;
      Usage& usage = usage_[piece.mesh];
      if ((piece.moves() || is_instanced(*piece.mesh, usage)) && !is_singular(piece.transform)) {
        if (usage.shared == kNone) usage.shared = add_mesh(*piece.mesh, kIdentity);
        mesh = usage.shared;
        body.flags |= kernel::kIsInstance;
        body.transform = add_transform(piece.transform);
      } else {
        mesh = add_mesh(*piece.mesh, piece.transform);
        // Only an instance can move.
        if (piece.moves()) body.flags |= kernel::kIsInstance;
      }
      body.first_vertex = flat_.meshes[mesh].first_vertex;
      body.first_triangle = flat_.meshes[mesh].first_triangle;
    }
    const Vec3f motion = as<float>(piece.motion);
    if (flat_.has_motion) flat_.motions.push_back({motion.x, motion.y, motion.z, 0});
    flat_.bodies.push_back(body);
    flat_.body_meshes.push_back(mesh);
  }

  kernel::FlatScene& flat_;
  std::unordered_map<const Mesh*, Usage> usage_;
  std::vector<Pending> pending_;
  size_t vertex_count_ = 0, triangle_count_ = 0, copied_ = 0;
};

}  // namespace

void compile_geometry(std::span<const Piece> pieces, kernel::FlatScene& flat) {
  GeometryBuilder{pieces, flat};
}

uint32_t add_attribute(const std::string& name, float otherwise, std::span<const Piece> pieces,
                       kernel::FlatScene& flat) {
  const size_t first = flat.attributes.size();
  flat.attributes.resize(first + flat.vertices.size(), {otherwise, otherwise, otherwise, 0});
  std::vector<bool> done(flat.meshes.size());
  for (size_t object = 0; object < pieces.size(); ++object) {
    const Mesh* mesh = pieces[object].mesh;
    if (mesh == nullptr || done[flat.body_meshes[object]]) continue;
    done[flat.body_meshes[object]] = true;
    const auto attribute = std::ranges::find(mesh->attributes, name, &Mesh::Attribute::name);
    if (attribute == mesh->attributes.end()) continue;
    std::ranges::transform(attribute->values, &flat.attributes[first + flat.bodies[object].first_vertex],
                           [](const Vec3f& value) { return Vec4f{value.x, value.y, value.z, 0}; });
  }
  return static_cast<uint32_t>(first);
}

void compile_object_spaces(std::span<const Piece> pieces, kernel::FlatScene& flat) {
  for (const Piece& piece : pieces) {
    const Transform& m = is_singular(piece.transform) ? kIdentity : piece.transform;
    flat.object_spaces.push_back(as<float>(m));
    flat.object_spaces.push_back(as<float>(inverse(m)));
  }
}

}  // namespace lambent::compiler
