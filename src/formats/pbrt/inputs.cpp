#include "formats/pbrt/inputs.h"

#include <algorithm>

#include "formats/pbrt/bake.h"

namespace lambent::pbrt {

FloatInput Inputs::scalar(const Pattern& pattern) {
  const ColorInput found = input(pattern, false);
  return {found.value.y, found.texture};
}

FloatInput Inputs::stencil(const Pattern& pattern) {
  const FloatInput found = scalar(pattern.nonzero());
  // The image was baked for this use alone. Between its texels, too, only 0 cuts.
  if (found.texture && context_.scene.textures[*found.texture].pixels)
    context_.scene.textures[*found.texture].cutoff = 1e-3f;
  return found;
}

FloatInput Inputs::height(const Pattern& pattern) {
  if (pattern.is_constant()) return {1};
  const ColorInput found = input(pattern, true);
  return {found.value.y, found.texture};
}

uint32_t Inputs::with_v_negated(uint32_t texture) {
  if (const auto found = negated_.find(texture); found != negated_.end()) return found->second;
  Texture copy = context_.scene.textures[texture];
  copy.uv_matrix[1] *= -1;
  copy.uv_matrix[4] *= -1;
  return negated_[texture] = add(std::move(copy), TextureMapping(mappings_[texture]));
}

ColorInput Inputs::input(const Pattern& pattern, bool is_height) {
  if (pattern.is_constant()) return {max(pattern.with_sources_at(0), {0, 0, 0})};
  const std::pair key(pattern.key(), is_height);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  return known_[key] = convert(pattern, is_height);
}

ColorInput Inputs::convert(const Pattern& pattern, bool is_height) {
  const std::vector<const Source*> sources = pattern.sources();
  const auto flat = std::ranges::find(sources, false, &Source::is_solid);
  const Source& lead = flat == sources.end() ? *sources.front() : **flat;
  const auto joins_lead = [&](const Source& source) {
    return &source == &lead || (!source.is_solid() && source.mapping == lead.mapping);
  };
  for (const Source* source : sources) {
    if (joins_lead(*source)) continue;
    context_.warnings.add(
        source->texture.location,
        "texture '{}' cannot be combined with '{}', which is mapped in another way; it is grey there",
        source->texture.name, lead.texture.name);
    return input(pattern.keeping(joins_lead), is_height);
  }

  if (sources.size() == 1) {
    const Color at_zero = pattern.with_sources_at(0), at_one = pattern.with_sources_at(1);
    const bool rises = max_component(at_zero - at_one) <= 0 && max_component(-at_zero) <= 0;
    const bool is_line = pattern.degree() == 1 && !lead.black_outside && (rises || is_height);
    if (is_line || lead.texture.kind != TextureKind::kImage) return fold(lead, at_zero, at_one, is_height);
  }
  for (const Source* source : sources) {
    const std::filesystem::path& file = source->texture.file;
    if (file.empty()) continue;
    // It is reported later, with all the others.
    if (std::error_code failure; !exists(file, failure))
      return fold(*source, {0, 0, 0}, {1, 1, 1}, is_height);
    context_.scene.sources.push_back(file);
  }
  Texture baked = PatternSampler(pattern).baked(is_height);
  baked.name = lead.texture.name;
  return {{1, 1, 1}, add(std::move(baked), lead.mapping)};
}

ColorInput Inputs::fold(const Source& source, const Color& at_zero, const Color& at_one, bool is_height) {
  const Color black{0, 0, 0};
  const Color lowest = min(at_zero, at_one);
  if (source.texture.kind == TextureKind::kChecker || source.texture.kind == TextureKind::kSolidChecker) {
    Texture checker = source.texture;
    const Color ground = is_height ? lowest : black;
    checker.checker_colors = {max(at_zero - ground, black), max(at_one - ground, black)};
    return {{1, 1, 1}, add(std::move(checker), source.mapping)};
  }
  // A noise looks the same upside down, so it is made to rise.
  const Color rise = is_height ? at_one - at_zero : max(max(at_zero, at_one), black) - max(lowest, black);
  if (is_height || max_component(lowest) <= 0) {
    if (!plain_.contains(&source)) plain_[&source] = add(texture_of(source), source.mapping);
    return {rise, plain_[&source]};
  }
  Texture raised = texture_of(source);
  const Color value = max(rise, all_three(1e-6f));
  raised.bias = max(lowest, black) / value;
  return {value, add(std::move(raised), source.mapping)};
}

uint32_t Inputs::add(Texture texture, const TextureMapping& mapping) {
  texture.name = names_.take(texture.name, "texture");
  mappings_.push_back(mapping);
  return append(context_.scene.textures, std::move(texture));
}

}  // namespace lambent::pbrt
