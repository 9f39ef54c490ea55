#pragma once

// The keys of each kind of part, declared once for the reader and the writer. `for_each_key` calls
// key(name, value, applies); a condition may depend on the keys above it. Keys that are only
// shorthands, and those of transforms and geometry, are in the reader.

#include <array>
#include <optional>
#include <vector>

#include "scene/scene.h"
#include "scene/subdivide.h"

namespace lambent::native {

// The words for an enumeration, in the order of its values.
template <class Enum>
inline constexpr std::nullptr_t kWords{};
template <>
inline constexpr std::array kWords<Projection>{"perspective", "orthographic", "panoramic", "fisheye",
                                               "octahedral"};
template <>
inline constexpr std::array kWords<Fit>{"width", "height", "diagonal", "smaller", "larger"};
template <>
inline constexpr std::array kWords<Shape>{"group", "instance",  "mesh", "sphere",
                                          "disc",  "rectangle", "cube", "plane"};

template <class Enum>
const char* word_for(Enum value) {
  return kWords<Enum>.at(static_cast<size_t>(value));
}

// How messages call a kind of part, and where a scene keeps it. Its tables are [NOUNs.NAME].
template <class Part>
struct Section {
  const char* noun;
  std::vector<Part> Scene::* parts;
};
template <class Part>
inline constexpr Section<Part> kSection{};
template <>
inline constexpr Section<Camera> kSection<Camera>{"camera", &Scene::cameras};
template <>
inline constexpr Section<Light> kSection<Light>{"light", &Scene::lights};
template <>
inline constexpr Section<Texture> kSection<Texture>{"texture", &Scene::textures};
template <>
inline constexpr Section<Material> kSection<Material>{"material", &Scene::materials};
template <>
inline constexpr Section<Object> kSection<Object>{"object", &Scene::objects};

// An index into the parts of one kind, which a file gives by name.
template <class Part>
struct Reference {
  std::optional<uint32_t>& index;
};
struct MixParts {
  std::array<uint32_t, 2>& indices;
};

// Indices into the objects, which a file gives by name or wildcard.
struct ObjectList {
  std::vector<uint32_t>& indices;
};
// Whether `role` is `meant`.
struct RoleFlag {
  Role& role;
  Role meant;
};

template <class Key>
void for_each_key(LightLinks& links, Key&& key) {
  key("shines_on", ObjectList{links.only}, true);
  key("never_shines_on", ObjectList{links.except}, true);
}

template <class Key>
void for_each_key(Traits& traits, Key&& key) {
  key("labels", traits.labels, true);
  key("visibility", traits.visibility, true);
  key("light_group", traits.light_group, true);
  key("is_light", traits.is_light, true);
  key("direct", traits.direct, true);
  key("indirect", traits.indirect, true);
  key("gives_indirect", traits.gives_indirect, true);
  key("receives_indirect", traits.receives_indirect, true);
  for_each_key(traits.links, key);
}

template <class Key>
void for_each_key(Camera& camera, Key&& key) {
  key("type", camera.projection, true);
  const bool perspective = camera.projection == Projection::kPerspective;
  const bool orthographic = camera.projection == Projection::kOrthographic;
  const bool angular = perspective || camera.projection == Projection::kFisheye;
  key("intrinsics", camera.intrinsics, angular);
  key("focal_length", camera.focal_length, angular && !camera.intrinsics);
  key("film_back", camera.film_back, angular && !camera.intrinsics && camera.focal_length);
  key("fov", camera.fov, angular && !camera.intrinsics && !camera.focal_length);
  key("size", camera.size, orthographic);
  key("fit", camera.fit, angular || orthographic);
  key("shift", camera.shift, angular || orthographic);
  key("distortion", camera.distortion, perspective);
  key("aperture_radius", camera.aperture_radius, true);
  key("square_aperture", camera.square_aperture, true);
  key("focus_distance", camera.focus_distance, true);
  key("near_clip", camera.near_clip, true);
  key("far_clip", camera.far_clip, true);
  key("medium", Reference<Material>{camera.medium}, true);
  key("parent", Reference<Object>{camera.parent}, true);
  key("blur", camera.blur, true);
  key("outputs", camera.outputs, true);
  key("settings", camera.settings, true);
}

template <class Key>
void for_each_key(Object& object, Key&& key) {
  key("material", Reference<Material>{object.material}, true);
  key("parent", Reference<Object>{object.parent}, true);
  key("hidden", object.hidden, true);
  key("flip_normals", object.flip_normals, is_shape(object));
  key("cull_back_faces", object.cull_back_faces, is_shape(object));
  key("motion", object.motion, is_shape(object));
  key("blur", object.blur, true);
  Refinement& refinement = object.refinement;
  key("subdivisions", refinement.subdivisions, can_refine(object));
  key("crease_angle", refinement.crease_angle, refinement.subdivisions > 0);
  key("displacement", Reference<Texture>{refinement.displacement}, can_refine(object));
  key("displacement_scale", refinement.displacement_scale, refinement.displacement.has_value());
  key("displacement_midlevel", refinement.displacement_midlevel, refinement.displacement.has_value());
  key("edge_length", refinement.edge_length, refinement.displacement.has_value());
  key("holdout", RoleFlag{object.traits.role, Role::kHoldout}, true);
  key("shadow_catcher", RoleFlag{object.traits.role, Role::kShadowCatcher}, true);
  for_each_key(object.traits, key);
}

}  // namespace lambent::native
