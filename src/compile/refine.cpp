#include "compile/refine.h"

#include <algorithm>

#include "compile/geometry.h"
#include "compile/textures.h"
#include "kernel/solid.h"
#include "scene/blur.h"
#include "scene/displace.h"
#include "scene/names.h"
#include "scene/placements.h"
#include "scene/subdivide.h"

namespace lambent::compiler {
namespace {

using MeshPointer = std::shared_ptr<const Mesh>;

constexpr double kMostInScene = 4 * kMostRefinedTriangles;

bool changes_meshes(const Refinement& refinement) {
  return refinement.subdivisions > 0 || refinement.displacement;
}

// Whether a mesh's normals put its front on the side from which it winds clockwise.
bool winds_backwards(const Mesh& mesh) {
  double agreement = 0;
  for (size_t i = 0; !mesh.normals.empty() && i < mesh.triangles.size(); ++i) {
    const auto [a, b, c] = mesh.triangles[i];
    const Vec3d area = cross(as<double>(mesh.positions[b] - mesh.positions[a]),
                             as<double>(mesh.positions[c] - mesh.positions[a]));
    if (is_finite(mesh.normals[a])) agreement += dot(area, as<double>(mesh.normals[a]));
  }
  return agreement < 0;
}

// Reads a texture at the vertices of a mesh as a material would, by compiling the two as a scene of their
// own.
class VertexTexture {
 public:
  VertexTexture(const Scene& scene, uint32_t texture, const Mesh& mesh, Warnings& warnings)
      : mesh_(mesh), corners_(mesh.positions.size(), {kNone, 0}) {
    Object object;
    object.mesh = MeshPointer(MeshPointer(), &mesh);
    const std::array pieces{
        Piece{kIdentity, Shape::kMesh, &mesh, 0, false, false, 0, nullptr, false, &object}};
    Memo unkept;
    compile_geometry(pieces, flat_, unkept, nullptr);
    compile_object_spaces(pieces, flat_);
    TextureTable textures(scene, flat_, unkept);
    textures.read_attributes_of(pieces);
    index_ = textures.add(texture, TextureUse::kData);
    textures.load(warnings);
    view_ = flat_.view();
    for (uint32_t i = 0; i < mesh.triangles.size(); ++i) {
      for (uint32_t k = 0; k < 3; ++k) corners_[mesh.triangles[i][k]] = {i, k};
    }
  }

  // `place` leads to the space in which a solid texture is read.
  float at(size_t vertex, const Transform& place) const {
    const auto [triangle, corner] = corners_[vertex];
    kernel::Surface<float> surface{};
    surface.position = as<float>(place.point(as<double>(mesh_.positions[vertex])));
    if (!mesh_.uvs.empty()) surface.uv = mesh_.uvs[vertex];
    surface.triangle = triangle;
    surface.weights = {corner == 1 ? 1.f : 0.f, corner == 2 ? 1.f : 0.f};
    return luminance(kernel::color_at(view_, index_, surface));
  }

 private:
  const Mesh& mesh_;
  std::vector<std::pair<uint32_t, uint32_t>> corners_;  // For each vertex, a triangle and its place in that.
  kernel::FlatScene flat_{};
  kernel::SceneView view_{};
  uint32_t index_ = 0;
};

Mesh refined(const Mesh& coarse, const Refinement& refinement, const Transform& place, const Scene& scene,
             Warnings& warnings) {
  const bool is_backwards = winds_backwards(coarse);
  const auto keep_front = [&](Mesh& mesh) {
    if (is_backwards) std::ranges::for_each(mesh.normals, [](Vec3f& normal) { normal = -normal; });
  };
  Mesh mesh = subdivided(coarse, refinement.subdivisions, refinement.crease_angle);
  if (refinement.subdivisions > 0) keep_front(mesh);
  if (!refinement.displacement || mesh.triangles.empty()) return mesh;

  const Texture& source = scene.textures[*refinement.displacement];
  if (source.kind <= TextureKind::kChecker && source.uv_attribute.empty() && mesh.uvs.empty())
    throw Error("its mesh has no uvs, which this displacement needs; export it with them, or use a noise");
  if (refinement.edge_length > 0) split_long_edges(mesh, kIdentity, refinement.edge_length, "edge_length");
  const VertexTexture texture(scene, *refinement.displacement, mesh, warnings);
  displace(mesh, [&](size_t vertex) {
    return static_cast<float>((texture.at(vertex, place) - refinement.displacement_midlevel) *
                              refinement.displacement_scale);
  });
  keep_front(mesh);
  return mesh;
}

Memo::Key key_of(const MeshPointer& mesh, const Refinement& r, const Transform& place, const Scene& scene) {
  Memo::Key key("refined", mesh, r.subdivisions, r.crease_angle);
  if (!r.displacement) return key;
  const Texture& t = scene.textures[*r.displacement];
  key.add(place, r.edge_length, r.displacement_scale, r.displacement_midlevel, scene.settings.color.space);
  key.add(t.kind, t.uv_matrix, t.file, t.pixels, t.embedded, t.color_space, t.filter, t.wrap,
          t.wrap_v.value_or(t.wrap), t.channel, t.attribute, t.uv_attribute, t.checker_colors,
          t.corner_texels, t.gain, t.bias, t.cutoff.has_value(), t.cutoff.value_or(0), t.solid_scale,
          t.solid_offset, t.noise_shape, t.octaves, t.permutation);
  return key;
}

Transform place_of(const Object& object, const Transform& to_world, const Scene& scene) {
  const std::optional<uint32_t> texture = object.refinement.displacement;
  return texture && scene.textures[*texture].space == TextureSpace::kWorld ? to_world : kIdentity;
}

void refine(Object& object, const Transform& place, const Scene& scene, Memo& memo, Warnings& warnings) {
  const auto finer = [&](const MeshPointer& mesh) {
    return memo.get(key_of(mesh, object.refinement, place, scene),
                    [&] { return refined(*mesh, object.refinement, place, scene, warnings); });
  };
  object.mesh = finer(mesh_of(object.shape, &object));
  object.shape = Shape::kMesh;
  if (!object.blur || object.blur->meshes.empty()) return;
  Blur blur = *object.blur;
  for (MeshPointer& step : blur.meshes) step = finer(step);
  const auto differs = [&](const MeshPointer& step) {
    return step->positions.size() != object.mesh->positions.size() ||
           step->triangles != object.mesh->triangles;
  };
  if (std::ranges::any_of(blur.meshes, differs)) {
    warnings.add(object.location,
                 "a deformation is not blurred where 'edge_length' or 'crease_angle' would cut the mesh up "
                 "differently at each step");
    blur.meshes.clear();
  }
  object.blur = std::make_shared<const Blur>(std::move(blur));
}

// Subdivision and displacement each come from the group unless the object has its own.
Refinement inherited(const Refinement& own, const Refinement& group) {
  Refinement result = own.displacement ? own : group;
  const Refinement& smoothing = own.subdivisions > 0 ? own : group;
  result.subdivisions = smoothing.subdivisions;
  result.crease_angle = smoothing.crease_angle;
  return result;
}

// Counts the objects that share a key once, as they share a mesh.
class TriangleBudget {
 public:
  // Throws Error.
  void spend(const Object& object, uint32_t subdivisions, const Memo::Key& key) {
    if (counted_.find<bool>(key)) return;
    counted_.keep(key, true);
    const MeshPointer mesh = mesh_of(object.shape, &object);
    const size_t faces = mesh->face_sizes.empty() ? mesh->triangles.size() : mesh->face_sizes.size();
    const double triangles = subdivisions > 0 ? static_cast<double>(mesh->triangles.size() + 2 * faces) *
                                                    std::pow(4.0, subdivisions) / 2
                                              : static_cast<double>(mesh->triangles.size());
    total_ += triangles * static_cast<double>(1 + (object.blur ? object.blur->meshes.size() : 0));
    if (total_ > kMostInScene) {
      throw Error(object.location,
                  "subdivision and displacement take the scene past the limit of {:.0f} million triangles; "
                  "lower 'subdivisions' or raise 'edge_length'",
                  kMostInScene / 1e6);
    }
  }

 private:
  Memo counted_;
  double total_ = 0;
};

}  // namespace

bool has_refinements(const Scene& scene) {
  return std::ranges::any_of(scene.objects, changes_meshes, &Object::refinement);
}

void refine_meshes(Scene& scene, Memo& memo, Warnings& warnings) {
  if (!has_refinements(scene)) return;
  std::vector<Transform> worlds(scene.objects.size());
  std::vector<uint32_t> shapes;
  // What subdivision makes is known beforehand, and what splitting edges makes only afterwards.
  TriangleBudget planned, made;
  for (const uint32_t i : parents_first(scene.objects)) {
    Object& object = scene.objects[i];
    worlds[i] = object.parent ? worlds[*object.parent] * object.transform : object.transform;
    if (object.parent && scene.objects[*object.parent].shape == Shape::kGroup)
      object.refinement = inherited(object.refinement, scene.objects[*object.parent].refinement);
    if (object.shape == Shape::kGroup || !can_refine(object) || !changes_meshes(object.refinement)) continue;
    planned.spend(
        object, object.refinement.subdivisions,
        key_of(mesh_of(object.shape, &object), object.refinement, place_of(object, worlds[i], scene), scene));
    shapes.push_back(i);
  }
  for (const uint32_t i : shapes) {
    Object& object = scene.objects[i];
    try {
      refine(object, place_of(object, worlds[i], scene), scene, memo, warnings);
    } catch (const Error& error) {
      throw Error(object.location, "{}: {}", part_title("object", object.name, i), error.what());
    }
    made.spend(object, 0, Memo::Key("made", object.mesh));
  }
}

}  // namespace lambent::compiler
