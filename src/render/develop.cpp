#include "render/develop.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <span>

namespace lambent {
namespace {

using Names = std::vector<std::string>;
using Pixels = std::vector<kernel::PixelSum>;

constexpr uint32_t kCryptomatteLayers = 3;

template <class Work>
void for_each_pixel(const Pixels& pixels, const Work& work) {
  tbb::parallel_for(size_t{0}, pixels.size(), work);
}

// What a pixel's sums are divided by. Those of a frame's other parts have no samples, and stay black.
float count_of(const kernel::PixelSum& pixel, uint32_t most_samples = ~0u) {
  return to_float(std::clamp(pixel.samples, 1u, most_samples));
}

std::vector<float> averaged(std::vector<float> sums, const Pixels& pixels, uint32_t most_samples = ~0u) {
  const size_t channels = sums.size() / pixels.size();
  for_each_pixel(pixels, [&](size_t i) {
    const float count = count_of(pixels[i], most_samples);
    for (float& value : std::span(sums).subspan(i * channels, channels)) value /= count;
  });
  return sums;
}

Image beauty(const Pixels& pixels, const kernel::Window& window) {
  Image image(window.width, window.height, {0, 0, 0, 0});
  for_each_pixel(pixels, [&](size_t i) {
    const kernel::PixelSum& sum = pixels[i];
    if (sum.samples == 0) return;
    const Color color = as<float>(sum.light / static_cast<double>(sum.samples));
    image.pixels[i] = {color.x, color.y, color.z,
                       clamp(1 - sum.transparency / to_float(sum.samples), 0.f, 1.f)};
  });
  return image;
}

Layer light_layer(const LightPass& pass, std::vector<float> values) {
  const lpe::Expression& expression = pass.expression;
  if (expression.prefixes.shadows) {
    for (float& value : values) value = std::max(value, 0.f);  // A difference of two sums.
  }
  if (expression.prefixes.invert) {
    for (float& value : values) value = 1 - value;
  }
  const Layer::Kind kind = expression.prefixes.invert ? Layer::Kind::kData : Layer::Kind::kLight;
  return {pass.name, {"R", "G", "B"}, std::move(values),
          kind,      expression.text, to_string(expression.dialect)};
}

// Debevec 1998's differential rendering, with what the objects take away and what they add kept apart.
// Both layers lie under the foreground, so they are divided by what it leaves uncovered.
void add_catcher_layers(std::span<std::vector<float>> sums, const Pixels& pixels, RenderResult& result) {
  std::vector<float> shadow = std::move(sums[kernel::kKeptLight]);
  std::vector<float> added = std::move(sums[kernel::kAddedLight]);
  for_each_pixel(pixels, [&](size_t pixel) {
    const float uncovered = pixels[pixel].transparency;
    for (size_t i = 3 * pixel; i < 3 * pixel + 3; ++i) {
      const float bare = sums[kernel::kBareLight][i];
      const float lost = bare > 0 ? std::max(1 - shadow[i] / bare, 0.f) : 0;
      shadow[i] = 1 - lost * clamp(ratio_or_zero(sums[kernel::kCatcherCoverage][i], uncovered), 0.f, 1.f);
      added[i] = ratio_or_zero(added[i], uncovered);
    }
  });
  result.layers.push_back({kCatcherShadow, {"R", "G", "B"}, std::move(shadow)});
  result.layers.push_back({kCatcherLight, {"R", "G", "B"}, std::move(added)});
}

void add_cryptomatte_layers(const std::string& name, const std::vector<float>& pairs, const Pixels& pixels,
                            RenderResult& result) {
  const size_t first = result.layers.size();
  for (uint32_t i = 0; i < kCryptomatteLayers; ++i) {
    result.layers.push_back({fmt::format("{}{:02}", name, i),
                             {"R", "G", "B", "A"},
                             std::vector<float>(4 * pixels.size()),
                             Layer::Kind::kExact});
  }
  for_each_pixel(pixels, [&](size_t pixel) {
    std::array<Vec2f, kernel::kCoverageSlots> ranks{};
    std::memcpy(ranks.data(), &pairs[2 * ranks.size() * pixel], sizeof ranks);
    std::ranges::sort(ranks, std::greater(), [](const Vec2f& rank) { return std::pair(rank.y, rank.x); });
    const float count = count_of(pixels[pixel], kernel::kMostProbeSamples);
    for (size_t rank = 0; rank < size_t{2} * kCryptomatteLayers; ++rank) {
      float* channels = &result.layers[first + rank / 2].values[4 * pixel + 2 * (rank % 2)];
      channels[0] = ranks[rank].x;
      channels[1] = ranks[rank].y / count;
    }
  });
}

Names channels_of(DataKind kind) {
  switch (kind) {
    case DataKind::kAlbedo:
    case DataKind::kTexture:
    case DataKind::kAttribute:
      return {"R", "G", "B"};
    case DataKind::kNormal:
    case DataKind::kPosition:
      return {"X", "Y", "Z"};
    case DataKind::kUv:
      return {"U", "V"};
    case DataKind::kDepth:
      return {"Z"};
    case DataKind::kMotion:
      return {"R", "G", "B", "A"};
    default:
      return {"Y"};
  }
}

// The passes that need no rays.
std::vector<float> statistic(DataKind kind, const Pixels& pixels) {
  std::vector<float> values(pixels.size());
  for_each_pixel(pixels, [&](size_t i) {
    if (kind == DataKind::kVariance) values[i] = kernel::variance_of(pixels[i]);
    if (kind == DataKind::kSamples) values[i] = to_float(pixels[i].samples);
  });
  return values;
}

void add_data_layers(const DataPass& pass, const CompiledScene::DataSource& source,
                     transport::RenderState& state, RenderResult& result) {
  Layer layer{pass.name, channels_of(pass.kind), {}, Layer::Kind::kExact};
  if (!source.probe) {
    layer.values = statistic(pass.kind, state.pixels);
    result.layers.push_back(std::move(layer));
    return;
  }
  const kernel::ProbeKind kind = source.probe->kind;
  layer.values = std::move(state.layers[source.probe->layer]);
  const bool is_cryptomatte = kind == kernel::ProbeKind::kCoverageById;
  if (is_cryptomatte || kind == kernel::ProbeKind::kId)
    result.manifests.push_back({pass.name, is_cryptomatte, source.ids});
  if (is_cryptomatte) {
    add_cryptomatte_layers(pass.name, layer.values, state.pixels, result);
    return;
  }
  if (kind < kernel::ProbeKind::kDepth) {
    layer.values = averaged(std::move(layer.values), state.pixels, kernel::kMostProbeSamples);
    // Halves would place a texture no better than to a part in 2000.
    if (kind != kernel::ProbeKind::kUv && kind != kernel::ProbeKind::kAttribute)
      layer.kind = Layer::Kind::kData;
  }
  result.layers.push_back(std::move(layer));
}

}  // namespace

void develop(const CompiledScene& scene, transport::RenderState state, RenderResult& result) {
  const PassList& passes = scene.passes;
  for (size_t i = 0; i < passes.light.size(); ++i) {
    result.layers.push_back(light_layer(passes.light[i], averaged(std::move(state.layers[i]), state.pixels)));
  }
  const auto catcher_sums = std::span(state.layers).subspan(passes.light.size());
  if (scene.has_catcher) add_catcher_layers(catcher_sums, state.pixels, result);
  if (scene.composites) {
    result.layers.push_back({kCatcherPlate,
                             {"R", "G", "B"},
                             averaged(std::move(catcher_sums[kernel::kPlateLight]), state.pixels)});
  }
  for (size_t i = 0; i < passes.data.size(); ++i)
    add_data_layers(passes.data[i], scene.data_sources[i], state, result);
  result.sets = passes.sets;
  develop_beauty(scene, state, result);
}

void develop_beauty(const CompiledScene& scene, const transport::RenderState& state, RenderResult& result) {
  result.image = beauty(state.pixels, scene.window);
  result.samples_per_pixel = state.samples;
  result.rays = state.rays;
}

}  // namespace lambent
