#include "compile/description.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>
#include <utility>

#include "image/udim.h"
#include "scene/animation.h"
#include "scene/blur.h"
#include "scene/environment.h"
#include "scene/keys/effects.h"
#include "scene/keys/lights.h"
#include "scene/keys/materials.h"

namespace lambent::compiler {
namespace {

namespace fs = std::filesystem;
using native::for_each_key;

// The fields that the native format reads by other means than for_each_key, in the same form.

template <class Key>
void for_each_field(Object& object, Key&& key) {
  key("name", object.name, true);  // Expressions and Cryptomatte know it.
  key("shape", object.shape, true);
  key("mesh", object.mesh, object.shape == Shape::kMesh);
  key("transform", object.transform, true);
  key("instance", object.prototype, true);
  key("flat", object.flat, true);
  for_each_key(object, key);
}

template <class Key>
void for_each_field(Material& material, Key&& key) {
  key("name", material.name, true);
  for_each_key(material, key);
}

template <class Key>
void for_each_field(Texture& texture, Key&& key) {
  if (texture.pixels || texture.embedded) texture.file.clear();
  key("name", texture.name, true);
  key("pixels", texture.pixels, true);
  key("embedded", texture.embedded, !texture.pixels);
  for_each_key(texture, key);
}

template <class Key>
void for_each_field(Light& light, Key&& key) {
  if (light.pixels) light.file.clear();
  key("name", light.name, true);
  key("transform", light.transform, true);
  key("pixels", light.pixels, true);
  for_each_key(light, key);
}

template <class Key>
void for_each_field(Camera& camera, Key&& key) {
  camera.outputs.clear();
  camera.settings.clear();  // They are the scene's by now.
  key("transform", camera.transform, true);
  for_each_key(camera, key);
}

template <class Key>
void for_each_field(Field& field, Key&& key) {
  key("voxels", field.voxels, true);
  key("transform", field.transform, true);
  key("edge", field.edge, true);
  key("filter", field.filter, true);
  key("kelvin", field.kelvin, true);
}

template <class Key>
void for_each_field(Visibility& visibility, Key&& key) {
  for (const RayKind& ray : kRayKinds) key(ray.name, visibility.*ray.sees, true);
}

template <class Key>
void for_each_field(Pass& pass, Key&& key) {
  key("name", pass.name, true);
  key("expression", pass.expression, true);
  key("dialect", pass.dialect, true);
}

template <class Key>
void for_each_field(EffectSetup& setup, Key&& key) {
  key("type", setup.kind, true);
  for_each_key(setup, key);
}

struct AnyKey {
  void operator()(std::string_view /*name*/, const auto& /*value*/, bool /*applies*/) const {}
};
template <class T>
concept HasFields = requires(T& part) { for_each_field(part, AnyKey{}); };
template <class T>
concept HasKeys = requires(T& part) { for_each_key(part, AnyKey{}); };

class Speller {
 public:
  explicit Speller(FileDigests& files) : files_(files) {}

  template <class... Values>
  std::string spell(const Values&... values) {
    std::string outer = std::exchange(bytes_, {});
    put_all(values...);
    return std::exchange(bytes_, std::move(outer));
  }

 private:
  using Spelled = std::vector<std::pair<std::string, std::string>>;

  template <class... Values>
  void put_all(const Values&... values) {
    (put(values), ...);
  }

  void put_bytes(const auto& value) { bytes_.append(reinterpret_cast<const char*>(&value), sizeof value); }

  void put(std::integral auto number) { put_bytes(static_cast<uint64_t>(number)); }
  // As the kernel will have it: the last bits of a double depend on the library that made its sines.
  void put(std::floating_point auto number) { put_bytes(static_cast<float>(number) + 0.f); }

  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }

  template <class Enum>
    requires std::is_enum_v<Enum>
  void put(Enum value) {
    put(std::string(native::word_for(value)));
  }

  template <std::ranges::sized_range List>
  void put(const List& list) {
    put(std::size(list));
    for (const auto& item : list) put(item);
  }

  template <class First, class Second>
  void put(const std::pair<First, Second>& pair) {
    put_all(pair.first, pair.second);
  }

  template <class T>
  void put(const std::optional<T>& value) {
    if (value) put(*value);
    put(value.has_value());
  }

  template <class T>
  void put(const std::shared_ptr<const T>& shared) {
    if (!shared) return put(false);
    if (!shared_.contains(shared.get())) shared_[shared.get()] = digest_of(spell(*shared));
    put(shared_[shared.get()]);
  }

  // A file that is not there stands for others, which are listed apart, or belongs to a hidden part.
  void put(const fs::path& file) {
    if (names_tiles(file)) {
      for (const auto& [number, tile] : find_tiles(file)) put_all(number, tile);
      return;
    }
    std::error_code missing;
    if (!fs::is_regular_file(file, missing)) return put(file.filename().string());
    if (!files_.contains(file)) files_[file] = digest_of_file(file);
    put(files_[file]);
  }

  // The fields that apply and have not their defaults, in the order of their names.
  template <class Part>
    requires HasFields<Part> || HasKeys<Part>
  void put(const Part& part) {
    static const Spelled defaults = fields_of(Part{}, nullptr);
    Spelled fields = fields_of(part, &defaults);
    std::ranges::sort(fields);
    put(fields);
  }

  template <class Part>
  Spelled fields_of(Part part, const Spelled* defaults) {
    Spelled fields;
    size_t index = 0;
    const auto key = [&](std::string_view name, const auto& value, bool applies) {
      const size_t place = index++;
      if (defaults != nullptr && !applies) return;
      Spelled::value_type field{name, spell(value)};
      if (defaults == nullptr || place >= defaults->size() || (*defaults)[place] != field)
        fields.push_back(std::move(field));
    };
    if constexpr (HasFields<Part>) {
      for_each_field(part, key);
    } else {
      for_each_key(part, key);
    }
    return fields;
  }

  // A long list of numbers with no padding between them.
  template <class Row>
  void put_bulk(const std::vector<Row>& rows) {
    put(digest_of(std::as_bytes(std::span(rows))));
  }

  // clang-format off
  template <class T> void put(const Vec2<T>& v) { put_all(v.x, v.y); }
  template <class T> void put(const Vec3<T>& v) { put_all(v.x, v.y, v.z); }
  template <class T> void put(const Input<T>& input) { put_all(input.value, input.texture); }
  template <class T> void put(const native::Reference<T>& reference) { put(reference.index); }
  // clang-format on
  void put(const Transform& m) { put_all(m.x, m.y, m.z, m.origin); }
  void put(const native::MixParts& parts) { put(parts.indices); }
  void put(const native::ObjectList& list) { put(list.indices); }
  void put(const native::RoleFlag& flag) { put(flag.role == flag.meant); }
  void put(const ComplexIor& ior) { put_all(ior.eta, ior.k); }
  void put(const Intrinsics& k) { put_all(k.fx, k.fy, k.cx, k.cy, k.resolution); }
  void put(const StandIns& lights) { put_all(lights.count, lights.file, lights.list); }
  void put(const ibl::ExtractedLight& light) {
    put_all(light.direction, light.irradiance, light.angular_diameter);
  }

  void put(const Effect& effect) { put_all(effect.name, effect.hidden, effect.setup); }
  void put(const Keyframe& key) {
    put_all(key.time, int(key.interpolation), key.value, key.slope_in, key.slope_out);
  }
  void put(const Track& track) { put_all(int(track.property), track.keys); }
  void put(const Animation& animation) { put(animation.tracks); }

  void put(const Mesh::Crease& crease) { put_all(crease.from, crease.to, crease.sharpness); }
  void put(const Mesh::Attribute& attribute) {
    put(attribute.name);
    put_bulk(attribute.values);
  }
  void put(const Mesh& mesh) {
    put_bulk(mesh.positions);
    put_bulk(mesh.normals);
    put_bulk(mesh.uvs);
    put_bulk(mesh.triangles);
    put_bulk(mesh.face_sizes);
    put_all(mesh.attributes, mesh.creases);
  }

  void put(const Blur& blur) { put_all(blur.steps, blur.meshes); }

  void put(const TextureImage& image) {
    std::visit(
        [&](const auto& any) {
          put_all(any.width, any.height);
          put_bulk(any.pixels);
          if constexpr (requires { any.srgb; }) put(any.srgb);
        },
        image);
  }

  void put(const VoxelGrid& grid) {
    put_all(grid.size(), grid.channels(), grid.placement);
    put_bulk(grid.bricks());
    put_bulk(grid.values());
  }

  FileDigests& files_;
  std::unordered_map<const void*, Digest> shared_;
  std::string bytes_;
};

}  // namespace

std::string describe_geometry(const Scene& scene, FileDigests& known) {
  Speller speller(known);
  std::string bytes = speller.spell(scene.objects);
  if (scene.effects.empty()) return bytes;
  // Effects depend on the time, and on how the objects have moved until then.
  bytes += speller.spell(scene.effects, scene.settings.animation.frame / scene.settings.animation.fps);
  if (!scene.moving_objects) return bytes;
  for (const Object& object : *scene.moving_objects) bytes += speller.spell(object.animation);
  return bytes;
}

std::string describe_materials(const Scene& scene, FileDigests& known) {
  return Speller(known).spell(scene.materials, scene.textures);
}

std::string describe_lights(const Scene& scene, FileDigests& known) {
  // As a set: how often and in which order they are listed may change.
  Speller speller(known);
  std::set<std::string> files;
  for (const fs::path& file : files_of_lights(scene)) files.insert(speller.spell(file));
  return speller.spell(scene.lights, files, fs::path(scene.settings.environment.backplate));
}

std::string describe_camera(const Camera& camera, FileDigests& known) { return Speller(known).spell(camera); }

std::string describe_passes(const Scene& scene, FileDigests& known) {
  return Speller(known).spell(scene.passes);
}

}  // namespace lambent::compiler
