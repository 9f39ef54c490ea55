#include "compile/geometry.h"

#include <algorithm>
#include <unordered_map>

#include "compile/mesh_rows.h"
#include "scene/blur.h"

namespace lambent::compiler {
namespace {

// Rays pay for entering an instance, so a few copies of a small mesh are stored in world space.
constexpr size_t kMostTrianglesCopiedPerMesh = 1 << 14;
constexpr size_t kMostTrianglesCopied = 1 << 20;
// Planes are boxed this far out, since a hierarchy needs finite bounds.
constexpr double kPlaneReach = 1e9;

struct Usage {
  size_t copies = 0;
  Bounds bounds;
  std::optional<bool> instanced;
  uint32_t shared = kNone;
};

// Intersections multiply three lengths, which must stay within single precision.
void check_scale(const Bounds& box) {
  constexpr float kLongest = 1e10f;
  const float reach = box.empty() ? 0 : max_component(max(abs(box.lower), abs(box.upper)));
  if (reach > kLongest || (reach > 0 && reach < 1 / kLongest)) {
    throw Error("the scene reaches {:g} from the origin, and must reach between {:g} and {:g}; scale it",
                reach, 1 / kLongest, kLongest);
  }
}

// Of a sphere, a disc or a plane, with room for rounding.
Bounds quadric_bounds(Shape shape, const Transform& m) {
  const Vec3d squares = m.x * m.x + m.y * m.y + m.z * m.z * (shape == Shape::kSphere ? 1.0 : 0.0);
  const Vec3d reach =
      shape == Shape::kPlane
          ? all_three(kPlaneReach)
          : Vec3d{std::sqrt(squares.x), std::sqrt(squares.y), std::sqrt(squares.z)} * (1 + 1e-6) +
                abs(m.origin) * 1e-6;
  return {as<float>(m.origin - reach), as<float>(m.origin + reach)};
}

// The steps of a piece's map to world space, which is `own` if it has no poses. None if that stays the same.
std::vector<Transform> steps_of(const Piece& piece, const Transform& own) {
  if (!piece.poses && length_squared(piece.motion()) == 0) return {};
  std::vector<Transform> steps = piece.poses ? *piece.poses : std::vector{own, own};
  for (size_t i = 0; i < steps.size(); ++i)
    steps[i].origin += piece.motion() * (static_cast<double>(i) / static_cast<double>(steps.size() - 1));
  return steps;
}

class GeometryBuilder {
 public:
  GeometryBuilder(std::span<const Piece> pieces, kernel::FlatScene& flat, Memo& memo,
                  kernel::FlatScene* previous)
      : flat_(flat) {
    flat.has_motion = std::ranges::any_of(pieces, &Piece::moves);
    Bounds world;
    for (const Piece& piece : pieces) {
      if (piece.mesh == nullptr) {
        if (piece.shape != Shape::kPlane) world.grow(quadric_bounds(piece.shape, piece.transform));
        continue;
      }
      Usage& usage = usage_[piece.mesh];
      if (usage.copies++ == 0)
        usage.bounds =
            *memo.get({"bounds", mesh_of(piece.shape, piece.object)}, [&] { return bounds_of(*piece.mesh); });
      world.grow(transformed(usage.bounds, piece.transform));
    }
    check_scale(world);

    flat.bodies.reserve(pieces.size());
    flat.transforms.reserve(2 * pieces.size() + 2);
    add_transform(kIdentity);
    for (const Piece& piece : pieces) add_body(piece);
    store_meshes(meshes_, flat, memo, previous);
    for (size_t i = 0; i < pieces.size(); ++i) {
      if (flat.body_meshes[i] == kNone) continue;
      const kernel::Mesh& mesh = flat.meshes[flat.body_meshes[i]];
      flat.bodies[i].first_vertex = mesh.first_vertex;
      flat.bodies[i].first_triangle = mesh.first_triangle;
      if (!flat.has_motion) continue;
      flat.movements[i].vertex_stride = mesh.vertex_count;
      flat.movements[i].vertex_spans = mesh.vertex_spans;
    }
  }

 private:
  uint32_t add_transform(const Transform& transform) {
    flat_.transforms.push_back(as<float>(transform));
    flat_.transforms.push_back(as<float>(inverse(transform)));
    return static_cast<uint32_t>(flat_.transforms.size() - 2);
  }

  uint32_t add_mesh(const Piece& piece, const Transform& transform) {
    meshes_.push_back({mesh_of(piece.shape, piece.object), &transform, {}});
    if (piece.deforms) meshes_.back().steps = piece.object->blur->meshes;
    return static_cast<uint32_t>(meshes_.size() - 1);
  }

  // In its own space.
  uint32_t shared_mesh(const Piece& piece, Usage& usage) {
    uint32_t& shared =
        piece.deforms ? deformed_.try_emplace(piece.object, kNone).first->second : usage.shared;
    if (shared == kNone) shared = add_mesh(piece, kIdentity);
    return shared;
  }

  bool is_instanced(const Mesh& mesh, Usage& usage) {
    if (!usage.instanced) {
      const size_t extra = (usage.copies - 1) * mesh.triangles.size();
      usage.instanced = extra > kMostTrianglesCopiedPerMesh || copied_ + extra > kMostTrianglesCopied;
      if (!*usage.instanced) copied_ += extra;
    }
    return *usage.instanced;
  }

  // One with poses lies in its own space, which rays enter, as an instance does.
  void add_quadric(const Piece& piece, kernel::Body<float>& body) {
    body.flags |= piece.shape != Shape::kSphere ? kernel::kIsDisc : kernel::kIsSphere;
    body.transform = add_transform(piece.transform);
    Quadric quadric{flat_.transforms[0],
                    quadric_bounds(piece.shape, piece.transform),
                    {0, 0, 0},
                    piece.shape == Shape::kPlane  ? kHuge
                    : piece.shape == Shape::kDisc ? 1.f
                                                  : 0.f,
                    static_cast<uint32_t>(flat_.bodies.size())};
    for (const Transform& step : steps_of(piece, piece.transform))
      quadric.bounds.grow(quadric_bounds(piece.shape, step));
    if (piece.poses) {
      body.flags |= kernel::kIsInstance;
    } else {
      quadric.to_local = flat_.transforms.back();
      quadric.to_local.origin = as<float>(piece.transform.origin);
      quadric.motion = as<float>(piece.motion());
    }
    flat_.quadrics.push_back(quadric);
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
        mesh = shared_mesh(piece, usage);
        body.flags |= kernel::kIsInstance;
        body.transform = add_transform(piece.transform);
      } else {
        mesh = add_mesh(piece, piece.transform);
        // Only an instance can move.
        if (piece.moves()) body.flags |= kernel::kIsInstance;
      }
    }
    if (flat_.has_motion)
      add_movement(steps_of(piece, body.transform == 0 ? kIdentity : piece.transform), body);
    flat_.bodies.push_back(body);
    flat_.body_meshes.push_back(mesh);
  }

  void add_movement(std::span<const Transform> steps, const kernel::Body<float>& body) {
    kernel::Movement<float>& movement =
        flat_.movements.emplace_back(kernel::Movement<float>{body.transform, 0, 0, 0});
    if (steps.empty()) return;
    movement.first_pose = static_cast<uint32_t>(flat_.transforms.size());
    movement.pose_spans = static_cast<uint32_t>(steps.size() - 1);
    for (const Transform& step : steps) flat_.transforms.push_back(as<float>(step));
  }

  kernel::FlatScene& flat_;
  std::unordered_map<const Mesh*, Usage> usage_;
  std::unordered_map<const Object*, uint32_t> deformed_;
  std::vector<StoredMesh> meshes_;
  size_t copied_ = 0;
};

}  // namespace

void compile_geometry(std::span<const Piece> pieces, kernel::FlatScene& flat, Memo& memo,
                      kernel::FlatScene* previous) {
  GeometryBuilder{pieces, flat, memo, previous};
}

void compile_camera_blur(const Camera& camera, kernel::FlatScene& flat) {
  if (!camera.blur || camera.blur->steps.empty()) return;
  flat.camera.first_pose = static_cast<uint32_t>(flat.transforms.size());
  flat.camera.pose_spans = static_cast<uint32_t>(camera.blur->steps.size() - 1);
  for (const Transform& step : camera.blur->steps)
    flat.transforms.push_back(as<float>(camera.transform * step));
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
