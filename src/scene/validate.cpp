#include "scene/validate.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "base/utf8.h"
#include "ibl/probe.h"
#include "image/udim.h"
#include "scene/blur.h"
#include "scene/check.h"
#include "scene/effect.h"
#include "scene/environment.h"
#include "scene/keyed_values.h"
#include "scene/placements.h"
#include "scene/scene.h"
#include "scene/settings_table.h"

namespace lambent {
namespace {

void check_camera(const Check& check, const Camera& camera) {
  check.invertible(camera.transform);
  check_blur(check, camera.blur.get(), nullptr);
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

// `check_part` is also run on the part with each keyframe's value.
template <class Part, class CheckPart>
void check_movement(const Check& check, const Part& part, const Scene& scene, const CheckPart& check_part) {
  check.index("parent", part.parent, scene.objects.size());
  if (!part.animation) return;
  check_animation(check, *part.animation, scene.objects.size());
  for (const Track& track : part.animation->tracks) {
    if (!can_key(part, track.property))
      check.fail("it has keyframes of {}, which do not apply to it; take them out", name_of(track.property));
    if constexpr (!std::is_same_v<Part, Object>) {
      if (track.property <= Property::kScale) continue;
      Part keyed = part;
      for (const Keyframe& key : track.keys) {
        set_value(keyed, track.property, key.value);
        check_part(check, keyed);
      }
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
  check_creases(check, mesh);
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

void check_objects(const Scene& scene, Memo& memo) {
  const Mesh* latest = nullptr;
  const auto check_once = [&](const Check& check, const auto& owner, const Mesh& mesh) {
    if (std::exchange(latest, &mesh) == &mesh) return;
    memo.get({"valid", owner}, [&] {
      check_mesh(check, mesh);
      return true;
    });
  };
  for (size_t i = 0; i < scene.objects.size(); ++i) {
    const Object& object = scene.objects[i];
    const Check check("object", scene.objects, i);
    check.transform(object.transform);
    for (int axis = 0; axis < 3; ++axis) check.finite("motion", object.motion[axis]);
    check.traits(object.traits, scene.objects.size());
    check.index("material", object.material, scene.materials.size());
    if (object.animation) check_movement(check, object, scene, nullptr);
    if (object.animation && object.animation->rig) {
      if (object.shape != Shape::kMesh) check.fail("it has a rig, which only a mesh can have");
      check_once(check, object.animation->rig, object.animation->rig->rest);
    }
    check_blur(check, object.blur.get(), object.mesh.get());
    check_refinement(check, object, scene);
    if (object.shape != Shape::kMesh) continue;
    if (!object.mesh) check.fail("it has no mesh; give it a file, or vertices and faces");
    check_once(check, object.mesh, *object.mesh);
    if (!object.blur) continue;
    for (const auto& step : object.blur->meshes) check_once(check, step, *step);
  }
  count_placements(scene);
}

// An image that nothing reads may be missing, so that an overlay can do without it.
void check_image_files(const Scene& scene, const std::vector<Light>& lights) {
  std::vector<std::string> missing;
  std::unordered_set<std::string> seen;
  const auto look_for = [&](const auto& part) {
    if (part.pixels || part.file.empty() || !seen.insert(part.file.string()).second) return;
    std::error_code failure;
    if (std::filesystem::is_regular_file(part.file, failure)) return;
    missing.push_back(part.location.prefix(
        fmt::format("cannot find the image '{}'{}", part.file.string(),
                    is_utf8(part.file.string()) ? "" : "; save the file that names it as UTF-8")));
  };
  const auto look_for_texture = [&](std::optional<uint32_t> index) {
    if (!index) return;
    const Texture& texture = scene.textures[*index];
    if (texture.kind == TextureKind::kImage && !texture.embedded && find_tiles(texture.file).empty())
      look_for(texture);
  };
  for (const Material& material : scene.materials)
    for_each_input(material,
                   [&](const char* /*key*/, const auto& input) { look_for_texture(input.texture); });
  for (const Object& object : scene.objects) {
    if (!object.hidden) look_for_texture(object.refinement.displacement);
  }
  for (const Light& light : lights) {
    if (light.hidden) continue;
    // Six faces may go by a name that none of them has.
    const bool has_faces = light.kind == LightKind::kEnvironment && !light.pixels && !light.file.empty() &&
                           ibl::source_files(light.file, light.mapping).size() > 1;
    if (light.kind == LightKind::kBackground || (light.kind == LightKind::kEnvironment && !has_faces))
      look_for(light);
    if (light.kind == LightKind::kBackground && light.texture) look_for(scene.textures[*light.texture]);
  }
  if (missing.empty()) return;
  throw Error("{}\nPaths are relative to the file that names them; correct them, or put the images there",
              fmt::join(missing, "\n"));
}

}  // namespace

void validate(const Scene& scene) {
  Memo memo;
  validate(scene, memo);
}

void validate(const Scene& scene, Memo& memo) {
  for (const Camera& camera : scene.cameras) settings_for(scene, camera);
  validate(scene.cameras.empty() ? scene.settings : settings_for(scene, active_camera(scene)));
  const auto check_each = [](const char* noun, const auto& parts, const auto& check_one) {
    for (size_t i = 0; i < parts.size(); ++i) check_one(Check(noun, parts, i), parts[i]);
  };
  check_each("camera", scene.cameras, [&](const Check& check, const Camera& camera) {
    check_camera(check, camera);
    check_movement(check, camera, scene, check_camera);
    check.index("medium", camera.medium, scene.materials.size());
  });
  check_each("light", scene.lights, [&](const Check& check, const Light& light) {
    check_light(check, light);
    check_movement(check, light, scene, check_light);
  });
  Warnings left_to_compile;
  const std::vector<Light> lights = resolve_lights(scene, left_to_compile);
  check_each("light", lights, [&](const Check& check, const Light& light) {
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
  check_objects(scene, memo);
  check_effects(scene);
  check_image_files(scene, lights);
}

}  // namespace lambent
