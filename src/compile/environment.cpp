#include "compile/environment.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>

#include "compile/grid.h"
#include "kernel/texture.h"

namespace lambent::compiler {
namespace {

constexpr int kFewestLevels = 6;
constexpr int kMostLevels = 11;

struct Tap {
  uint32_t texel;
  float weight;
};

// For each cell along one axis, the weights that give its mean of the linearly interpolated texels.
std::vector<std::vector<Tap>> cell_taps(uint32_t cells, uint32_t texels, bool wraps) {
  const auto tent_integral = [](double x) {
    x = std::clamp(x, -1.0, 1.0);
    return x - x * std::abs(x) / 2;
  };
  const double span = static_cast<double>(texels) / cells;
  const auto count = static_cast<int64_t>(texels);
  std::vector<std::vector<Tap>> taps(cells);
  for (uint32_t cell = 0; cell < cells; ++cell) {
    const double low = cell * span - 0.5, high = low + span;
    for (auto i = static_cast<int64_t>(std::floor(low)); i <= static_cast<int64_t>(std::ceil(high)); ++i) {
      const double weight =
          tent_integral(high - static_cast<double>(i)) - tent_integral(low - static_cast<double>(i));
      const int64_t texel = wraps ? (i + count) % count : std::clamp<int64_t>(i, 0, count - 1);
      taps[cell].push_back({static_cast<uint32_t>(texel), static_cast<float>(weight / span)});
    }
  }
  return taps;
}

std::vector<double> cell_brightness(const kernel::SceneView& view, const kernel::Texture& map,
                                    const Color& tint, uint32_t columns) {
  const auto across = cell_taps(columns, map.width, true);
  const auto down = cell_taps(columns / 2, map.height, false);
  std::vector<double> cells(size_t{columns} * columns / 2);
  tbb::parallel_for(0u, columns / 2, [&](uint32_t y) {
    std::vector<float> row(map.width);
    for (const Tap& tap : down[y]) {
      for (uint32_t x = 0; x < map.width; ++x) {
        row[x] +=
            tap.weight * average(kernel::read_texel<float>(view, map, tap.texel * map.width + x) * tint);
      }
    }
    for (uint32_t x = 0; x < columns; ++x) {
      for (const Tap& tap : across[x]) cells[size_t{y} * columns + x] += tap.weight * row[tap.texel];
    }
  });
  return cells;
}

struct MapSampler {
  GridTables grid;
  MapSummary summary;
};

MapSampler make_sampler(const kernel::SceneView& view, const kernel::Texture& map, const Color& tint,
                        MapWeights weights) {
  const uint32_t levels = std::clamp<int>(std::bit_width(map.width - 1), kFewestLevels, kMostLevels);
  const uint32_t columns = 1u << levels, rows = columns / 2;
  std::vector<double> cells = cell_brightness(view, map, tint, columns);
  const auto [darkest, brightest] = std::ranges::minmax(cells);

  std::vector<double> sphere_share(rows);
  double mean = 0;
  for (uint32_t y = 0; y < rows; ++y) {
    sphere_share[y] =
        (std::cos(std::numbers::pi * y / rows) - std::cos(std::numbers::pi * (y + 1) / rows)) / 2 / columns;
    for (uint32_t x = 0; x < columns; ++x) mean += cells[size_t{y} * columns + x] * sphere_share[y];
  }
  // MIS compensation (Karlik et al. 2019): BSDF samples find the dim parts well, so aim at what
  // stands above the mean. The floor keeps a window on a dim sky from going unsampled.
  const double found_anyway = weights == MapWeights::kExcessBrightness ? mean : 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    const double weight =
        weights == MapWeights::kSolidAngle ? 1 : std::max(cells[i] - found_anyway, cells[i] / 8);
    cells[i] = weight * sphere_share[i / columns];
  }
  return {make_grid(std::move(cells), levels), {static_cast<float>(kPi * mean), brightest <= 1.01 * darkest}};
}

}  // namespace

MapSummary build_map_sampler(const kernel::DistantLight& light, MapWeights weights, kernel::FlatScene& flat,
                             Memo& memo) {
  kernel::Texture& map = flat.textures[light.texture];
  const float level = max_component(light.emission);
  const Color tint = level > 0 ? light.emission / level : Color{0, 0, 0};
  // From one update to the next, the same rows of the same table hold the same texels.
  const void* table = map.kind == kernel::TextureKind::kFloats
                          ? static_cast<const void*>(flat.float_texels.data())
                          : flat.byte_texels.data();
  const auto sampler = memo.get({"map sampler", table, map.first_texel, tint, weights},
                                [&] { return make_sampler(flat.view(), map, tint, weights); });
  map.grid = append_grid(sampler->grid, flat);
  return {sampler->summary.irradiance * level, sampler->summary.is_even};
}

}  // namespace lambent::compiler
