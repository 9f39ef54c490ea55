#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "scene/graph.h"
#include "scene/names.h"
#include "scene/placements.h"
#include "scene/scene.h"
#include "scene/settings_table.h"

namespace lambent {
namespace {

constexpr uint32_t kDeepestMaterial = 64;

// The checks on one part. Their messages call values by their keys in the native format.
class Check {
 public:
  template <class Part>
  Check(const char* noun, const std::vector<Part>& parts, size_t index)
      : noun_(noun), name_(parts[index].name), location_(parts[index].location), index_(index) {}

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) const {
    throw Error(location_, "{}: {}", part_title(noun_, name_, index_),
                fmt::format(cause, std::forward<Args>(args)...));
  }

  template <class T>
  void finite(const char* key, T value) const {
    if (!(std::abs(value) <= kHuge)) fail("{} is {}; it must be a number of at most {}", key, value, kHuge);
  }
  template <class T>
  void at_least(const char* key, T value, double low) const {
    finite(key, value);
    if (value < low) fail("{} is {}; it must be at least {}", key, value, low);
  }
  void at_least(const char* key, const Color& color, double low) const {
    for (int channel = 0; channel < 3; ++channel) at_least(key, color[channel], low);
  }
  template <class T>
  void above(const char* key, T value, double low) const {
    finite(key, value);
    if (value <= low) fail("{} is {}; it must be more than {}", key, value, low);
  }
  template <class T>
  void within(const char* key, T value, double low, double high) const {
    if (!(value >= low && value <= high)) fail("{} is {}; it must be from {} to {}", key, value, low, high);
  }
  void index(const char* key, std::optional<uint32_t> value, size_t count) const {
    if (value && *value >= count) fail("{} refers to number {} of only {}", key, size_t{*value} + 1, count);
  }
  void labels(const char* key, const std::vector<std::string>& list) const {
    if (std::ranges::count(list, "") > 0) fail("{} has an empty label; take it out", key);
  }
  void traits(const Traits& value, size_t object_count) const {
    labels("labels", value.labels);
    for (const uint32_t object : value.links.only) index("shines_on", object, object_count);
    for (const uint32_t object : value.links.except) index("never_shines_on", object, object_count);
  }
  // In single precision, as it will be rendered.
  void transform(const Transform& value) const {
    if (!is_finite(as<float>(value))) fail("its transform is not finite; check its position, aim and scale");
  }
  void invertible(const Transform& value) const {
    transform(value);
    if (!is_finite(as<float>(inverse(value)))) fail("its transform is singular; no scale or size may be 0");
  }
  void image_source(const std::filesystem::path& file, const TextureImage* pixels) const {
    const auto is_whole = [](const auto& image) {
      return !image.pixels.empty() && image.pixels.size() == size_t{image.width} * image.height;
    };
    if (pixels == nullptr && file.empty()) fail("it has no image; give it a file");
    if (pixels != nullptr && !std::visit(is_whole, *pixels)) fail("its pixels do not fill its image");
  }

 private:
  const char* noun_;
  const std::string& name_;
  const Location& location_;
  size_t index_;
};

void check_camera(const Check& check, const Camera& camera) {
  check.invertible(camera.transform);
  if (camera.projection == Projection::kOrthographic) {
    check.above("size", camera.size, 0);
  } else if (camera.intrinsics) {
    check.above("fx", camera.intrinsics->fx, 0);
    check.above("fy", camera.intrinsics->fy, 0);
    check.finite("cx", camera.intrinsics->cx);
    check.finite("cy", camera.intrinsics->cy);
  } else if (camera.focal_length) {
    check.above("focal_length", *camera.focal_length, 0);
    check.above("film_back", camera.film_back, 0);
  } else {
    check.above("fov", camera.fov, 0);
    check.within("fov", camera.fov, 0, 360);
    if (camera.projection == Projection::kPerspective && camera.fov >= 180) {
      check.fail("fov is {}; it must be less than 180, unless the camera is a fisheye", camera.fov);
    }
  }
  for (const double shift : {camera.shift.x, camera.shift.y}) check.finite("shift", shift);
  for (const double term : camera.distortion) check.finite("distortion", term);
  check.at_least("aperture_radius", camera.aperture_radius, 0);
  if (camera.aperture_radius > 0) check.above("focus_distance", camera.focus_distance, 0);
  check.at_least("near_clip", camera.near_clip, 0);
  check.above("far_clip", camera.far_clip, camera.near_clip);
}

void check_light(const Check& check, const Light& light) {
  check.invertible(light.transform);
  check.at_least("color", light.color, 0);
  check.at_least("intensity", light.intensity, 0);
  check.finite("color times intensity", max_component(light.color) * light.intensity);
  if (light.kind == LightKind::kSpot) {
    check.above("outer_angle", light.outer_angle, 0);
    check.within("outer_angle", light.outer_angle, 0, 180);
    check.at_least("falloff_exponent", light.falloff_exponent, 0);
    check.within("inner_angle", light.inner_angle, 0, light.outer_angle);
  } else if (light.kind == LightKind::kDirectional) {
    check.within("angular_diameter", light.angular_diameter, 0, 180);
  } else if (light.kind == LightKind::kEnvironment && light.pixels) {
    check.image_source(light.file, light.pixels.get());
  } else if (light.kind == LightKind::kSky) {
    check.within("sun_elevation", light.sky.sun_elevation, -90, 90);
    check.finite("sun_azimuth", light.sky.sun_azimuth);
    check.within("turbidity", light.sky.turbidity, 1, 32);
    for (int c = 0; c < 3; ++c) check.within("ground_albedo", light.sky.ground_albedo[c], 0, 1);
  }
}

void check_texture(const Check& check, const Texture& texture) {
  for (const float entry : texture.uv_matrix) check.finite("matrix", entry);
  for (const Color& color : texture.checker_colors) check.at_least("colors", color, 0);
  check.at_least("gain", texture.gain, 0);
  check.at_least("bias", texture.bias, 0);
  check.finite("solid_scale", texture.solid_scale);
  check.finite("solid_offset", texture.solid_offset);
  check.within("octaves", texture.octaves, 1, 16);
  for (const uint32_t entry : texture.permutation) check.within("permutation", entry, 0, 15);
  if (texture.kind == TextureKind::kImage) check.image_source(texture.file, texture.pixels.get());
}

void check_classic(const Check& check, const Classic& classic) {
  check.at_least("ambient", classic.ambient, 0);
  check.at_least("exponent", classic.exponent, 0);
  check.at_least("mirror", classic.mirror, 0);
  check.at_least("blur", classic.blur, 0);
  check.above("facet_ior", classic.facet_ior, 0);
  check.at_least("extinction", classic.extinction, 0);
}

void check_material(const Check& check, const Material& material, const Scene& scene) {
  for_each_input(material, [&](const char* key, const auto& input) {
    check.index(key, input.texture, scene.textures.size());
    // A negative height makes dents, and a negative strength turns a normal map's slopes around.
    const bool is_signed = key == std::string_view("bump") || key == std::string_view("normal_map");
    check.at_least(key, input.value, is_signed ? -kHuge : 0);
  });
  const auto share = [&](const char* key, const FloatInput& input) {
    if (!input.texture) check.within(key, input.value, 0, 1);
  };
  share("opacity", material.opacity);
  share("amount", material.amount);
  if (material.roughness_scale == RoughnessScale::kPerceptual) {
    share("roughness", material.roughness);
    if (material.roughness_v) share("roughness_v", *material.roughness_v);
  }
  check.labels("labels", material.labels);
  check.labels("diffuse_labels", material.diffuse_labels);
  check.labels("specular_labels", material.specular_labels);
  check.labels("transmission_labels", material.transmission_labels);
  check_classic(check, material.classic);
  check.above("ior", material.ior, 0);
  check.at_least("absorption", material.absorption, 0);
  if (material.complex_ior) {
    check.at_least("eta", material.complex_ior->eta, 0);
    check.at_least("k", material.complex_ior->k, 0);
  }
}

void check_material_graph(const std::vector<Material>& materials) {
  Graph graph(materials.size());
  for (size_t i = 0; i < materials.size(); ++i) {
    const Material& material = materials[i];
    if (material.kind == MaterialKind::kMix) graph[i].assign(material.parts.begin(), material.parts.end());
    if (material.back) graph[i].push_back(*material.back);
    for (const uint32_t part : graph[i]) {
      Check("material", materials, i).index("parts or back", part, materials.size());
    }
  }
  const GraphOrder order = leaves_first(graph);
  if (order.on_cycle) {
    Check("material", materials, *order.on_cycle).fail("it contains itself; check its parts and its back");
  }
  std::vector<uint32_t> depths(materials.size());
  for (const uint32_t node : order.nodes) {
    for (const uint32_t part : graph[node]) depths[node] = std::max(depths[node], depths[part] + 1);
    if (depths[node] > kDeepestMaterial) {
      Check("material", materials, node).fail("its mixes nest deeper than the limit of {}", kDeepestMaterial);
    }
  }
}

void check_attributes(const Check& check, const Mesh& mesh) {
  if (mesh.attributes.size() > kMostAttributes) {
    check.fail("its mesh has {} attributes, past the limit of {}", mesh.attributes.size(), kMostAttributes);
  }
  for (const auto& [name, values] : mesh.attributes) {
    // What a PLY file can hold.
    if (name.empty() || name != lower_case(name) ||
        std::ranges::any_of(name, [](unsigned char c) { return c <= ' '; })) {
      check.fail("its mesh has the attribute '{}'; give it a name without capitals or spaces", name);
    }
    if (std::ranges::count(mesh.attributes, name, &Mesh::Attribute::name) > 1) {
      check.fail("its mesh has two attributes called '{}'; rename one", name);
    }
    if (values.size() != mesh.positions.size()) {
      check.fail("its mesh has {} values of '{}' for {} vertices", values.size(), name,
                 mesh.positions.size());
    }
    if (!std::ranges::all_of(values, [](const Vec3f& value) { return is_finite(value); })) {
      check.fail("the attribute '{}' of its mesh has a value that is not finite", name);
    }
  }
}

// Normals may be anything: the face's own stands in for one that has no direction.
void check_mesh(const Check& check, const Mesh& mesh) {
  check_attributes(check, mesh);
  const size_t count = mesh.positions.size();
  for (const auto& [key, size] : {std::pair("normals", mesh.normals.size()), {"uvs", mesh.uvs.size()}}) {
    if (size != 0 && size != count) check.fail("its mesh has {} {} for {} vertices", size, key, count);
  }
  for (size_t i = 0; i < count; ++i) {
    const Vec2f uv = mesh.uvs.empty() ? Vec2f{0, 0} : mesh.uvs[i];
    if (!is_finite(mesh.positions[i]) || !std::isfinite(uv.x) || !std::isfinite(uv.y)) {
      check.fail("vertex {} of its mesh has a position or uv that is not finite", i);
    }
  }
  for (const auto& triangle : mesh.triangles) {
    const uint32_t last = std::ranges::max(triangle);
    if (last >= count)
      check.fail("its mesh has {} vertices, counted from 0, but uses vertex {}", count, last);
  }
}

void check_objects(const Scene& scene) {
  std::unordered_set<const Mesh*> checked;
  for (size_t i = 0; i < scene.objects.size(); ++i) {
    const Object& object = scene.objects[i];
    const Check check("object", scene.objects, i);
    check.transform(object.transform);
    for (int axis = 0; axis < 3; ++axis) check.finite("motion", object.motion[axis]);
    check.traits(object.traits, scene.objects.size());
    check.index("material", object.material, scene.materials.size());
    if (object.shape != Shape::kMesh) continue;
    if (!object.mesh) check.fail("it has no mesh; give it a file, or vertices and faces");
    if (checked.insert(object.mesh.get()).second) check_mesh(check, *object.mesh);
  }
  count_placements(scene);
}

// An image that nothing reads may be missing, so that an overlay can do without it.
void check_image_files(const Scene& scene) {
  std::vector<std::string> missing;
  std::unordered_set<std::string> seen;
  const auto look_for = [&](const auto& part) {
    if (part.pixels || part.file.empty() || !seen.insert(part.file.string()).second) return;
    std::error_code failure;
    if (std::filesystem::is_regular_file(part.file, failure)) return;
    missing.push_back(part.location.prefix(fmt::format("cannot find the image '{}'", part.file.string())));
  };
  for (const Material& material : scene.materials) {
    for_each_input(material, [&](const char* /*key*/, const auto& input) {
      if (input.texture && scene.textures[*input.texture].kind == TextureKind::kImage) {
        look_for(scene.textures[*input.texture]);
      }
    });
  }
  for (const Light& light : scene.lights) {
    if (light.hidden) continue;
    if (light.kind == LightKind::kEnvironment) look_for(light);
    if (light.kind == LightKind::kBackground && light.texture) look_for(scene.textures[*light.texture]);
  }
  if (missing.empty()) return;
  throw Error("{}\nPaths are relative to the file that names them; correct them, or put the images there",
              fmt::join(missing, "\n"));
}

}  // namespace

void validate(const Scene& scene) {
  for (const Camera& camera : scene.cameras) settings_for(scene, camera);
  validate(scene.cameras.empty() ? scene.settings : settings_for(scene, active_camera(scene)));
  const auto check_each = [](const char* noun, const auto& parts, const auto& check_one) {
    for (size_t i = 0; i < parts.size(); ++i) check_one(Check(noun, parts, i), parts[i]);
  };
  check_each("camera", scene.cameras, check_camera);
  check_each("light", scene.lights, [&](const Check& check, const Light& light) {
    check_light(check, light);
    check.index("texture", light.texture, scene.textures.size());
    check.traits(light.traits, scene.objects.size());
  });
  check_each("pass", scene.passes, [](const Check& check, const Pass& pass) {
    if (pass.name.empty()) check.fail("it has no name; give it one");
  });
  check_each("texture", scene.textures, check_texture);
  check_each("material", scene.materials,
             [&](const Check& check, const Material& material) { check_material(check, material, scene); });
  check_material_graph(scene.materials);
  check_objects(scene);
  check_image_files(scene);
}

}  // namespace lambent
