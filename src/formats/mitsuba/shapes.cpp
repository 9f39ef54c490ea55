#include "formats/mitsuba/shapes.h"

#include "formats/mitsuba/curves.h"
#include "formats/mitsuba/materials.h"
#include "formats/mitsuba/mesh_files.h"
#include "formats/mitsuba/primitives.h"
#include "formats/mitsuba/values.h"
#include "formats/parametric.h"

namespace lambent::mitsuba {
namespace {

void place_sphere(const Plugin& shape, Object& object) {
  object.shape = Shape::kSphere;
  object.transform = object.transform * translation(shape.vector("center", {0, 0, 0})) *
                     scaling(all_three(shape.positive("radius", 1))) * kSphereAxes;
  // Mitsuba 3 reads a mirroring transform as a negative radius, which faces inwards.
  if (!shape.legacy && object.transform.determinant() < 0) object.flip_normals = !object.flip_normals;
}

Transform cylinder_axes(const Plugin& shape) {
  const Vec3d start = shape.vector("p0", {0, 0, 0});
  const Vec3d axis = shape.vector("p1", {0, 0, 1}) - start;
  if (length(axis) == 0) throw Error(shape.location, "the cylinder has no length; move 'p1' away from 'p0'");
  const double radius = shape.positive("radius", 1);
  return translation(start) * frame_around(normalize(axis)) * scaling({radius, radius, length(axis)});
}

class Shapes {
 public:
  Shapes(Context& context, Textures& textures, Media& media)
      : context_(context), materials_(context, textures, media), files_(context), names_(context.document) {}

  void read() {
    for (const Plugin* shape : context_.document.root().children("shape")) add(*shape, std::nullopt);
    files_.load();
  }

 private:
  void add(const Plugin& shape, std::optional<uint32_t> parent) {
    if (shape.type == "shapegroup") {
      if (parent) throw Error(shape.location, "a shapegroup cannot hold another; place an instance of it");
      prototype_of(shape);
    } else if (shape.type == "merge") {
      // Refusing to repeat one keeps references from multiplying the shapes at each level.
      if (!merged_.insert(&shape).second) {
        throw Error(shape.location, "{} is used twice; make it a shapegroup", shape.title());
      }
      for (const Plugin* child : shape.children("shape")) add(*child, parent);
    } else if (shape.type == "instance") {
      add_instance(shape, parent);
    } else if (shape.is({"obj", "ply", "serialized"})) {
      add_mesh_file(shape, parent);
    } else if (shape.is({"sphere", "rectangle", "disk", "cube", "cylinder"})) {
      add_primitive(shape, parent);
    } else if (shape.is({"linearcurve", "bsplinecurve"})) {
      add_curves(shape, parent);
    } else {
      shape.require_type(
          "obj ply serialized sphere rectangle disk cube cylinder shapegroup instance merge "
          "bsplinecurve deformable ellipsoids ellipsoidsmesh hair heightfield linearcurve sdfgrid");
      context_.substitute(shape, "it is left out");
    }
  }

  Object start_object(const Plugin& shape, std::optional<uint32_t> parent, const std::string& stem) {
    Object object;
    object.name = names_.take(shape.id, stem);
    object.location = shape.location;
    object.parent = parent;
    if (shape.type != "shapegroup") object.transform = shape.transform("to_world");
    return object;
  }

  Object start_surface(const Plugin& shape, std::optional<uint32_t> parent, const std::string& stem) {
    Object object = start_object(shape, parent, stem);
    object.material = materials_.of_shape(shape, object.name);
    object.flip_normals = shape.flag("flip_normals", false);
    shape.ignore({"silhouette_sampling_weight"});
    return object;
  }

  uint32_t prototype_of(const Plugin& group) {
    if (const auto found = prototypes_.find(&group); found != prototypes_.end()) return found->second;
    Object object = start_object(group, std::nullopt, "group");
    object.hidden = true;
    const uint32_t index = append(context_.scene.objects, std::move(object));
    for (const Plugin* child : group.children("shape")) add(*child, index);
    return prototypes_[&group] = index;
  }

  void add_instance(const Plugin& shape, std::optional<uint32_t> parent) {
    const Plugin* group = shape.child("shape");
    if (!group || group->type != "shapegroup") {
      throw Error(shape.location, "an instance needs a <ref> to a <shape type=\"shapegroup\">; add one");
    }
    const uint32_t prototype = prototype_of(*group);
    Object object = start_object(shape, parent, context_.scene.objects[prototype].name + "_instance");
    object.shape = Shape::kInstance;
    object.prototype = prototype;
    context_.scene.objects.push_back(std::move(object));
  }

  void add_mesh_file(const Plugin& shape, std::optional<uint32_t> parent) {
    const std::filesystem::path file = context_.document.file_of(shape);
    Object object = start_surface(shape, parent, file.stem().string());
    object.shape = Shape::kMesh;
    object.flat = shape.flag("face_normals", false);
    if (shape.legacy && shape.type == "obj" && shape.flag("load_materials", true) && !shape.child("bsdf") &&
        !shape.child("emitter")) {
      context_.warnings.add(shape.location,
                            "an OBJ shape with no <bsdf> is grey; its MTL files are not read");
    }
    shape.ignore({"collapse", "srgb"});
    files_.request(shape, file, append(context_.scene.objects, std::move(object)));
  }

  void add_curves(const Plugin& shape, std::optional<uint32_t> parent) {
    const std::filesystem::path file = context_.document.file_of(shape);
    Object object = start_surface(shape, parent, file.stem().string());
    object.shape = Shape::kMesh;
    object.transform = kIdentity;
    object.mesh = std::make_shared<const Mesh>(
        read_curves(shape, file, materials_.is_hair(object.material.value_or(0))));
    if (materials_.needs_uv(object.material.value_or(0)))
      context_.warnings.add(shape.location, "a curve's texture coordinates start again at each segment");
    context_.scene.sources.push_back(file);
    context_.scene.objects.push_back(std::move(object));
  }

  void add_primitive(const Plugin& shape, std::optional<uint32_t> parent) {
    Object object = start_surface(shape, parent, shape.type);
    const uint32_t material = object.material.value_or(0);
    const bool needs_uv = materials_.needs_uv(material);
    // Mitsuba points a normal map's green along normal x d/du, and we along v. On these three shapes
    // that is Mitsuba's v, so they keep it and their textures are reversed instead.
    const bool keeps_v = shape.is({"rectangle", "disk", "cylinder"}) && materials_.has_normal_map(material);
    if (keeps_v) object.material = materials_.with_v_reversed(material);

    if (shape.type == "sphere") {
      place_sphere(shape, object);
    } else if (shape.type == "rectangle") {
      object.shape = Shape::kRectangle;
      if (needs_uv && !keeps_v) object.transform = object.transform * scaling({1, -1, 1});
    } else if (shape.type != "cylinder" && !needs_uv) {
      object.shape = shape.type == "disk" ? Shape::kDisc : Shape::kCube;
    } else {
      object.shape = Shape::kMesh;
      object.mesh = primitive_mesh(shape.type, keeps_v);
      if (shape.type == "cylinder") object.transform = object.transform * cylinder_axes(shape);
    }
    if (shape.is({"rectangle", "cube"})) shape.ignore({"face_normals"});
    context_.scene.objects.push_back(std::move(object));
  }

  std::shared_ptr<const Mesh> primitive_mesh(const std::string& type, bool keeps_v) {
    std::shared_ptr<Mesh>& mesh = primitives_[{type, keeps_v}];
    if (!mesh) {
      mesh = std::make_shared<Mesh>(type == "cube"   ? cube_primitive()
                                    : type == "disk" ? disk_primitive()
                                                     : cylinder_primitive());
      if (!keeps_v) reverse_v(*mesh);
    }
    return mesh;
  }

  Context& context_;
  Materials materials_;
  MeshFiles files_;
  Names names_;
  std::map<const Plugin*, uint32_t> prototypes_;
  std::unordered_set<const Plugin*> merged_;
  std::map<std::pair<std::string, bool>, std::shared_ptr<Mesh>> primitives_;
};

}  // namespace

void read_shapes(Context& context, Textures& textures, Media& media) {
  Shapes(context, textures, media).read();
}

}  // namespace lambent::mitsuba
