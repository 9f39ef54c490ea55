#include "formats/native/part_reader.h"

#include <algorithm>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "formats/native/colors.h"
#include "formats/native/fields.h"
#include "formats/native/inline_mesh.h"
#include "formats/native/keyframes.h"
#include "formats/native/pixels.h"
#include "formats/native/placing.h"
#include "formats/native/plain_values.h"
#include "scene/blur.h"
#include "scene/metals.h"

namespace lambent::native {
namespace {

const char* type_of(const Camera& camera) { return word_for(camera.projection); }
const char* type_of(const Object& object) { return word_for(object.shape); }
template <class Part>
const char* type_of(const Part& part) {
  return word_for(part.kind);
}

template <class Part>
std::string describe(const Part& part) {
  return fmt::format("the {} {}{}", type_of(part), kSection<Part>.noun,
                     part.name.empty() ? "" : " '" + part.name + "'");
}

// The texture is read at offset + rotation x scale x uv.
std::array<float, 6> read_uv_mapping(const Value* scale, const Value* angle, const Value* offset) {
  const auto pair = [](const Value* value, double absent) {
    if (value != nullptr && value->kind != Value::Kind::kNumber) return value->as_numbers({2});
    return std::vector(2, value != nullptr ? value->as_number() : absent);
  };
  const std::vector<double> by = pair(scale, 1);
  const std::vector<double> to = pair(offset, 0);
  const Affine<float> m = as<float>(translation({to[0], to[1], 0}) *
                                    rotation(kIdentity.z, angle != nullptr ? angle->as_number() : 0) *
                                    scaling({by[0], by[1], 1}));
  return {m.x.x, m.y.x, m.origin.x, m.x.y, m.y.y, m.origin.y};
}

Extent extent_of(Shape shape) {
  if (shape == Shape::kSphere || shape == Shape::kDisc) return Extent::kRound;
  return shape == Shape::kRectangle || shape == Shape::kCube ? Extent::kAngular : Extent::kNone;
}

Extent extent_of(const Light& light) {
  if (light.kind != LightKind::kArea) return Extent::kNone;
  return light.shape == AreaShape::kRectangle ? Extent::kAngular : Extent::kRound;
}

}  // namespace

PartReader::PartReader(Scene& scene, std::filesystem::path folder, SceneFiles& files)
    : scene_(scene),
      folder_(std::move(folder)),
      files_(files),
      catalogs_(scene.cameras, scene.lights, scene.textures, scene.materials, scene.objects) {
  std::apply([](auto&... each) { (each.learn(0), ...); }, catalogs_);
}

template <class T>
void PartReader::read(const Value& value, T& slot, const std::string& /*owner*/) {
  if constexpr (std::is_enum_v<T>) {
    slot = static_cast<T>(read_word(value, kWords<T>));
  } else {
    read_plain(value, slot, {folder_, scene_.settings.color.space});
  }
}

template <class T>
void PartReader::read(const Value& value, std::optional<T>& slot, const std::string& owner) {
  T fresh{};
  read(value, fresh, owner);
  slot = fresh;
}

template <class T>
void PartReader::read(const Value& value, Input<T>& input, const std::string& owner) {
  const bool is_name = value.kind == Value::Kind::kText &&
                       (!looks_like_color(value.text) || catalog<Texture>().knows(value.text));
  if (!is_name && value.kind != Value::Kind::kTable) {
    input.texture.reset();
    read(value, input.value, owner);
    return;
  }
  if constexpr (std::is_same_v<T, Color>) {
    input.value = {1, 1, 1};
  } else {
    input.value = 1;
  }
  if (is_name) {
    if (!catalog<Texture>().knows(value.text) && !lower_extension(value.text).empty() &&
        did_you_mean(value.text, names_of(scene_.textures)).empty()) {
      value.expected(fmt::format("a texture's name, or {{ file = {} }}", toml_string(value.text)));
    }
    input.texture = catalog<Texture>().find(value);
    return;
  }
  Table table(value);
  if (const Value* factor = table.take("factor")) read(*factor, input.value, owner);
  if (const Value* name = table.take("texture")) {
    input.texture = catalog<Texture>().find(*name);
    table.refuse_the_rest("a reference to a texture");
  } else {
    input.texture = add_inline<Texture>(table, owner);
  }
}

template <class Part>
void PartReader::read(const Value& value, Reference<Part> reference, const std::string& owner) {
  const bool none = value.kind == Value::Kind::kText && value.text.empty();
  reference.index = none ? std::nullopt : std::optional(refer<Part>(value, owner));
}

void PartReader::read(const Value& value, MixParts parts, const std::string& owner) {
  if (value.as_list().size() != 2) value.expected("a list of 2 materials");
  parts.indices = {refer<Material>(value.items[0], owner), refer<Material>(value.items[1], owner)};
}

void PartReader::read(const Value& value, RoleFlag flag, const std::string& /*owner*/) {
  if (value.as_bool()) {
    flag.role = flag.meant;
  } else if (flag.role == flag.meant) {
    flag.role = Role::kOrdinary;
  }
}

void PartReader::link(LightLinks& links, const Value& table) {
  for_each_key(links, [&](const char* key, ObjectList list, bool /*applies*/) {
    const Value* patterns = table.find(key);
    if (patterns == nullptr) return;
    std::set<uint32_t> objects;
    for (const Value& pattern : patterns->one_or_more()) {
      for (const uint32_t object : catalog<Object>().find_all(pattern)) objects.insert(object);
    }
    list.indices.assign(objects.begin(), objects.end());
  });
}

template <class Part>
uint32_t PartReader::refer(const Value& value, const std::string& owner) {
  if constexpr (!std::is_same_v<Part, Object>) {
    if (value.kind == Value::Kind::kTable) {
      Table table(value);
      return add_inline<Part>(table, owner);
    }
  }
  return catalog<Part>().find(value);
}

template <class Part>
uint32_t PartReader::add_inline(Table& table, const std::string& owner) {
  const Value& value = table.value();
  if (const auto known = inline_parts_.find(&value); known != inline_parts_.end()) return known->second;
  Part part;
  part.name = owner + "/" + value.key;
  part.location = value.location();
  refuse_untyped(part, table);
  apply(part, table);
  table.refuse_the_rest(describe(part));
  std::vector<Part>& parts = scene_.*kSection<Part>.parts;
  parts.push_back(std::move(part));
  return inline_parts_[&value] = static_cast<uint32_t>(parts.size() - 1);
}

template <class Part>
void PartReader::read_keys(Part& part, Table& table) {
  if (const Value* name = table.take("name")) part.name = name->as_text();
  for_each_key(part, [&](const char* key, auto&& slot, bool applies) {
    if (const Value* value = table.take(key, applies)) read(*value, slot, part.name);
  });
}

// A table that does not say what its part is was most likely meant to change another part.
template <class Part>
void PartReader::refuse_untyped(const Part& part, const Table& table) {
  std::string needs;
  if constexpr (std::is_same_v<Part, Object>) {
    if (table.at_most_one_of({"shape", "file", "vertices", "instance"})) return;
    needs = "'file', 'vertices', 'instance' or a 'shape' (sphere, cube, rectangle, disc, plane or group)";
  } else if constexpr (std::is_same_v<Part, Texture>) {
    if (table.has("type") || table.has("file") || table.has("pixels")) return;
    needs = "a 'file', or type = \"checker\", \"noise\" or \"solid_checker\"";
  } else if constexpr (std::is_same_v<Part, Camera>) {
    const auto places = [&](const char* key) { return table.has(key); };
    if (std::ranges::any_of(std::array{"position", "matrix", "type", "keyframes"}, places)) return;
    needs = "a 'position'";
  } else {
    if (table.has("type")) return;
    const auto& words = kWords<decltype(part.kind)>;
    needs = fmt::format("a 'type' ({})", list_of_choices({words.begin(), words.end()}));
  }
  std::vector<std::string> others = names_of(scene_.*kSection<Part>.parts);
  std::erase(others, part.name);
  const char* noun = kSection<Part>.noun;
  throw Error(part.location, "a new {} needs {}. To alter one that exists, use [change.{}{}]{}", noun, needs,
              noun, part.name.empty() && std::is_same_v<Part, Camera> ? "" : "s.NAME",
              did_you_mean(part.name, others));
}

void PartReader::apply(Camera& camera, Table& table) {
  if (table.at_most_one_of({"fov", "focal_length", "intrinsics"})) {
    camera.focal_length.reset();
    camera.intrinsics.reset();
  }
  read_transform(table, camera.transform, Front::kMinusZ);
  if (const Value* target = table.take("look_at")) {
    camera.focus_distance = length(read_vector(*target) - camera.transform.origin);
  }
  if (table.has("outputs")) camera.outputs.clear();
  read_keys(camera, table);
  table.at_most_one_of({"aperture_radius", "f_stop"});
  if (const Value* f_stop = table.take("f_stop", camera.projection == Projection::kPerspective)) {
    if (f_stop->as_number() <= 0) f_stop->expected("a number above 0");
    if (!camera.focal_length)
      throw Error(f_stop->location(), "'f_stop' needs a 'focal_length'; or use 'aperture_radius'");
    camera.aperture_radius = *camera.focal_length / 1000 / (2 * f_stop->number);
  }
}

void PartReader::apply(Light& light, Table& table) {
  read_keys(light, table);
  read_transform(table, light.transform, Front::kMinusZ, extent_of(light));
  table.at_most_one_of({"color", "temperature"});
  if (const Value* kelvins = table.take("temperature")) {
    light.color = read_temperature(*kelvins, scene_.settings.color.space);
  }
  if (table.has("file")) light.pixels.reset();
  if (table.has("file") && !table.has("mapping")) light.mapping = ibl::Mapping::kAuto;
  if (table.has("file") && !table.has("texture")) light.texture.reset();
  read_pixels(table, light, scene_.settings.color.space);
  if (!table.has("inner_angle") && light.inner_angle > light.outer_angle) {
    light.inner_angle = light.outer_angle * Light{}.inner_angle / Light{}.outer_angle;
  }
}

void PartReader::apply(Texture& texture, Table& table) {
  read_keys(texture, table);
  if (table.has("file")) {
    texture.pixels.reset();
    texture.embedded.reset();
  }
  read_pixels(table, texture, scene_.settings.color.space);
  for (const char* key : {"scale", "rotate", "offset"}) {
    table.at_most_one_of({"matrix", key});
    if (table.take(key) == nullptr) continue;
    texture.uv_matrix = read_uv_mapping(table.take("scale"), table.take("rotate"), table.take("offset"));
  }
}

// OpenPBR's names for what every material has.
void PartReader::read_openpbr_names(Material& material, Table& table) {
  const auto alias = [&](const char* own, const char* common, auto& input) {
    table.at_most_one_of({own, common});
    if (const Value* value = table.take(own)) read(*value, input, material.name);
  };
  alias("geometry_opacity", "opacity", material.opacity);
  alias("geometry_normal", "normal_map", material.normal_map);
  if (table.take("emission_luminance") == nullptr && table.take("emission_color") == nullptr) return;
  FloatInput luminance;
  read(table.require("emission_luminance"), luminance, material.name);
  table.at_most_one_of({"emission_luminance", "emission"});
  material.emission = {{1, 1, 1}};
  alias("emission_color", "emission", material.emission);
  if (luminance.texture && material.emission.texture)
    table.require("emission_luminance").expected("a number, since emission_color has a texture");
  material.emission.value *= luminance.value;
  if (luminance.texture) material.emission.texture = luminance.texture;
}

// The key that says what a hair absorbs chooses its pigment.
void PartReader::choose_pigment(Material& material, Table& table) {
  if (const Value* type = table.take("type")) read(*type, material.kind, material.name);
  if (material.kind != MaterialKind::kHair) return;
  if (material.hair.pigment != Pigment::kColor) material.hair.color = Material{}.color;
  if (table.at_most_one_of({"color", "sigma_a", table.has("eumelanin") ? "eumelanin" : "pheomelanin"}))
    material.hair.pigment = table.has("color")     ? Pigment::kColor
                            : table.has("sigma_a") ? Pigment::kSigmaA
                                                   : Pigment::kMelanin;
}

void PartReader::apply(Material& material, Table& table) {
  if (table.at_most_one_of({"color", "metal", "complex_ior"}) && table.has("color"))
    material.complex_ior.reset();
  if (table.has("roughness")) material.roughness_v.reset();
  const bool was_mix = material.kind == MaterialKind::kMix;
  choose_pigment(material, table);
  read_keys(material, table);
  if (material.kind == MaterialKind::kMix && !was_mix) table.require("parts");
  if (const Value* metal = table.take("metal", material.kind == MaterialKind::kConductor)) {
    material.complex_ior = metal_ior(metal->as_text());
    if (!material.complex_ior) {
      throw Error(metal->location(), "there is no metal '{}'{}", metal->text,
                  hint_for_name(metal->text, metal_names()));
    }
  }
  if (material.kind == MaterialKind::kOpenPbr) read_openpbr_names(material, table);
  const bool emits = table.has("emission") || max_component(material.emission.value) > 0;
  if (const Value* intensity = table.take("emission_intensity", emits)) {
    material.emission.value *= static_cast<float>(intensity->as_number());
  }
  for (const char* key : {"bump", "normal_map", "geometry_normal", "geometry_coat_normal", "geometry_tangent",
                          "geometry_coat_tangent", "tangents"}) {
    const Value* value = table.value().find(key);
    if (value != nullptr && value->kind == Value::Kind::kNumber && value->number != 0) {
      value->expected(R"(a texture, such as { file = "dents.png", factor = 0.01 })");
    }
  }
}

const Value* PartReader::asset_file(const Value& object) {
  const Value* file = object.find("file");
  return file != nullptr && lower_extension(file->as_text()) != ".ply" ? file : nullptr;
}

void PartReader::read_geometry(Object& object, Table& table) {
  if (table.at_most_one_of({"shape", "file", "vertices", "instance"})) {
    object.mesh.reset();
    object.prototype.reset();
  }
  if (const Value* shape = table.take("shape")) {
    read(*shape, object.shape, object.name);
    if (object.shape == Shape::kMesh || object.shape == Shape::kInstance) {
      throw Error(shape->location(), "use 'file', 'vertices' or 'instance' in place of this 'shape'");
    }
  }
  if (const Value* prototype = table.take("instance")) {
    object.shape = Shape::kInstance;
    object.prototype = catalog<Object>().find(*prototype);
  }
  if (const Value* file = table.take("file"); file != nullptr && asset_file(table.value()) == nullptr) {
    object.mesh = files_.asset(read_path(*file, folder_), file->location()).objects.at(0).mesh;
  }
  if (table.take("vertices") != nullptr)
    object.mesh = std::make_shared<const Mesh>(read_inline_mesh(table, scene_.settings.color.space));
  if (object.mesh) object.shape = Shape::kMesh;

  const Value* smooth = table.take("smooth", object.mesh != nullptr);
  if (smooth == nullptr) return;
  object.flat = !smooth->as_bool();
  if (object.flat || !object.mesh->normals.empty()) return;
  std::shared_ptr<const Mesh>& smoothed = smoothed_[object.mesh];
  if (!smoothed) {
    Mesh mesh = *object.mesh;
    compute_smooth_normals(mesh);
    smoothed = std::make_shared<const Mesh>(std::move(mesh));
  }
  object.mesh = smoothed;
}

void PartReader::read_deformation(Object& object, const Value& steps) {
  Blur blur{object.blur ? object.blur->steps : std::vector<Transform>()};
  for (const Value& step : steps.as_list()) {
    Mesh mesh = *object.mesh;
    if (step.kind != Value::Kind::kText) {
      mesh.positions.clear();
      step.for_each([&](const Value& vertex) { mesh.positions.push_back(as<float>(read_vector(vertex))); });
    } else if (lower_extension(step.text) == ".ply") {
      mesh.positions = files_.asset(read_path(step, folder_), step.location()).objects.at(0).mesh->positions;
    } else {
      step.expected("a PLY file, or a list of vertices");
    }
    blur.meshes.push_back(std::make_shared<const Mesh>(std::move(mesh)));
  }
  const bool is_still = blur.steps.empty() && blur.meshes.empty();
  object.blur = is_still ? nullptr : std::make_shared<const Blur>(std::move(blur));
}

void PartReader::apply(Object& object, Table& table) {
  read_geometry(object, table);
  read_keys(object, table);
  if (const Value* steps = table.take("blur_vertices", object.mesh != nullptr))
    read_deformation(object, *steps);
  const auto is_set = [&](const char* key) { return table.has(key) && table.require(key).as_bool(); };
  if (is_set("holdout") && is_set("shadow_catcher")) table.at_most_one_of({"holdout", "shadow_catcher"});
  read_transform(table, object.transform, Front::kPlusZ, extent_of(object.shape));
}

// The object becomes a group of its copies. Each has the object's own orientation and scale.
void PartReader::make_copies(uint32_t index, const Value& copies) {
  Object copy = scene_.objects[index];
  Object group;
  group.name = copy.name;
  group.location = copy.location;
  group.parent = std::exchange(copy.parent, index);
  group.hidden = std::exchange(copy.hidden, false);
  group.animation = std::exchange(copy.animation, nullptr);
  group.traits = std::exchange(copy.traits, {});
  group.transform.origin = std::exchange(copy.transform.origin, {0, 0, 0});
  const Transform own = copy.transform;
  size_t number = 0;
  copies.for_each([&](const Value& item) {
    copy.name = fmt::format("{}/{}", group.name, ++number);
    copy.location.line = item.line;
    copy.transform = read_copy(item) * own;
    scene_.objects.push_back(copy);
  });
  scene_.objects[index] = std::move(group);
}

template <class Part>
void PartReader::change(uint32_t index, Table& table) {
  // On a copy, since inline parts may move the scene's own.
  Part part = (scene_.*kSection<Part>.parts)[index];
  part.location = table.value().location();
  constexpr bool can_move = requires { part.animation; };
  if constexpr (can_move) move_to_first_keyframe(table, part.transform, scene_.settings);
  apply(part, table);
  if constexpr (can_move) read_keyframes(table, part, scene_.settings);
  (scene_.*kSection<Part>.parts)[index] = std::move(part);
}

template <class Part>
void PartReader::define(uint32_t index, const Value& value) {
  const std::vector<Part>& parts = scene_.*kSection<Part>.parts;
  Table table(value);
  refuse_untyped(parts[index], table);
  change<Part>(index, table);
  const Value* copies = nullptr;
  if constexpr (std::is_same_v<Part, Object>)
    copies = table.take("copies", parts[index].shape != Shape::kGroup);
  table.refuse_the_rest(describe(parts[index]));
  if (copies != nullptr) make_copies(index, *copies);
}

uint32_t PartReader::material(const Value& value, const std::string& owner) {
  return refer<Material>(value, owner);
}

template void PartReader::define<Camera>(uint32_t, const Value&);
template void PartReader::define<Light>(uint32_t, const Value&);
template void PartReader::define<Texture>(uint32_t, const Value&);
template void PartReader::define<Material>(uint32_t, const Value&);
template void PartReader::define<Object>(uint32_t, const Value&);
template void PartReader::change<Camera>(uint32_t, Table&);
template void PartReader::change<Light>(uint32_t, Table&);
template void PartReader::change<Texture>(uint32_t, Table&);
template void PartReader::change<Material>(uint32_t, Table&);
template void PartReader::change<Object>(uint32_t, Table&);

}  // namespace lambent::native
