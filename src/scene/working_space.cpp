#include "scene/working_space.h"

#include <algorithm>
#include <map>
#include <set>

#include "image/color.h"
#include "image/floats.h"
#include "scene/animation.h"
#include "scene/effect.h"

namespace lambent {
namespace {

class Converter {
 public:
  explicit Converter(ColorTransform transform) : transform_(std::move(transform)) {}

  // A colour from 0 to 1 stays so, as a reflectance must.
  void convert(Color& color) const {
    if (color.x == color.y && color.y == color.z) return;
    Vec4f pixel{color.x, color.y, color.z, 1};
    transform_({&pixel, 1});
    color = min(max(pixel.xyz(), {0, 0, 0}), all_three(max_component(color) <= 1 ? 1 : kHuge));
  }

  // Adds the textures that it reads as colours to `textures`.
  void convert(Material& material, std::set<uint32_t>& textures) const {
    for_each_input(material, [&]<class T>([[maybe_unused]] std::string_view key, Input<T>& input) {
      if constexpr (std::is_same_v<T, Color>) {
        if (key == "sigma_a") return;
        convert(input.value);
        if (input.texture) textures.insert(*input.texture);
      }
    });
    // Coefficients are not colours, and a matrix would darken their clear channels.
    for (Color* color : {&material.classic.ambient, &material.classic.mirror, &material.medium.glow})
      convert(*color);
  }

  void convert(Texture& texture) {
    for (Color& color : texture.checker_colors) convert(color);
    convert(texture.bias);
    convert(texture.pixels);
  }

  void convert(Light& light) {
    convert(light.color);
    for (ibl::ExtractedLight& one : light.lights.list) convert(one.irradiance);
    convert(light.pixels);
    if (!light.animation || light.animation->find(Property::kColor) == nullptr) return;
    change(light.animation, [&](Animation& animation) {
      for (Keyframe& key : std::ranges::find(animation.tracks, Property::kColor, &Track::property)->keys) {
        for (Numbers* numbers : {&key.value, &key.slope_in, &key.slope_out})
          convert(*numbers, numbers == &key.value);
      }
    });
  }

  void convert(Object& object) {
    if (object.mesh && has_colors(*object.mesh)) change(object.mesh, [&](Mesh& mesh) { convert(mesh); });
    if (!object.animation || !object.animation->rig || !has_colors(object.animation->rig->rest)) return;
    change(object.animation,
           [&](Animation& animation) { change(animation.rig, [&](Rig& rig) { convert(rig.rest); }); });
  }

  void convert(Effect& effect) {
    change(effect.setup, [&](EffectSetup& setup) {
      for (Emitter& emitter : setup.emitters) {
        for (Color& color : emitter.color) convert(color);
        for (Color& color : emitter.glow_color) convert(color);
      }
    });
  }

 private:
  static bool has_colors(const Mesh& mesh) {
    return std::ranges::count(mesh.attributes, kColorAttribute, &Mesh::Attribute::name) > 0;
  }

  // What was shared stays shared.
  template <class T, class Change>
  void change(std::shared_ptr<const T>& shared, const Change& apply) {
    std::shared_ptr<const void>& changed = changed_[shared];
    if (!changed) {
      T copy = *shared;
      apply(copy);
      changed = std::make_shared<const T>(std::move(copy));
    }
    shared = std::static_pointer_cast<const T>(changed);
  }

  void convert(std::shared_ptr<const TextureImage>& pixels) {
    if (!pixels) return;
    change(pixels, [&](TextureImage& image) {
      image = as_floats(image);
      transform_pixels(std::get<Image>(image), transform_);
      for (Vec4f& p : std::get<Image>(image).pixels) p = {max(p.x, 0.f), max(p.y, 0.f), max(p.z, 0.f), p.w};
    });
  }

  void convert(Mesh& mesh) const {
    for (Color& color : std::ranges::find(mesh.attributes, kColorAttribute, &Mesh::Attribute::name)->values)
      convert(color);
  }

  void convert(Numbers& numbers, bool is_color) const {
    if (numbers.size() != 3) return;
    const Color given = as<float>(Vec3d{numbers[0], numbers[1], numbers[2]});
    Vec4f pixel{given.x, given.y, given.z, 1};
    transform_({&pixel, 1});
    const Color result = is_color ? max(pixel.xyz(), {0, 0, 0}) : pixel.xyz();
    numbers = {result.x, result.y, result.z};
  }

  ColorTransform transform_;
  std::map<std::shared_ptr<const void>, std::shared_ptr<const void>> changed_;
};

}  // namespace

void convert_from_space(const std::string& from, Scene& scene) {
  const std::string& to = scene.settings.color.space;
  if (from == to) return;
  ColorTransform transform = color_conversion(find_working_space(from).id, find_working_space(to).id);
  if (!transform) return;
  Converter converter(std::move(transform));
  std::set<uint32_t> textures;
  for (Material& material : scene.materials) converter.convert(material, textures);
  for (Light& light : scene.lights) {
    converter.convert(light);
    if (light.texture) textures.insert(*light.texture);
  }
  for (const uint32_t texture : textures) converter.convert(scene.textures.at(texture));
  for (Object& object : scene.objects) converter.convert(object);
  for (Effect& effect : scene.effects) converter.convert(effect);
}

}  // namespace lambent
