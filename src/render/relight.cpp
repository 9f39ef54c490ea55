#include "render/relight.h"

#include <fmt/ranges.h>

#include <map>

#include "base/text.h"
#include "render/denoise.h"
#include "render/layers.h"
#include "scene/names.h"

namespace lambent {
namespace {

bool selects(const Gain& gain, const std::string& layer) {
  return gain.passes == layer || (!layer.ends_with(kNoisy) && matches_wildcard(gain.passes, layer));
}

[[noreturn]] void refuse(const RenderResult& result, const Gain& gain) {
  if (find_layer(result, gain.passes) != nullptr) {
    throw Error("the layer '{}' is no part of the beauty's light, so it takes no gain", gain.passes);
  }
  std::vector<std::string> names;
  for (const Layer& layer : result.layers) {
    if (is_light_pass(layer)) names.push_back(layer.name);
  }
  if (names.empty())
    throw Error("the image has no light passes; render it with --pass lightgroups or --pass classic");
  const std::string nearest = did_you_mean(gain.passes, names);
  throw Error("the image has no light pass '{}'{}", gain.passes,
              nearest.empty() ? fmt::format("; it has {}", fmt::join(names, ", ")) : nearest);
}

// Passes of one set share no path. Those of different sets usually do.
void warn_of_overlap(const RenderResult& result, const std::map<std::string, Color>& factors,
                     Warnings& warnings) {
  std::vector<std::string> changed;
  const auto has = [](const std::vector<std::string>& set, const std::string& name) {
    return std::ranges::count(set, name) > 0;
  };
  for (const auto& [name, factor] : factors) {
    if (max_component(abs(factor - Color{1, 1, 1})) > 0) changed.push_back(name);
  }
  const auto has_all = [&](const auto& set) {
    return std::ranges::all_of(changed, [&](const std::string& name) { return has(set, name); });
  };
  if (changed.size() < 2 || std::ranges::any_of(result.sets, has_all)) return;
  warnings.add({}, "{} are not of one set, so any light that is in two of them is changed twice",
               fmt::join(changed, ", "));
}

}  // namespace

bool has_gain(std::span<const Gain> gains, const std::string& layer) {
  return std::ranges::any_of(gains, [&](const Gain& gain) { return selects(gain, layer); });
}

void relight(RenderResult& result, std::span<const Gain> gains, Warnings& warnings) {
  std::map<std::string, Color> factors;
  for (const Gain& gain : gains) {
    bool used = false;
    for (const Layer& layer : result.layers) {
      if (!is_light_pass(layer) || !selects(gain, layer.name)) continue;
      factors[layer.name] = gain.factor;
      used = true;
    }
    if (!used) refuse(result, gain);
  }
  warn_of_overlap(result, factors, warnings);
  for (const auto& [name, factor] : factors) {
    const Layer& layer = *find_layer(result, name);
    for (size_t i = 0; i < result.image.pixels.size(); ++i) {
      const Color change = color_at(layer, i) * (factor - Color{1, 1, 1});
      result.image.pixels[i] = result.image.pixels[i] + Vec4f{change.x, change.y, change.z, 0};
    }
  }
}

}  // namespace lambent
