#pragma once

#include <map>

#include "formats/pbrt/context.h"
#include "formats/pbrt/pattern.h"

namespace lambent::pbrt {

// Turns patterns into the inputs of materials, and adds the textures that they need to the scene.
//
// An input is a value times one texture. What is a rising line of one image, or any function of one checker,
// is folded into that; the rest is baked to an image. Its methods throw Error.
class Inputs {
 public:
  explicit Inputs(Context& context) : context_(context) {}

  ColorInput color(const Pattern& pattern) { return input(pattern, false); }
  FloatInput scalar(const Pattern& pattern);
  // 0 where the pattern is 0, and 1 elsewhere.
  FloatInput stencil(const Pattern& pattern);
  // Only its slopes count, and they may be negative.
  FloatInput height(const Pattern& pattern);

  const TextureMapping& mapping_of(uint32_t texture) const { return mappings_[texture]; }

  // The same texture for a shape that has -v in place of v.
  uint32_t with_v_negated(uint32_t texture);

 private:
  ColorInput input(const Pattern& pattern, bool is_height);
  ColorInput convert(const Pattern& pattern, bool is_height);
  ColorInput fold(const Source& source, const Color& at_zero, const Color& at_one, bool is_height);
  uint32_t add(Texture texture, const TextureMapping& mapping);

  Context& context_;
  PartNames names_;
  std::vector<TextureMapping> mappings_;
  std::map<std::pair<std::string, bool>, ColorInput> known_;
  std::map<const Source*, uint32_t> plain_;
  std::map<uint32_t, uint32_t> negated_;
};

}  // namespace lambent::pbrt
