#include "compile/environment.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <numeric>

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

std::vector<double> cell_brightness(const kernel::SceneView& view, const kernel::DistantLight& light,
                                    uint32_t columns) {
  const kernel::Texture& map = view.textures[light.texture];
  const auto across = cell_taps(columns, map.width, true);
  const auto down = cell_taps(columns / 2, map.height, false);
  std::vector<double> cells(size_t{columns} * columns / 2);
  tbb::parallel_for(0u, columns / 2, [&](uint32_t y) {
    std::vector<float> row(map.width);
    for (const Tap& tap : down[y]) {
      for (uint32_t x = 0; x < map.width; ++x) {
        row[x] += tap.weight *
                  average(kernel::read_texel<float>(view, map, tap.texel * map.width + x) * light.emission);
      }
    }
    for (uint32_t x = 0; x < columns; ++x) {
      for (const Tap& tap : across[x]) cells[size_t{y} * columns + x] += tap.weight * row[tap.texel];
    }
  });
  return cells;
}

// From the finest level up; see kernel::distant_detail::from_map.
void append_splits(std::vector<double> cells, uint32_t levels, std::vector<Vec4f>& splits) {
  const auto share = [](double part, double whole) {
    return whole > 0 ? static_cast<float>(part / whole) : 0.5f;
  };
  std::vector<std::vector<Vec4f>> by_level(levels);
  for (uint32_t level = levels; level-- > 0;) {
    const size_t columns = size_t{1} << level, rows = std::max<size_t>(columns / 2, 1);
    cells.resize(4 * columns * rows);  // The root has no lower half.
    std::vector<double> parents(columns * rows);
    for (size_t i = 0; i < parents.size(); ++i) {
      const double* upper = &cells[i / columns * 4 * columns + i % columns * 2];
      const double* lower = upper + 2 * columns;
      const double left = upper[0] + lower[0], right = upper[1] + lower[1];
      parents[i] = left + right;
      by_level[level].push_back({share(left, left + right), level == 0 ? 1 : share(upper[0], left),
                                 level == 0 ? 1 : share(upper[1], right), 0});
    }
    cells = std::move(parents);
  }
  for (const auto& level : by_level) splits.insert(splits.end(), level.begin(), level.end());
}

}  // namespace

MapSummary build_map_sampler(kernel::DistantLight& light, kernel::FlatScene& flat) {
  light.levels =
      std::clamp<int>(std::bit_width(flat.textures[light.texture].width - 1), kFewestLevels, kMostLevels);
  const uint32_t columns = 1u << light.levels, rows = columns / 2;
  std::vector<double> cells = cell_brightness(flat.view(), light, columns);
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
  for (size_t i = 0; i < cells.size(); ++i)
    cells[i] = std::max(cells[i] - mean, cells[i] / 8) * sphere_share[i / columns];
  const double total = std::accumulate(cells.begin(), cells.end(), 0.0);

  light.first_density = static_cast<uint32_t>(flat.environment_densities.size());
  for (const double cell : cells) {
    flat.environment_densities.push_back(total > 0 ? static_cast<float>(cell / total * columns * rows) : 1);
  }
  light.first_split = static_cast<uint32_t>(flat.environment_splits.size());
  append_splits(std::move(cells), light.levels, flat.environment_splits);
  return {static_cast<float>(kPi * mean), brightest <= 1.01 * darkest};
}

}  // namespace lambent::compiler
