#include "ibl/remap.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <map>
#include <utility>

#include "ibl/outlines.h"
#include "ibl/resize.h"

namespace lambent::ibl {
namespace {

// Light, and in w the area that it came from. Sums down a column are subtracted again, beside a sun that may
// be 10^9 times as bright as the sky, so they need doubles.
using Sum = Vec4<double>;

// With AVX2 a Sum is one register. The thread sanitizer cannot run the code that picks a clone.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define LM_WIDER [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define LM_WIDER
#endif

Sum unit_area_of(const Vec4f& texel) { return {texel.x, texel.y, texel.z, 1}; }

Vec4f rounded(const Sum& s) {
  return {static_cast<float>(s.x), static_cast<float>(s.y), static_cast<float>(s.z), static_cast<float>(s.w)};
}

void divide_by_areas(Image& image) {
  tbb::parallel_for(0u, image.height, [&](uint32_t y) {
    for (Vec4f& p : std::span(&image.at(0, y), image.width)) {
      const Color mean = p.w > kTiny ? max(p.xyz() / p.w, Color{}) : Color{};
      p = {mean.x, mean.y, mean.z, 1};
    }
  });
}

// Calls visit(cell, row, texel) for the cells of a patch, row by row.
template <class Map, class Visit>
void for_each_cell(const Outlines& patch, Map& latlong, const Visit& visit) {
  const auto width = static_cast<int>(latlong.width);
  for (int row = 0; row < patch.rows; ++row) {
    auto* texels = &latlong.at(0, patch.top + row);
    for (int column = 0, x = (patch.left % width + width) % width; column < patch.columns; ++column) {
      visit(row * patch.columns + column, patch.top + row, texels[x]);
      if (++x == width) x = 0;
    }
  }
}

// Calls visit(number, texel) for the texels of a tile.
template <class Visit>
void for_each_texel(const Tile& tile, const Atlas& atlas, Image& pages, const Visit& visit) {
  for (uint32_t y = 0; y < tile.height; ++y) {
    Vec4f* texels = &pages.at(tile.left, tile.page * atlas.height + tile.top + y);
    for (uint32_t x = 0; x < tile.width; ++x) visit(y * tile.width + x, texels[x]);
  }
}

// The integral of the map over each of a tile's texels.
LM_WIDER std::vector<Sum> gather(const Image& latlong, const Tile& tile, const Outlines& outlines) {
  const int below = outlines.columns;
  std::vector<Sum> above(size_t(outlines.rows + 1) * outlines.columns);
  for_each_cell(outlines, latlong, [&](int cell, int row, const Vec4f& texel) {
    above[cell + below] =
        above[cell] + unit_area_of(texel) * (outlines.depths[row + 1] - outlines.depths[row]);
  });
  std::vector<Sum> sums(tile.texels() + 1);
  for (const Edge& edge : outlines.edges) {
    Sum along{};
    outlines.walk(edge, [&](int cell, double run, double fall) {
      along = along + above[cell] * (run - run * fall) + above[cell + below] * (run * fall);
    });
    sums[edge.forwards] = sums[edge.forwards] + along;
    sums[edge.backwards] = sums[edge.backwards] - along;
  }
  return sums;
}

// The transpose of `gather`: what a tile's texels add to each cell of the patch.
LM_WIDER std::vector<Sum> scatter(const std::vector<Sum>& texels, const Outlines& outlines) {
  const int below = outlines.columns;
  std::vector<Sum> cells(size_t(outlines.rows + 1) * outlines.columns);
  for (const Edge& edge : outlines.edges) {
    const Sum step = (texels[edge.backwards] - texels[edge.forwards]) * outlines.orientation;
    outlines.walk(edge, [&](int cell, double run, double fall) {
      cells[cell] = cells[cell] + step * (run - run * fall);
      cells[cell + below] = cells[cell + below] + step * (run * fall);
    });
  }
  for (size_t cell = below; cell < cells.size(); ++cell) cells[cell] = cells[cell] + cells[cell - below];
  return cells;
}

// Files leave a texel blank if its centre is outside the disc, though a corner may reach in. That corner
// belongs to the nearest texel towards the middle. Calls visit(outer, inner) for each such pair.
template <class Visit>
void for_each_rim_texel(Image& disc, const Visit& visit) {
  const auto inwards = [](uint32_t i, uint32_t size) {
    return 2 * i + 1 < size ? i + 1 : 2 * i + 1 > size ? i - 1 : i;
  };
  for (uint32_t y = 0; y < disc.height; ++y) {
    for (uint32_t from_side = 0; !is_in_disc(disc, from_side, y) && 2 * from_side < disc.width; ++from_side) {
      const uint32_t inner_y = inwards(y, disc.height);
      if (!is_in_disc(disc, inwards(from_side, disc.width), inner_y)) continue;
      for (const uint32_t x : {from_side, disc.width - 1 - from_side}) {
        const uint32_t inner_x = inwards(x, disc.width);
        const bool sideways =
            std::abs((x + 0.5) / disc.width - 0.5) > std::abs((y + 0.5) / disc.height - 0.5);
        const uint32_t near_x = sideways ? inner_x : x, near_y = sideways ? y : inner_y;
        visit(disc.at(x, y),
              is_in_disc(disc, near_x, near_y) ? disc.at(near_x, near_y) : disc.at(inner_x, inner_y));
      }
    }
  }
}

// In an OpenEXR cube, a texel on an edge lies in two or three faces, which must agree.
void join_shared_texels(Image& pages, const Atlas& atlas) {
  const uint32_t last = atlas.width - 1;
  std::map<std::array<double, 3>, std::vector<Vec4f*>> copies;
  for (const Face& face : layout_of(atlas.mapping).faces) {
    for (uint32_t y = 0; y <= last; ++y) {
      for (uint32_t x = 0; x <= last; x += y == 0 || y == last ? 1 : last) {
        const Vec3d place = face.ahead * last + face.right * (2.0 * x - last) + face.down * (2.0 * y - last);
        copies[{place.x, place.y, place.z}].push_back(&pages.at(x, face.row * atlas.height + y));
      }
    }
  }
  for (const auto& [place, texels] : copies) {
    Vec4f sum{};
    for (const Vec4f* texel : texels) sum = sum + *texel;
    for (Vec4f* texel : texels) *texel = sum;
  }
}

}  // namespace

bool is_in_disc(const Image& image, uint32_t x, uint32_t y) {
  const double s = (2.0 * x + 1) / image.width - 1, t = (2.0 * y + 1) / image.height - 1;
  return s * s + t * t <= 1;
}

Image from_latlong(Image latlong, const Atlas& atlas, const Transform& turn) {
  if (atlas.mapping == Mapping::kLatLong && turn.y.y > 1 - 1e-14) {
    const double angle = degrees(std::atan2(turn.z.x, turn.z.z));
    if (angle == 0 && latlong.width == atlas.width && latlong.height == atlas.height) return latlong;
    return resize_latlong(latlong, atlas.width, angle);
  }
  // Outlines see flat cells: a coarser map would show as blocks, and a much finer one is slow for nothing.
  const uint32_t width = std::clamp(latlong.width, atlas.latlong_width(), 4 * atlas.latlong_width());
  if (width != latlong.width) latlong = resize_latlong(latlong, width);

  Image pages(atlas.width, atlas.height * atlas.pages());
  const std::vector<double> depths = row_depths(latlong.height);
  const std::vector<Tile> tiles = tiles_of(atlas);
  const Transform to_grid = inverse(turn);
  tbb::parallel_for(size_t{0}, tiles.size(), [&](size_t index) {
    const Tile& tile = tiles[index];
    const Outlines outlines = outline(atlas, tile, to_grid, latlong.width, depths);
    const std::vector<Sum> sums = gather(latlong, tile, outlines);
    for_each_texel(tile, atlas, pages,
                   [&](uint32_t i, Vec4f& texel) { texel = rounded(sums[i] * outlines.orientation); });
  });
  if (is_disc(atlas.mapping)) {
    for_each_rim_texel(pages, [](Vec4f& outer, Vec4f& inner) { inner = inner + std::exchange(outer, {}); });
  }
  if (atlas.mapping == Mapping::kExrCube) join_shared_texels(pages, atlas);
  divide_by_areas(pages);
  return pages;
}

Image to_latlong(Image pages, const Atlas& atlas) {
  if (atlas.mapping == Mapping::kLatLong) return pages;
  if (is_disc(atlas.mapping))
    for_each_rim_texel(pages, [](Vec4f& outer, const Vec4f& inner) { outer = inner; });

  Image latlong(atlas.latlong_width(), atlas.latlong_width() / 2, {});
  const std::vector<double> depths = row_depths(latlong.height);
  const std::vector<Tile> tiles = tiles_of(atlas);
  using Patch = std::pair<Outlines, std::vector<Sum>>;
  size_t next = 0;
  const auto take = [&](tbb::flow_control& control) {
    if (next == tiles.size()) control.stop();
    return next++;
  };
  const auto spread = [&](size_t index) {
    const Tile& tile = tiles[index];
    std::vector<Sum> texels(tile.texels() + 1);
    for_each_texel(tile, atlas, pages,
                   [&](uint32_t i, const Vec4f& texel) { texels[i] = unit_area_of(texel); });
    Patch patch{outline(atlas, tile, kIdentity, latlong.width, depths), {}};
    patch.second = scatter(texels, patch.first);
    return patch;
  };
  // Patches overlap, and are added in order so that the threads do not decide the rounding.
  const auto add = [&](const Patch& patch) {
    for_each_cell(patch.first, latlong,
                  [&](int cell, int, Vec4f& texel) { texel = texel + rounded(patch.second[cell]); });
  };
  tbb::parallel_pipeline(size_t{2} * tbb::this_task_arena::max_concurrency(),
                         tbb::make_filter<void, size_t>(tbb::filter_mode::serial_in_order, take) &
                             tbb::make_filter<size_t, Patch>(tbb::filter_mode::parallel, spread) &
                             tbb::make_filter<Patch, void>(tbb::filter_mode::serial_in_order, add));
  divide_by_areas(latlong);
  return latlong;
}

}  // namespace lambent::ibl
