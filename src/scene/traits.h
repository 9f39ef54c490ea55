#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace lambent {

// Which rays meet an object: those from the camera, those that a diffuse lobe, another reflection or
// another transmission has scattered, and those that look for shadows.
struct Visibility {
  bool camera = true, diffuse = true, specular = true, transmission = true, shadow = true;

  friend auto operator<=>(const Visibility&, const Visibility&) = default;
};

struct RayKind {
  const char* name;
  bool Visibility::* sees;
};
inline constexpr std::array kRayKinds{
    RayKind{"camera", &Visibility::camera}, RayKind{"diffuse", &Visibility::diffuse},
    RayKind{"specular", &Visibility::specular}, RayKind{"transmission", &Visibility::transmission},
    RayKind{"shadow", &Visibility::shadow}};

// The objects that a light shines on directly, each with all that is below it. Indices into Scene::objects.
struct LightLinks {
  std::vector<uint32_t> only;  // Empty: all.
  std::vector<uint32_t> except;

  friend auto operator<=>(const LightLinks&, const LightLinks&) = default;
};

// What an object is to compositing.
enum class Role {
  kOrdinary,
  kHoldout,        // The camera sees a hole; to other rays it is ordinary.
  kShadowCatcher,  // The same, and the shadows and light that ordinary objects put on it are layers.
};

// How an object or a light takes part in passes and compositing. On a group or an instance it reaches
// all that is below: labels add up, visibilities multiply, and the other parts, if set, replace.
struct Traits {
  std::vector<std::string> labels;  // For light path expressions; a part's name is a label too.
  Role role = Role::kOrdinary;
  Visibility visibility;
  // Whether what an object scatters goes on to light diffuse surfaces, and whether its own diffuse lobes take
  // more than direct light.
  bool gives_indirect = true, receives_indirect = true;

  // Of what emits light.
  std::string light_group;  // Empty: one named after the light, or after the emissive material.
  LightLinks links;
  bool is_light = true;  // If not, expressions call it an emissive object (O) or a background (B).
  bool direct = true, indirect = true;  // Which of its light counts; see scene/indirect.h.

  friend auto operator<=>(const Traits&, const Traits&) = default;
};

// Applies the traits of a group or an instance to those of something below it.
void inherit(Traits& traits, const Traits& above);

}  // namespace lambent
