#include "formats/pbrt/objects.h"

#include "formats/parametric.h"
#include "formats/pbrt/mesh_fitting.h"

namespace lambent::pbrt {
namespace {

bool is_projected(const Needs& needs) { return needs.flat && needs.flat->kind != TextureMapping::Kind::kUv; }

// pbrt's way to make a lamp that is not seen.
bool has_no_alpha(const Statement* shape) { return shape != nullptr && shape->number("alpha", 1) == 0; }

}  // namespace

void Objects::add_shape(Statement shape, const Placing& placing) {
  const bool is_as_last = !shapes_.empty() && *shapes_.back().placing == placing;
  const bool may_join = is_as_last && !shapes_.back().rest && !placing.finish.emitter &&
                        !placing.motion.moves() && !shape.has("alpha") && !shape.has("color");
  Geometry* const batch = may_join ? shapes_.back().geometry : nullptr;
  const Geometries::Placed placed =
      geometries_.read(shape, placing.motion.start, placing.prototype.has_value(), batch);
  if (placed.geometry == batch && shape.type == "curve") return shape.warn_of_unused(context_.warnings);

  Object object;
  object.name = names_.take("", placed.name);
  object.location = shape.location;
  object.transform = placed.transform;
  object.parent = placing.prototype;
  object.flip_normals = placing.reversed;
  std::erase_if(shape.parameters, [](const Parameter& parameter) { return parameter.used; });
  shapes_.push_back({append(context_.scene.objects, std::move(object)), placed.geometry,
                     is_as_last ? shapes_.back().placing : std::make_shared<const Placing>(placing),
                     shape.parameters.empty() ? nullptr : std::make_unique<Statement>(std::move(shape))});
}

uint32_t Objects::add_prototype(const Statement& definition) {
  Object group;
  group.name = names_.take(definition.type, "object");
  group.location = definition.location;
  group.hidden = true;
  const uint32_t index = append(context_.scene.objects, std::move(group));
  named_.add(definition.type, definition.order, index);
  return index;
}

void Objects::add_instance(const Statement& use, const Placing& placing) {
  Object instance;
  instance.name = use.type;  // Until it is completed.
  instance.location = use.location;
  instance.transform = placing.motion.start;
  instances_.push_back({append(context_.scene.objects, std::move(instance)), use.order,
                        placing.motion.moves() ? std::make_unique<Transform>(placing.motion.end) : nullptr});
}

// pbrt gives the whole power to each triangle or patch. It measures those in the world, and quadrics in the
// space of their statement.
double Objects::area_for_power(const PendingShape& shape) {
  const Object& object = context_.scene.objects[shape.object];
  Geometry& geometry = *shape.geometry;
  if (geometry.quadric) {
    const Shape exact = geometry.quadric->exact_shape();
    if (exact != Shape::kMesh)
      return (exact == Shape::kSphere ? 4 : 1) * kPi * length_squared(object.transform.x);
    return areas_of(*geometry.mesh, object.transform).total;
  }
  const Areas areas = areas_of(*geometry.mesh, shape.placing->motion.start);
  if (geometry.patches != 1 && areas.most > 1.01 * areas.least) {
    context_.warnings.add(object.location,
                          "pbrt gives a light's power to each face, so small ones are brighter; "
                          "here the same total is spread evenly");
  }
  return areas.total /
         static_cast<double>(geometry.patches > 0 ? geometry.patches : geometry.mesh->triangles.size());
}

void Objects::fit_mesh(Object& object, Geometry& geometry, const Transform& to_world, const Needs& needs) {
  object.shape = Shape::kMesh;
  object.mesh = geometries_.mesh_of(geometry);
  if (needs.uv && !is_projected(needs) && object.mesh->uvs.empty()) {
    std::shared_ptr<const Mesh>& with_uvs = with_uvs_[&geometry];
    if (!with_uvs) {
      Mesh mesh = *object.mesh;
      add_default_uvs(mesh);
      with_uvs = std::make_shared<const Mesh>(std::move(mesh));
    }
    object.mesh = with_uvs;
  }
  if (!is_projected(needs) && !needs.solid) return;

  if (geometry.quadric) context_.count_triangles(geometry.quadric->triangle_count(), object.location);
  Mesh mesh = *object.mesh;
  if (is_projected(needs)) project_uvs(mesh, to_world * object.transform, *needs.flat);
  // A solid texture is read in object space, so that becomes the texture's.
  const Transform to_texture =
      needs.solid ? needs.solid->from_world * to_world * object.transform : kIdentity;
  if (needs.solid && is_finite(inverse(to_texture))) {
    transform_mesh(mesh, to_texture);
    object.transform = object.transform * inverse(to_texture);
  }
  object.mesh = std::make_shared<const Mesh>(std::move(mesh));
}

// pbrt points a normal map's green along normal x d/du, and we along v. Where those are opposite, the
// triangles get -v, and a material whose textures undo that.
std::optional<Object> Objects::follow_normal_map(Object& object, bool is_mirrored) {
  const bool swaps = is_mirrored != object.flip_normals;
  const auto [entry, is_new] = by_hand_.try_emplace({object.mesh, swaps});
  auto& [agreeing, opposite] = entry->second;
  if (is_new) {
    const Mesh& mesh = *object.mesh;
    std::array<std::vector<std::array<uint32_t, 3>>, 2> sorted;
    for (const auto& triangle : mesh.triangles)
      sorted[is_left_handed(mesh, triangle) != swaps ? 1 : 0].push_back(triangle);
    if (!sorted[1].empty()) {
      Mesh negated = mesh_of_triangles(mesh, sorted[1]);
      for (Vec2f& uv : negated.uvs) uv.y = -uv.y;
      opposite = std::make_shared<const Mesh>(std::move(negated));
      if (!sorted[0].empty()) agreeing = std::make_shared<const Mesh>(mesh_of_triangles(mesh, sorted[0]));
    }
  }
  if (!opposite) return std::nullopt;
  Object other = object;
  other.mesh = opposite;
  other.material = materials_.with_v_negated(*object.material);
  if (!agreeing) {
    object = std::move(other);
    return std::nullopt;
  }
  object.mesh = agreeing;
  other.name = names_.take("", object.name + "_mirrored");
  return other;
}

void Objects::complete_shape(const PendingShape& shape) {
  const Placing& placing = *shape.placing;
  Object& object = context_.scene.objects[shape.object];
  Finish finish = placing.finish;
  if (finish.emitter && placing.prototype && !context_.v3) {
    context_.warnings.add(object.location,
                          "as in pbrt, a shape between ObjectBegin and ObjectEnd emits no light");
    finish.emitter = nullptr;
  }
  const bool is_unseen = finish.emitter && has_no_alpha(shape.rest.get());
  if (is_unseen) {
    std::erase_if(shape.rest->parameters,
                  [](const Parameter& parameter) { return parameter.name == "alpha"; });
    context_.warnings.add(
        object.location,
        "a lamp with an alpha of 0 casts no shadow and the camera does not see it, but scattered rays do");
    object.traits.visibility.camera = object.traits.visibility.shadow = false;
  }
  const double area = finish.emitter && finish.emitter->has_power ? area_for_power(shape) : 1;
  object.material = materials_.of_shape(finish, shape.rest.get(), area);
  if (shape.geometry->has_tubes && materials_.needs_of(*object.material).is_hair)
    object.material = materials_.on_tubes(*object.material);

  const Needs& needs = materials_.needs_of(*object.material);
  const Shape exact = shape.geometry->quadric ? shape.geometry->quadric->exact_shape() : Shape::kMesh;
  // Our disc's coordinates are not polar.
  const bool is_exact = exact == Shape::kSphere || (exact == Shape::kDisc && !needs.uv);
  if (is_exact && !is_projected(needs) && !needs.solid && !needs.has_normal_map) {
    object.shape = exact;
    if (exact == Shape::kSphere) object.transform = object.transform * kSphereAxes;
  } else {
    fit_mesh(object, *shape.geometry, placing.motion.start, needs);
  }
  set_in_motion(object.transform, object.blur, placing.motion, context_);

  std::optional<Object> split =
      needs.has_normal_map ? follow_normal_map(object, object.transform.determinant() < 0) : std::nullopt;
  if (split) append(context_.scene.objects, std::move(*split));
}

void Objects::complete_instance(const PendingInstance& instance) {
  std::vector<Object>& objects = context_.scene.objects;
  Object& object = objects[instance.object];
  const uint32_t index = named_.require("object", object.name, instance.order, object.location);
  object.name = names_.take("", objects[index].name + "_instance");
  object.shape = Shape::kInstance;
  object.prototype = index;
  if (!instance.end) return;
  const Motion motion{std::exchange(object.transform, kIdentity), *instance.end};
  set_in_motion(object.transform, object.blur, motion, context_);
}

void Objects::complete() {
  geometries_.build();
  for (const PendingShape& shape : shapes_) complete_shape(shape);
  for (const PendingInstance& instance : instances_) complete_instance(instance);
}

}  // namespace lambent::pbrt
