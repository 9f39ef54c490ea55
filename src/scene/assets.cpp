#include "scene/assets.h"

#include <span>

#include "scene/animation.h"
#include "scene/effect.h"
#include "scene/staging.h"
#include "scene/working_space.h"

namespace lambent {
namespace {

size_t count_parts(const Scene& scene) {
  return scene.lights.size() + scene.objects.size() + scene.materials.size() + scene.textures.size() +
         scene.effects.size();
}

// A part without a name gets its number, so that a wildcard or a name can reach it.
template <class Part>
std::span<Part> append(std::vector<Part>& parts, const std::vector<Part>& more, const std::string& prefix) {
  parts.insert(parts.end(), more.begin(), more.end());
  const std::span<Part> added = std::span(parts).last(more.size());
  for (size_t i = 0; i < added.size(); ++i) {
    added[i].name = prefix + (added[i].name.empty() ? std::to_string(i + 1) : added[i].name);
  }
  return added;
}

void shift(std::optional<uint32_t>& index, uint32_t by) {
  if (index) *index += by;
}

void shift(LightLinks& links, uint32_t by) {
  for (uint32_t& object : links.only) object += by;
  for (uint32_t& object : links.except) object += by;
}

void shift_joints(std::shared_ptr<const Animation>& animation, uint32_t by) {
  if (!animation || animation->joints.empty()) return;
  Animation shifted = *animation;
  for (uint32_t& joint : shifted.joints) joint += by;
  animation = std::make_shared<const Animation>(std::move(shifted));
}

}  // namespace

PlacedAsset place_asset(Scene& scene, const Scene& asset, uint32_t group, Warnings& warnings) {
  if (asset.settings.color.space != scene.settings.color.space) {
    Scene converted = asset;
    converted.settings.color.space = scene.settings.color.space;
    convert_from_space(asset.settings.color.space, converted);
    return place_asset(scene, converted, group, warnings);
  }
  const Location where = scene.objects[group].location;
  const std::string prefix = scene.objects[group].name + "/";
  if (count_parts(scene) + count_parts(asset) > kMostPartsFromAssets) {
    throw Error(
        where,
        "this asset takes the scene past the limit of {} parts; place it once and make instances of it",
        kMostPartsFromAssets);
  }
  if (!asset.cameras.empty()) warnings.add(where, "the cameras of a placed asset are left out");
  if (!asset.passes.empty()) warnings.add(where, "the passes of a placed asset are left out");

  const auto first_texture = static_cast<uint32_t>(scene.textures.size());
  const auto first_material = static_cast<uint32_t>(scene.materials.size());
  const auto first_object = static_cast<uint32_t>(scene.objects.size());
  append(scene.textures, asset.textures, prefix);
  for (Material& material : append(scene.materials, asset.materials, prefix)) {
    for_each_input(material, [&](const char* /*key*/, auto& input) { shift(input.texture, first_texture); });
    for (uint32_t& part : material.parts) part += first_material;
    for (auto* other : {&material.back, &material.interior, &material.exterior})
      shift(*other, first_material);
  }
  for (Object& object : append(scene.objects, asset.objects, prefix)) {
    object.parent = object.parent ? *object.parent + first_object : group;
    shift(object.prototype, first_object);
    shift_joints(object.animation, first_object);
    shift(object.material, first_material);
    shift(object.refinement.displacement, first_texture);
    shift(object.traits.links, first_object);
  }
  place_effects(scene, asset, group, first_object, first_material);
  const size_t first_light = scene.lights.size();
  std::vector<Light> lights = asset.lights;
  std::erase_if(lights, [](const Light& light) { return light.name == kStudioName && light.pixels; });
  for (Light& light : append(scene.lights, lights, prefix)) {
    shift(light.traits.links, first_object);
    shift(light.parent, first_object);
    shift(light.texture, first_texture);
    const bool surrounds = light.kind == LightKind::kEnvironment || light.kind == LightKind::kSky ||
                           light.kind == LightKind::kBackground;
    if (light.hidden || !surrounds) continue;
    light.hidden = true;
    warnings.add(where, "the environment or sky of a placed asset is hidden");
  }
  return {group, first_light, scene.lights.size()};
}

void carry_lights(Scene& scene, const PlacedAsset& placed) {
  if (placed.first_light == placed.end_light) return;
  Transform transform = kIdentity;
  bool hidden = false;
  bool moves = false;
  Traits traits;
  std::optional<uint32_t> above = placed.group;
  // The count ends a cycle of parents, which `validate` will report.
  for (size_t steps = 0; above && steps < scene.objects.size(); ++steps) {
    const Object& object = scene.objects[*above];
    transform = object.transform * transform;
    hidden = hidden || object.hidden;
    moves = moves || object.animation;
    if (!is_shape(object)) inherit(traits, object.traits);
    above = object.parent;
  }
  for (size_t i = placed.first_light; i < placed.end_light; ++i) {
    Light& light = scene.lights[i];
    if (!light.parent && (moves || light.animation)) light.parent = placed.group;
    if (!light.parent) light.transform = transform * light.transform;
    light.hidden = light.hidden || hidden;
    inherit(light.traits, traits);
  }
}

}  // namespace lambent
