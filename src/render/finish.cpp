#include "render/finish.h"

#include "compile/pass_list.h"
#include "effects/compositor.h"
#include "render/layers.h"
#include "render/smooth.h"

namespace lambent {
namespace {

// The user may have given them other names.
Guides guides_among(const PassList& passes) {
  Guides guides;
  for (const DataPass& pass : passes.data) {
    if (pass.kind == DataKind::kAlbedo) guides.albedo = pass.name;
    if (pass.kind == DataKind::kNormal) guides.normal = pass.name;
    if (pass.kind == DataKind::kVariance) guides.variance = pass.name;
  }
  return guides;
}

void draw_sprites(RenderResult& result) {
  const effects::Overlay& overlay = *result.sprites;
  std::vector<float> depth(result.image.pixels.size());
  if (Layer* layer = find_layer(result, effects::kDepthForSprites)) {
    depth = std::move(layer->values);
    std::erase_if(result.layers, [](const Layer& one) { return one.name == effects::kDepthForSprites; });
  }
  effects::SpriteLayers drawn;
  effects::composite(overlay, depth, result.image, overlay.passes.empty() ? nullptr : &drawn);
  const std::array<std::vector<std::string>, 3> channels{{{"R", "G", "B", "A"}, {"Z"}, {"X", "Y", "Z"}}};
  constexpr std::array kKinds{Layer::Kind::kLight, Layer::Kind::kExact, Layer::Kind::kData};
  for (const auto& [name, kind] : overlay.passes) {
    if (find_layer(result, name) == nullptr)
      result.layers.push_back({name, channels.at(kind), drawn.at(kind), kKinds.at(kind)});
  }
}

// What finishing changed joins each set, so that they still add up to the beauty.
void complete_sets(RenderResult& result, const Image& before) {
  Layer change{kFinishing, {"R", "G", "B"}, {}};
  while (find_layer(result, change.name) != nullptr) change.name += '_';
  change.values.reserve(3 * before.pixels.size());
  for (size_t i = 0; i < before.pixels.size(); ++i) {
    const Vec4f added = result.image.pixels[i] - before.pixels[i];
    change.values.insert(change.values.end(), {added.x, added.y, added.z});
  }
  for (std::vector<std::string>& set : result.sets) set.push_back(change.name);
  result.layers.push_back(std::move(change));
}

}  // namespace

Finishing finishing_of(const Scene& scene, Warnings& warnings) {
  Finishing finishing{.denoise = {}, .bloom = scene.settings.bloom};
  if (scene.settings.render.denoise) finishing.denoise = guides_among(list_passes(scene, warnings));
  if (is_smoothed(scene.settings)) {
    const PassList passes = list_passes(scene, warnings);
    finishing.smooth = guides_among(passes);
    for (const DataPass& pass : passes.data) {
      if (pass.is_borrowed) finishing.borrowed.push_back(pass.name);
    }
  }
  if (const auto& crop = scene.settings.film.crop) {
    const auto [x0, y0, x1, y1] = *crop;
    finishing.bloom.radius *=
        1.0 * std::ranges::max(scene.settings.film.resolution) / std::max(x1 - x0, y1 - y0);
  }
  return finishing;
}

void finish(RenderResult& result, const Finishing& finishing) {
  if (finishing.denoise) denoise(result, *finishing.denoise);
  if (finishing.smooth) smooth(result, *finishing.smooth);
  std::erase_if(result.layers,
                [&](const Layer& one) { return std::ranges::count(finishing.borrowed, one.name) > 0; });
  if (!result.sprites && finishing.bloom.strength <= 0) return;
  const Image before = result.sets.empty() ? Image() : result.image;
  if (result.sprites) draw_sprites(result);
  result.sprites.reset();
  add_bloom(result.image, finishing.bloom);
  if (!result.sets.empty()) complete_sets(result, before);
}

}  // namespace lambent
